"""The engine against a plain reference, its notation, and a user's own game of the same name."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError, games
from cardlab.agents.trained import files
from cardlab.agents.trained.network import NetworkAgent
from cardlab.core import catalogue, user_code
from cardlab.games.base import as_bytes, take
from cardlab.games.poker import Kuhn, Leduc
from cardlab.learn.base import Task
from cardlab.learn.cfr import CFR, CFRConfig
from tests.agents import kuhn
from tests.helpers import QUICK, streams

FOLD, CALL, RAISE = range(3)


def endings(cards, sizes, most, round_=(), paid=(1, 1), moves=()):
    """Every series of moves that ends a hand, with the first player's chips, straight from the rules."""
    mover, owed = len(round_) % 2, max(paid)
    if RAISE in round_:
        yield (*moves, FOLD), -paid[0] if mover == 0 else paid[1]
    if round_.count(RAISE) < most:
        raised = (owed + sizes[0], owed) if mover == 0 else (owed, owed + sizes[0])
        yield from endings(cards, sizes, most, (*round_, RAISE), raised, (*moves, RAISE))
    if not round_:
        yield from endings(cards, sizes, most, (CALL,), paid, (*moves, CALL))
    elif sizes[1:]:
        yield from endings(cards, sizes[1:], most, (), (owed, owed), (*moves, CALL))
    else:
        first, second = ((card == cards[2], card) for card in cards[:2])
        yield (*moves, CALL), owed * ((first > second) - (first < second))


@pytest.mark.parametrize(("game", "sizes", "most"), [(Kuhn(), (1,), 1), (Leduc(), (2, 4), 2)])
def test_every_hand_ends_as_the_rules_say(game, sizes, most):
    for fields, _ in game.deals():
        every = list(endings(fields["cards"], sizes, most))
        states = game.new(streams(len(every)))
        states["cards"] = fields["cards"]
        for turn in itertools.zip_longest(*(moves for moves, _ in every), fillvalue=99):
            assert states["done"].tolist() == [move == 99 for move in turn]
            game.step(states, np.array(turn, np.int32))
        assert states["done"].all() and states["result"].tolist() == [[chips, -chips] for _, chips in every]
        assert (states["score"][:, 0] - states["score"][:, 1] == states["result"][:, 0]).all()


@pytest.mark.parametrize("game", [Kuhn(), Leduc()])
def test_deals_come_as_often_as_they_are_listed(game):
    dealt, counts = np.unique(game.new(streams(300_000))["cards"], axis=0, return_counts=True)
    listed = {fields["cards"]: chance for fields, chance in game.deals()}
    assert dict(zip(map(tuple, dealt.tolist()), counts / 300_000, strict=True)) == pytest.approx(listed, rel=0.04)


def test_folding_to_no_raise_and_a_raise_past_the_limit_are_refused():
    for history, move in (([], FOLD), (["raise", "raise"], RAISE), (["raise", "call"], FOLD)):
        board = {"board": "J"} if "call" in history else {}
        game, states = Leduc.read_position({"card": "K", "history": history, **board})
        before = as_bytes(states).copy()
        with pytest.raises(CardlabError, match="illegal"):
            game.step(states, np.array([move], np.int32))
        assert (as_bytes(states) == before).all()


def test_the_observation_hides_the_other_card_and_an_unshown_board():
    game, states = Leduc.read_position({"card": "K", "history": ["raise"]})
    states = take(states, np.zeros(9, int))
    states["cards"][:, [0, 2]] = list(itertools.product(range(3), repeat=2))
    game.encoding().observe(states, seen := np.empty((9, *game.encoding().shape), np.float32))
    assert (seen == seen[0]).all()


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"game": "leduc", "history": []}, "card is missing"),
        ({"game": "leduc", "card": "A"}, "'A' is not a card"),
        ({"game": "leduc", "card": ["K"]}, "is not a card"),
        ({"game": "leduc", "card": "K", "history": ["call", "call"]}, "board is missing"),
        ({"game": "leduc", "card": "K", "board": "J"}, "no board card in the first round"),
        ({"game": "kuhn", "card": "K", "board": "J"}, "no board card in this game"),
        ({"game": "kuhn", "card": "K", "history": ["raise", "raise"]}, "move 2: the move must be fold or call"),
        ({"game": "kuhn", "card": "K", "history": ["raise", "call"]}, "over after move 2"),
        ({"game": "kuhn", "card": "K", "history": "raise"}, "must be a list"),
        ({"game": "kuhn", "cards": "K"}, "did you mean card"),
    ],
)
def test_a_wrong_position_is_named(position, message):
    with pytest.raises(CardlabError, match=message):
        cardlab.load("optimal").act(position)


def test_the_solved_player_calls_a_third_of_the_time_with_kuhns_queen():
    position = {"game": "kuhn", "card": "Q", "history": ["raise"], "probabilities": True}
    mix = {row["move"]: row["probability"] for row in cardlab.load("optimal").act(position)["probabilities"]}
    assert mix == pytest.approx({"fold": 2 / 3, "call": 1 / 3}, abs=1e-3)
    advice = cardlab.advise("game: Kuhn\ncard: queen\nhistory: Bet")
    assert {row["move"]: row["probability"] for row in advice["moves"]} == mix


def test_a_typed_position_is_read_like_a_clean_one():
    clean = {"game": "leduc", "card": "K", "board": "J", "history": ["call", "raise", "call", "raise"]}
    typed = "Game: Leduc\r\ncard: k\r\nboard: Jack\r\nhistory: check, bet, call / Bet\r\n"
    assert cardlab.advise(typed) == cardlab.advise(json.dumps(clean))


@pytest.fixture
def own_kuhn(monkeypatch):
    """A user's module and configuration for a game that is called kuhn."""
    monkeypatch.setattr(catalogue, "PLUGINS", dict(catalogue.PLUGINS))
    monkeypatch.setattr(user_code, "_MODULES", dict(user_code._MODULES))
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copy(kuhn.__file__, "my_kuhn.py")
    with Path("my_kuhn.py").open("a") as module:
        module.write("\nfrom cardlab.games import register\nregister(ForChips)\n")
    Path("conf/game").mkdir(parents=True)
    Path("conf/game/kuhn.yaml").write_text(
        "# @package _global_\ndefaults:\n  - override /agent: ppo\n  - override /reward: diff\n"
        "game: {name: kuhn, module: my_kuhn}\n"
    )
    yield
    sys.modules.pop("my_kuhn", None)


def test_a_users_kuhn_takes_the_place_of_the_built_in_one_and_their_agents_are_never_confused(own_kuhn):
    built_in = dict(catalogue.PLUGINS)
    files.save(CFR(Task(Kuhn(), CFRConfig())).agent(), Path("built_in.npz"))
    run = cardlab.train("game=kuhn", *QUICK, "out=mine", config_dir="conf")
    assert isinstance(run.agent, NetworkAgent) and type(run.agent.trained_on).__name__ == "ForChips"
    assert "vs_always_bet" in run.metrics and games.find("leduc") is Leduc
    with pytest.raises(CardlabError, match="plays the built-in kuhn"):
        cardlab.load("built_in.npz")

    catalogue.PLUGINS |= built_in  # as in a process without --config-dir
    with pytest.raises(CardlabError, match=r"your own game kuhn.*--config-dir"):
        cardlab.load("mine")
    assert isinstance(cardlab.load("built_in.npz").trained_on, Kuhn)
