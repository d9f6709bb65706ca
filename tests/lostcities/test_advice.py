import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardlab
from cardlab import CardlabError
from cardlab.games.lostcities import LostCities
from cardlab.lostcities.coach.review import review
from cardlab.lostcities.records.saved import SavedGame
from cardlab.lostcities.search.agent import Effort, Search
from cardlab.positions import typed
from tests.helpers import DATA, POSITION, last_card

SAVED = json.loads((DATA / "v1" / "game.json").read_text())


@pytest.mark.parametrize(
    ("line", "cards"),
    [
        ("g5 5G gX", "G5 G5 Gx"),
        ("green 5, Red wager; M blue", "G5 Rx Bx"),
        ("BLACK 10 10 black b10", "Y10 Y10 B10"),
        ("green 5 7 red M 3", "G5 G7 Rx R3"),
        ("[GM, mw, 'white-2', purple wager]", "Gx Wx W2 Px"),
        ("{red: [M, 4], green: 2 G3}", "Rx R4 G2 G3"),
    ],
)
def test_cards_as_people_type_them(line, cards):
    assert typed.read(f"Hand: {line}".encode())["hand"] == cards.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hand: G5 wager", "'wager' has no colour"),
        ("hand: green red 5", "'green' in 'green red 5' has no number"),
        ("hand: GW", "'GW' is ambiguous"),
        ("hand: G11", "'G11' is not a card"),
        ("hand: orange 4", "'orange' is not a card"),
        ("hand: G5\nHand: G6", "given twice"),
        ("hand: &a [G5]\nmine: *a", "aliases"),
        ("G5 G6", "needs fields"),
    ],
)
def test_what_is_unclear_is_named(text, message):
    with pytest.raises(CardlabError, match=message):
        typed.read(text.encode())


@given(st.text("gGrx150 ,:-[]{}\nMwager", max_size=40))
def test_any_typing_gives_cards_or_a_message(text):
    try:
        hand = typed.read(f"hand: {text}".encode()).get("hand", [])
    except CardlabError as error:
        assert str(error)
    else:
        assert all(card[0] in "YWBGRP" and card[1:] in [*"x23456789", "10"] for card in hand)


def test_a_typed_position_gets_the_advice_of_the_exact_one(cli):
    Path("exact.json").write_text(json.dumps(POSITION))
    lines = [
        "Game: Lost Cities",
        "hand: green wager, 5G, g9, red 7 8, blue 3, black 10, w2",
        "mine: RM r4",
        "theirs: [yellow 2]",
    ]
    Path("typed.yaml").write_text(
        "\r\n".join([*lines, "discards: b2 b7", "Opponent known: Y6", "lead:"]), encoding="utf-16"
    )
    exact, loose = (json.loads(cli("advise", name, "--json")[1]) for name in ("exact.json", "typed.yaml"))
    assert exact == loose and exact["move"] == exact["moves"][0]["move"] and len(exact["moves"]) == 10
    assert all(row["margin_error"] > 0 and 0 < row["win_chance"] < 1 for row in exact["moves"])
    Path("twice.yaml").write_text("\n".join([*lines, "discards: 5 green"]))
    assert "G5 appears 2 times" in cli("advise", "twice.yaml")[2]


def test_advice_on_the_last_turn_and_on_blackjack_is_exact(cli):
    Path("last.json").write_text(json.dumps(last_card("G9 R10 W2 W3 W4 W5 W6 W7", "G8 G10 R8 R9", "")))
    assert "+5.0 ±0.0" in cli("advise", "last.json")[1]
    Path("hand.yaml").write_text("hand: k, 6\ndealer: 10")
    advice = json.loads(cli("advise", "hand.yaml", "--json")[1])
    assert advice["move"] == "hit" and advice["moves"][0]["value"] == pytest.approx(-0.5404, abs=1e-4)


def test_a_version_1_game_replays_to_the_same_score_and_saves_to_the_same_file():
    saved = SavedGame.load(DATA / "v1" / "game.json")
    assert saved.content() == SAVED and saved.replay()["score"][-1].tolist() == [26, 22]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"deal": "xyz"}, "deal must"),
        ({"seat": 2}, "seat must"),
        ({"rules": {"suits": 7}}, "rules.suits"),
        ({"moves": ["P5 discard deck"]}, "move 1: P5 is not in the hand"),
        ({"moves": [*SAVED["moves"], "G5 discard deck"]}, "after the game's end"),
    ],
)
def test_a_bad_saved_game_is_named(change, message):
    with pytest.raises(CardlabError, match=message):
        SavedGame.parse(SAVED | change, "file")


def test_a_review_finds_a_blunder_and_spares_close_calls():
    game, coach = LostCities(), Search(cardlab.load("champion"), effort=Effort(turns=4000, least_prior=0))
    saved = SavedGame(game, int(SAVED["deal"], 16), 0, "full")
    for turn in range(21):
        state = saved.replay()[-1:]
        move = int(coach.policy.choose(game, state, np.zeros(1, np.uint64))[0])
        if turn == 20:  # The worst there is, by the policy's own lights.
            move = int(coach.policy.distribution(game, state)[0][-1])
        saved.moves.append(move)
    result = review(saved, coach)
    worst = result["mistakes"][0]
    assert (
        worst["turn"] == 21
        and worst["better"] != worst["move"]
        and worst["margin_loss"] > 2 * worst["margin_loss_error"]
    )
    assert len(result["moves"]) == 11 and len(result["mistakes"]) <= 2
    for row in result["moves"]:  # The verdict is that of the position alone, which has no hidden card.
        assert coach.analyse(*game.read_position(row["position"]), [saved.moves[row["turn"] - 1]])[
            0
        ].move == game.read_move(saved.replay()[row["turn"] - 1], row["better"])


def test_the_review_command(cli):
    Path("short.json").write_text(json.dumps(SAVED | {"moves": SAVED["moves"][:4]}))
    assert len(json.loads(cli("review", "short.json", "--json")[1])["moves"]) == 2
    assert "winning chance" in cli("review", "short.json")[1]
