"""What every game must do, the example game from outside the package included."""

import json
import pkgutil
import re

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError
from cardlab.agents.base import Baseline
from cardlab.arena.duel import Duel
from cardlab.arena.play import play
from cardlab.core import catalogue
from cardlab.games import abilities
from cardlab.games.base import NO_ACTION, Game, as_bytes, take
from cardlab.games.blackjack import Blackjack, views
from cardlab.games.casino import Casino
from cardlab.games.lostcities import LostCities
from cardlab.learn.base import Task
from cardlab.learn.tabular.config import QLearningConfig
from cardlab.learn.tabular.qlearning import QLearning
from examples.nim.nim import Nim
from tests.helpers import midgame, streams

VARIANTS = [
    *((Blackjack, {"state": state}) for state in views.PARTS),
    (Blackjack, {"decks": "infinite", "natural": "pays"}),
    (Casino, {}),
    (Casino, {"decks": "infinite", "surrender": True, "max_hands": 3, "state": "total_soft_dealer"}),
    *((LostCities, {"observation": name}) for name in ("symmetric", "ranked", "flat901", "flat_top")),
    (LostCities, {"suits": 6, "rounds": 3}),
    (Nim, {}),
]


@pytest.fixture(params=VARIANTS, ids=lambda variant: f"{variant[0].name}{variant[1]}")
def game(request):
    kind, options = request.param
    return kind.from_options(options)


def needs(game, ability):
    """Skip a game that lacks an ability, once the lab has said in words which method is missing."""
    if not isinstance(game, ability):
        with pytest.raises(CardlabError, match=rf"{game.name} has none: its class lacks \w+"):
            abilities.require(game, ability, "this test needs an ability")
        pytest.skip(f"{game.name} lacks {ability.__name__}")


def one_by_one(game, count=12):
    return [*midgame(game, count, 1)[:, None], *midgame(game, count, 9)[:, None]]


def observed(game, states):
    game.encoding().observe(states, out := np.empty((len(states), *game.encoding().shape), np.float32))
    return out


def finish(game, deals, name="random"):
    return play(game, [Baseline(name)] * game.seats, deals)


def test_a_game_depends_only_on_its_own_stream(game):
    first = finish(game, streams(40))
    np.random.seed(1)  # noqa: NPY002 - Global random state must not matter.
    np.random.rand(5)  # noqa: NPY002
    assert (as_bytes(finish(game, streams(40)[::-1]))[::-1] == as_bytes(first)).all()
    assert (as_bytes(finish(game, streams(40, seed=1))) != as_bytes(first)).any()


def test_finished_games_ignore_moves_and_only_they_restart(game):
    states = np.concatenate([finish(game, streams(5)), midgame(game, 5, 1)], dtype=game.dtype)
    before = take(states, np.arange(10))
    game.step(states[:5], np.full(5, 99, np.int32))
    assert (as_bytes(states) == as_bytes(before)).all()
    game.restart(states)
    assert (as_bytes(states)[5:] == as_bytes(before)[5:]).all()
    for field in ("done", "score", "result", "turns", "stalls"):
        assert not states[field][:5].any()


def test_an_illegal_move_is_refused_and_changes_nothing(game):
    states = game.new(streams(3))
    before = as_bytes(states).copy()
    for move in (-1, 10_000):
        with pytest.raises(CardlabError, match="illegal"):
            game.step(states, np.full(3, move, np.int32))
    assert (as_bytes(states) == before).all()


def test_every_action_offered_is_a_distinct_legal_move(game):
    encoding, dice = game.encoding(), np.random.default_rng(0)
    states, rows = game.new(streams(64)), np.arange(64)
    observations = np.full((64, *encoding.shape), np.nan, np.float32)
    for _ in range(120):
        encoding.observe(states, observations)
        assert np.abs(observations).max() <= 20
        chosen, actions = np.zeros((64, encoding.stages), np.int16), np.empty((64, encoding.max_actions), np.int16)
        for stage in range(encoding.stages):
            encoding.actions(states, chosen, stage, actions)
            counts = (actions != NO_ACTION).sum(axis=1)
            assert all(
                len(set(row[:count]) - {NO_ACTION}) == count > 0 for row, count in zip(actions, counts, strict=True)
            )
            chosen[:, stage] = actions[rows, dice.integers(counts)]
        game.step(states, encoding.moves_in(states, chosen))
        game.restart(states)


def test_heuristic_is_better_than_random(game):
    if game.seats == 1:
        random, heuristic = (finish(game, streams(2000), name)["result"].mean() for name in ("random", "heuristic"))
        assert heuristic > random + 0.2
    else:
        duel = Duel(game, Baseline("heuristic"), Baseline("random")).play(streams(100))
        assert duel.summary()["win_rate"]["low"] > 0.75


def test_an_unknown_option_is_named(game):
    with pytest.raises(CardlabError, match=r"unknown key game\.jokers"):
        game.from_options({"jokers": 2})


def test_legal_moves_are_those_that_the_engine_takes_and_the_encoding_offers(game):
    for state in one_by_one(game, 4):
        legal = game.legal_moves(state).tolist()
        assert len(set(legal)) == len(legal) and set(Game.legal_moves(game, state).tolist()) <= set(legal)
        game.step(take(state, np.zeros(len(legal), int)), np.array(legal, np.int32))
        for move in sorted(set(range(max(legal) + 3)) - set(legal))[-20:]:
            with pytest.raises(CardlabError, match="illegal"):
                game.step(state.copy(), np.array([move], np.int32))


def test_dealing_the_unseen_cards_again_changes_nothing_that_the_mover_sees(game):
    needs(game, abilities.Redeals)
    states = midgame(game, 20, 9)
    other = states.copy()
    game.redeal_unseen(other)
    assert (observed(game, other) == observed(game, states)).all()
    other["stream"] = states["stream"]
    assert (as_bytes(other) != as_bytes(states)).any(axis=1).all()


def test_positions_and_moves_read_back_as_they_were_written(game):
    needs(game, abilities.Notation)
    for state in one_by_one(game):
        position = json.loads(json.dumps(game.write_position(state[0])))
        read, again = type(game).read_position(position)
        assert read.write_position(again[0]) == position
        assert sorted(read.legal_moves(again)) == sorted(game.legal_moves(state))
        assert all(game.read_move(state[0], game.write_move(move)) == move for move in game.legal_moves(state))
    with pytest.raises(CardlabError):
        game.read_move(state[0], "resign")


def test_a_table_plays_only_legal_moves_and_its_offers_agree(game):
    if not isinstance(game, abilities.HasTable):
        pytest.skip(f"{game.name} has no table")
    learner = QLearning(Task(game, QLearningConfig(games=1_000_000)))
    learner.advance()
    agent = learner.agent()
    results = play(game, [agent], streams(20_000))["result"][:, 0]
    exact = catalogue.plugin(game.name).exact(agent, game)
    assert abs(results.mean() - exact["exact_value"]) < 4 * results.std() / len(results) ** 0.5
    assert exact["regret"] == exact["optimal_value"] - exact["exact_value"] > 0
    frame = agent.to_frame()
    assert frame.index.is_unique and set(frame.columns) == set(map(game.write_move, range(agent.values.shape[1])))


@pytest.mark.parametrize("name", [name for name, plugin in catalogue.plugins().items() if plugin.adviser])
def test_advice_on_a_written_position_is_a_legal_move_and_can_be_explained(name):
    game = cardlab.games.find(name)()
    state = midgame(game, 1, 2)
    advice = cardlab.advise(json.dumps(game.write_position(state[0])))
    for move in (advice["move"], *(row["move"] for row in advice["moves"])):
        assert game.read_move(state[0], move) in game.legal_moves(state)
    assert catalogue.plugin(name).explain(advice, "the adviser").strip()


def test_the_catalogue_names_a_protocol_for_every_method_of_a_plugin():
    described = dict(re.findall(r"(?m)^    (\w+) +(\w+\.[\w.]+) ", catalogue.__doc__))
    for plugin in (catalogue.plugin(name) for name in ("lostcities", "blackjack", "casino")):
        for method in {name for name, value in vars(type(plugin)).items() if callable(value)} - {"commands"}:
            protocol = pkgutil.resolve_name(f"cardlab.{described[method]}")
            assert hasattr(protocol, method) and isinstance(plugin, protocol)


def test_a_missing_ability_is_named():
    with pytest.raises(CardlabError, match=r"lostcities has none: its class lacks tabular and table_rows"):
        abilities.table_of(cardlab.games.find("lostcities")())
