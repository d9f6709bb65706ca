"""What every game must do, the example game from outside the package included."""

import numpy as np
import pytest

from cardlab import CardlabError
from cardlab.agents.base import Baseline
from cardlab.arena.duel import Duel
from cardlab.arena.play import play
from cardlab.games.base import NO_ACTION, as_bytes, take
from cardlab.games.blackjack import Blackjack, views
from cardlab.games.lostcities import LostCities
from examples.nim.nim import Nim
from tests.helpers import midgame, streams

VARIANTS = [
    *((Blackjack, {"state": state}) for state in views.PARTS),
    (Blackjack, {"decks": "infinite", "natural": "pays"}),
    *((LostCities, {"observation": name}) for name in ("symmetric", "flat901", "flat_top")),
    (LostCities, {"suits": 6, "rounds": 3}),
    (Nim, {}),
]


@pytest.fixture(params=VARIANTS, ids=lambda variant: f"{variant[0].name}{variant[1]}")
def game(request):
    kind, options = request.param
    return kind.from_options(options)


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
        game.step(states, encoding.moves(chosen))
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
