import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardlab
from cardlab.agents.base import read_position
from cardlab.agents.protocol import answer, serve
from cardlab.agents.trained import files
from tests.helpers import POSITION, last_card, start

HEURISTIC = cardlab.load("heuristic")
BLACKJACK = {"game": "blackjack", "hand": ["A", "7"], "dealer": "10"}
CARDS = st.sampled_from([colour + value for colour in "YWBGRP" for value in [*"x23456789", "10"]])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | CARDS,
    lambda inner: st.lists(inner, max_size=9) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=10,
)


def ask(position):
    return answer(HEURISTIC, json.dumps(position).encode())


def assert_legal_or_refused(position):
    reply = json.loads(json.dumps(ask(position), allow_nan=False))
    assert ("error" in reply) != ("move" in reply)
    if "move" in reply:
        game, states = read_position(position)
        game.step(states, np.array([game.read_move(states[0], reply["move"])], np.int32))


def test_the_bot_answers_each_line_at_once_and_outlives_bad_ones():
    import subprocess

    with start("bot", "heuristic", stdin=subprocess.PIPE) as bot:
        replies = []
        for line in (json.dumps({"id": 1} | BLACKJACK), "{", json.dumps({"id": "two"} | POSITION)):
            print(line, file=bot.stdin, flush=True)
            replies.append(json.loads(bot.stdout.readline()))
        assert bot.communicate() == ("", "") and bot.returncode == 0
    assert replies[0] == {"id": 1, "move": "hit"} and "JSON" in replies[1]["error"]
    assert replies[2] == {"id": "two"} | HEURISTIC.act(POSITION)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        (POSITION | {"theirs": ["G5"]}, "G5 appears 2 times, in hand and theirs"),
        (POSITION | {"theirs": ["Gx", "Gx", "Gx"]}, "Gx appears 4 times"),
        (POSITION | {"hand": POSITION["hand"][1:]}, "hand must hold 8 cards, not 7"),
        (POSITION | {"mine": ["R4", "Rx"]}, "mine: Rx cannot follow R4"),
        (POSITION | {"discards": ["P2"]}, "discards: P2 is purple"),
        (POSITION | {"discards": ["B11"]}, "discards: 'B11' is not a card"),
        (POSITION | {"opponent_known": [f"W{n}" for n in range(3, 11)] + ["Wx"]}, "opponent_known lists 9"),
        (POSITION | {"suits": True}, "suits must be"),
        (POSITION | {"round": 2}, "round must be a whole number from 1 to 1"),
        (POSITION | {"discard": []}, "did you mean discards"),
        (last_card("R10 W2 W3 W4 W5 W6 W7 W8", "", "") | {"mine": ["Yx"]}, "leaves no deck"),
        (BLACKJACK | {"hand": ["10", "9", "K"]}, "hand: .* is over 21"),
        (BLACKJACK | {"dealer": "1"}, "dealer: '1' is not a card"),
        ({"hand": []}, "game is missing"),
        ({"game": "poker"}, "unknown game"),
    ],
)
def test_impossible_positions_name_the_field(position, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        HEURISTIC.act(position)
    assert ask(position | {"id": 7}).keys() == {"id", "error"}


def test_limits_are_named_and_the_next_line_is_answered():
    lines = [
        b"x" * 1_000_000,
        b"[" * 50_000,
        b"\xff\xfe",
        b"",
        b'{"id": NaN}',
        b'{"id": 1, "id": 2}',
        json.dumps(BLACKJACK).encode(),
    ]
    replies = io.StringIO()
    serve(HEURISTIC, io.BytesIO(b"\n".join(lines)), replies)
    *errors, last = map(json.loads, replies.getvalue().splitlines())
    for reply, words in zip(errors, ("65,536 bytes", "16 levels", "UTF-8", "JSON", "finite", "twice"), strict=True):
        assert words in reply["error"]
    assert last == {"move": "hit"}


@given(st.binary(max_size=200))
def test_any_bytes_get_an_error(line):
    assert "error" in answer(HEURISTIC, line)


@given(
    st.sampled_from([POSITION, BLACKJACK]),
    st.sampled_from([*POSITION, "dealer", "id", "lead", "round", "rounds"]),
    JSON,
)
def test_any_value_in_any_field_gets_a_legal_move_or_an_error(position, field, value):
    assert_legal_or_refused(position | {field: value})


@given(st.lists(CARDS, min_size=8, max_size=40, unique=True), st.integers(0, 4))
def test_any_layout_gets_a_legal_move_or_an_error(cards, laid):
    layout = {"hand": cards[:8], "mine": cards[8 : 8 + laid], "discards": cards[8 + laid :]}
    assert_legal_or_refused({"game": "lostcities", "suits": 6, **layout})


def test_an_agent_refuses_the_other_game():
    with pytest.raises(cardlab.CardlabError, match="champion plays lostcities"):
        cardlab.load("champion").act(BLACKJACK)


def test_no_entry_point_plays_an_illegal_move_with_the_top_logit(tmp_path, cli):
    import mlflow

    from cardlab.store.client import Store
    from cardlab.workflow.tracking import models

    agent = cardlab.load("champion-0.1")  # Its outputs name cards, and not their ranks in the hand.
    agent.weights["policy.bias"][1] = 1e4  # playing a 2, in any colour
    files.save(agent, tmp_path / "agent.npz")
    position = POSITION | {"hand": ["R2", *POSITION["hand"][:-1]]}
    (tmp_path / "position.json").write_text(json.dumps(position))
    store = Store()
    uri = models.log(store, store.client.create_run(store.experiment("masks")).info.run_id, tmp_path / "agent.npz")
    model = mlflow.pyfunc.load_model(mlflow.artifacts.download_artifacts(uri, tracking_uri=store.uri))
    replies = [cardlab.load(name).act(position) for name in ("agent.npz", "agent.npz+search", uri)]
    replies += [
        *model.predict([position]),
        json.loads(cli("advise", "position.json", "--agent", "agent.npz", "--json")[1]),
    ]
    game, states = read_position(position)
    assert all(game.read_move(states[0], reply["move"]) >= 0 for reply in replies)
    assert agent.act(POSITION)["move"]["card"] == "W2"  # Where a 2 may be played, the bias does decide.
