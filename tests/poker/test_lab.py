"""Poker through the rest of the lab: the bot protocol, the report and `promote`."""

import json

import numpy as np
import pytest

import cardlab
from cardlab.agents.base import Agent, Baseline
from cardlab.agents.protocol import answer
from cardlab.arena.challenge import challenge
from cardlab.arena.exploitability import strategy_of
from cardlab.games import equilibrium
from cardlab.games.base import all_moves
from cardlab.games.poker import Kuhn, Leduc
from cardlab.games.tree import tree_of
from cardlab.report import sections
from tests.helpers import QUICK
from tests.poker.test_exact import Prefers, solved


@pytest.mark.parametrize("game", [Kuhn(), Leduc()])
def test_the_bot_gives_the_agents_own_strategy_in_every_position(game):
    agent, tree, told = solved(game, 20), tree_of(game), []
    for state in tree.positions:
        reply = answer(agent, json.dumps(game.write_position(state) | {"probabilities": True}).encode())
        mix = {row["move"]: row["probability"] for row in reply["probabilities"]}
        assert mix[reply["move"]] > 0
        told += mix.items()
    assert [move for move, _ in told] == list(map(game.write_move, all_moves(game.encoding(), tree.positions)[1]))
    assert [probability for _, probability in told] == pytest.approx(strategy_of(agent, game), abs=1e-6)


class Timid(Agent):
    """Puts chips into the pot only with a king. That costs nothing against a player who never bluffs."""

    name = "timid"

    def choose(self, game, states, streams):
        has_king = states["cards"][np.arange(len(states)), states["mover"]] == 2
        return np.where(has_king, *(Prefers(move).choose(game, states, streams) for move in (2, 0)))


def test_the_less_exploitable_agent_takes_a_title_even_from_one_that_beats_it():
    game, honest, timid = Kuhn(), Baseline("heuristic"), Timid()
    tree, first, second = tree_of(game), strategy_of(honest, game), strategy_of(timid, game)
    assert equilibrium.value(tree, first, second) < equilibrium.value(tree, second, first)
    assert challenge(game, honest, timid, deals=2, seed=0)[0]
    assert not challenge(game, timid, honest, deals=2, seed=0)[0]
    assert not challenge(game, honest, honest, deals=2, seed=0)[0]


@pytest.mark.slow
def test_promote_is_decided_by_exploitability(cli, store):
    for iterations, outcome in ((200, "now names it"), (100, "stays as it was"), (1000, "now names it")):
        run = cardlab.train("game=kuhn", "agent=cfr", *QUICK, f"agent.iterations={iterations}")
        status, out, _ = cli("promote", run.folder)
        assert status == 0 and outcome in out
    assert f"its exploitability is {run.metrics['exploitability']:.7f}" in out


def test_the_report_opens_with_exploitability_and_counts_the_learners_own_unit():
    run = cardlab.train("game=kuhn", "agent=cfr", *QUICK, "agent.iterations=1000")
    section = sections.build(run)
    assert section["conclusion"].startswith("The agent's exploitability is 0.000087:")
    assert section["budget"] == "1,000 iterations" and section["curves"][0]["title"] == "Exploitability"
    assert "played against" not in section["agent"]
