"""Exploitability and CFR+ against published values, on the built-in games and on games as users write them."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError, games
from cardlab.agents.base import Agent, Baseline
from cardlab.agents.trained import files
from cardlab.agents.trained.strategy import StrategyAgent
from cardlab.arena.duel import Duel
from cardlab.arena.exploitability import exploitability, exploitability_if_known, strategy_of
from cardlab.core import catalogue
from cardlab.games import equilibrium, histories, integers
from cardlab.games.base import all_moves, take
from cardlab.games.histories import Unsolvable
from cardlab.games.poker import Kuhn, Leduc
from cardlab.games.tree import tree_of
from cardlab.learn.base import Task
from cardlab.learn.cfr import CFR, CFRConfig
from cardlab.report import render
from cardlab.report.sweeps.comparison import compare_all
from examples.nim.nim import Nim
from tests.agents import kuhn
from tests.helpers import QUICK, streams


@dataclass
class Prefers(Agent):
    """Makes this move, or else calls."""

    move: int
    name: str = "fixed"

    def choose(self, game, states, streams):
        rows, moves = all_moves(game.encoding(), states)
        return np.where(np.isin(np.arange(len(states)), rows[moves == self.move]), self.move, 1).astype(np.int32)


def solved(game, iterations):
    learner = CFR(Task(game, CFRConfig(iterations)))
    while learner.progress < learner.budget:
        learner.advance()
    return learner.agent()


@pytest.mark.parametrize(
    ("game", "states", "value", "uniform", "calling", "raising"),
    [(Kuhn(), 12, -1 / 18, 0.458333, 0.333333, 0.333333), (Leduc(), 288, -0.085606424, 2.373611, 1.466667, 2.366667)],
)
def test_published_values(game, states, value, uniform, calling, raising):
    tree = tree_of(game)
    assert len(tree.keys) == states
    found = [exploitability(agent, game) for agent in (Baseline("random"), Prefers(1), Prefers(2))]
    assert found == pytest.approx([uniform, calling, raising], abs=1e-6)
    optimal = strategy_of(Baseline("optimal"), game)
    assert equilibrium.value(tree, optimal, optimal) == pytest.approx(value, abs=1e-6)
    assert equilibrium.exploitability(tree, optimal) < 2e-5


def test_cfr_plus_reaches_the_published_exploitability():
    assert exploitability(solved(Kuhn(), 1000), Kuhn()) == pytest.approx(0.0000874, abs=1e-7)
    # On Leduc, CFR+ magnifies rounding: after a few hundred iterations the order of a sum shows in the second digit.
    assert exploitability(solved(Leduc(), 1000), Leduc()) == pytest.approx(0.000257, rel=0.15)


def test_exact_values_agree_with_dealt_hands():
    game, tree = Leduc(), tree_of(Leduc())
    agents = Baseline("optimal"), solved(game, 3)
    first, second = (strategy_of(agent, game) for agent in agents)
    exact = (equilibrium.value(tree, first, second) - equilibrium.value(tree, second, first)) / 2
    winnings = Duel(game, *agents).play(streams(20_000)).values("winnings")
    assert exact > 0.3 and abs(winnings.mean() - exact) < 4 * winnings.std() / len(winnings) ** 0.5


class Listed:
    """What a user adds to a game, so that it can be solved."""

    def deals(self):
        return [({"cards": cards}, 1 / 6) for cards in kuhn.DEALS]

    def information_states(self, states):
        history, card = kuhn.seen(states)
        return 3 * history + card


def listed(kind=kuhn.ForChips, **changes):
    return type("Mine", (Listed, kind), changes)()


@pytest.mark.parametrize(
    "kind",
    [kuhn.ForChips, kuhn.ChipsAsResult, kuhn.ChipsAsDeclaredMargin, kuhn.ChipsTwice, kuhn.ChipsBesideThePot],
)
def test_a_users_kuhn_has_the_same_values(kind):
    game = listed(kind)
    assert exploitability(Baseline("random"), game) == pytest.approx(0.458333, abs=1e-6)
    assert exploitability(Baseline("nash"), game) < 1e-12
    assert exploitability(solved(game, 1000), game) == pytest.approx(0.0000874, abs=1e-7)


class CoinForTheAnte(Listed, kuhn.ForChips):
    """After the hand, a coin triples the payoff one time in four."""

    def step(self, states, moves):
        super().step(states, moves)
        states["score"] *= np.where(integers(states["stream"], 4) == 0, 3, 1)[:, None]


class WithListedCoin(CoinForTheAnte):
    def step_outcomes(self, states, moves):
        kuhn.ForChips.step(self, states, moves)
        after = take(states, rows := np.arange(len(states)).repeat(2))
        after["score"][::2] *= 3
        return rows, after, np.resize([0.25, 0.75], len(rows))


def test_chance_during_play_must_be_listed_and_then_counts():
    with pytest.raises(CardlabError, match="needs step_outcomes"):
        tree_of(CoinForTheAnte())
    assert exploitability(Baseline("random"), WithListedCoin()) == pytest.approx(1.5 * 0.458333, abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deals": lambda self: [({"cards": c}, 1 / 5) for c in kuhn.DEALS[:5]]}, "leaves out a deal"),
        ({"deals": lambda self: [({"cards": c}, 1) for c in kuhn.DEALS]}, "sum to 1, not 6"),
        ({"deals": lambda self: [({"cards": c}, (1 + c[0]) / 12) for c in kuhn.DEALS]}, "other probabilities"),
        ({"deals": lambda self: [({"hands": c}, 1 / 6) for c in kuhn.DEALS]}, "mapping of state fields"),
        ({"deals": lambda self: []}, "mapping of state fields"),
        ({"information_states": lambda self, states: ["J"] * len(states)}, "must return an integer"),
        ({"information_states": lambda self, states: kuhn.seen(states)[1]}, "different movers"),
        ({"information_states": lambda self, states: states["history"]}, "different observations"),
        (
            {"information_states": lambda self, states: 9 * states["history"] + states["cards"] @ [3, 1]},
            "must not read a hidden card",
        ),
    ],
)
def test_a_faulty_listing_is_named_and_gives_no_figure(changes, message):
    with pytest.raises(CardlabError, match=message) as caught:
        exploitability_if_known(Baseline("random"), listed(**changes))
    assert not isinstance(caught.value, Unsolvable)


def test_an_observation_may_leave_out_a_card_that_the_notation_shows():
    class Blind(kuhn.CardAndHistory):
        def observe(self, states, out):
            out[:] = np.eye(12)[states["history"]]

    def write_position(self, state):
        return {"card": int(state["cards"][state["mover"]]), "history": int(state["history"])}

    game = listed(encoding=lambda self: Blind(), read_position=lambda position: None, write_position=write_position)
    assert exploitability(Baseline("random"), game) == pytest.approx(0.458333, abs=1e-6)


def test_a_note_names_the_method_that_a_listed_game_lacks(capsys):
    game = type("Mine", (kuhn.ForChips,), {"deals": Listed.deals})()
    assert exploitability_if_known(Baseline("random"), game) is None
    assert "lacks information_states" in capsys.readouterr().err


def test_a_strategy_that_lists_no_state_plays_at_random():
    agent = StrategyAgent(Leduc(), [], [])
    files.save(agent, Path("agent.npz"))
    assert exploitability(cardlab.load("agent.npz"), Leduc()) == pytest.approx(2.373611, abs=1e-6)


class ListedNim(Nim):
    def deals(self):
        return [({"sticks": sticks + 1}, 1 / self.rules.sticks) for sticks in range(self.rules.sticks)]

    def information_states(self, states):
        return 2 * states["sticks"] + states["mover"]


def test_information_states_that_forget_are_refused():
    with pytest.raises(CardlabError, match="different earlier moves"):
        tree_of(ListedNim.from_options({"sticks": 8}))


def test_a_large_game_is_refused_after_a_bounded_amount_of_work(monkeypatch, capsys):
    moves_made = []
    monkeypatch.setattr(ListedNim, "step", lambda *own: (moves_made.append(len(own[1])), Nim.step(*own)))
    game = ListedNim.from_options({"sticks": 200})
    assert exploitability_if_known(Baseline("random"), game) is None
    assert "more than 1,000,000 positions" in capsys.readouterr().err
    assert sum(moves_made) <= histories.MOST_POSITIONS
    with pytest.raises(Unsolvable, match="more than 100,000 deals"):
        tree_of(listed(deals=lambda self: itertools.repeat(({"cards": (0, 1)}, 1e-30))))
    with pytest.raises(Unsolvable, match="more than 1,000 turns"):
        tree_of(listed(step=lambda *_: None, encoding=lambda self: OneMove()))


class OneMove(kuhn.CardAndHistory):
    def actions(self, states, chosen, stage, out):
        out[:] = 0, -1


def test_a_game_of_another_kind_is_refused(cli):
    def both_win(self, states, ends, chips):
        states["result"][ends] = np.abs(chips)

    with pytest.raises(Unsolvable, match="zero-sum"):
        tree_of(listed(kuhn.ForPots, settle=both_win))
    with pytest.raises(Unsolvable, match="set payoff"):
        tree_of(listed(kuhn.Kuhn))
    for game, reason in (("lostcities", "lacks deals and information_states"), ("blackjack", "a game for two")):
        status, _, err = cli("train", f"game={game}", "agent=cfr", "reward=win")
        assert status and reason in err


def test_runs_hold_exploitability_and_a_sweep_is_ranked_by_it(cli):
    runs = [cardlab.train("game=leduc", "agent=cfr", *QUICK, f"agent.iterations={n}", f"out={n}") for n in (5, 200)]
    worse, better = (run.metrics["exploitability"] for run in runs)
    assert 0 < better < 0.01 < worse and runs[1].curves[-1]["exploitability"] == better
    assert json.loads(cli("evaluate", "200", "--json")[1])["exploitability"] == better
    assert cardlab.evaluate("200+greedy", 10)["exploitability"] == runs[1].metrics["greedy_exploitability"] > 0.5
    assert len(Path("200/policy.csv").read_text().splitlines()) == 1 + 288
    (comparison,) = compare_all(runs)
    assert comparison.ranking == ["exploitability"] and comparison.groups[0].label == "iterations=200"
    page = render(runs[1:])
    assert f"{better:.4f}" in page and page.count('class="mix') == 2 * 288


def test_a_users_game_is_solved_saved_and_evaluated(monkeypatch):
    monkeypatch.setattr(catalogue, "PLUGINS", dict(catalogue.PLUGINS))
    games.register(type(game := listed(name="mine")))
    files.save(solved(game, 1000), Path("agent.npz"))
    assert cardlab.evaluate("agent.npz", 10)["exploitability"] == pytest.approx(0.0000874, abs=1e-7)
