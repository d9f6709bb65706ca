"""The list of games: one entry a game, whose it is, and a page at a time."""

import json
from pathlib import Path

import pytest

from cardlab.lostcities.web import folder
from tests.lostcities.web.calls import SAVED, as_upload, connect, log_of, post, upload

HAND = "hand: Gx G5 G9 R7 R8 B3 Y10 W2\n"
LAST_IS_MINE = SAVED | {"seat": 1, "level": "medium"}
LAST_MOVE = dict(zip(("card", "to", "draw"), SAVED["moves"][-1].split(), strict=True))


@pytest.fixture
def client():
    return connect()


def listed(client, **query):
    return client.get("/api/setup", params=query).json()["recent"]


def test_undo_and_the_same_last_move_list_a_game_once(client):
    finished = upload(client, LAST_IS_MINE).json()
    assert post(client, post(client, finished, "undo").json(), "move", move=LAST_MOVE).json() == finished
    assert len(listed(client)) == 1

    other = post(client, post(client, finished, "undo").json(), "move", move=LAST_MOVE | {"to": "discard"}).json()
    assert len(listed(client)) == 2
    post(client, post(client, other, "undo").json(), "move", move=LAST_MOVE)
    assert sorted(row["score"] for row in listed(client)) == sorted([finished["score"], other["score"]])


def test_a_game_that_is_loaded_twice_is_listed_once_and_is_a_friends_unless_the_player_says(client):
    view = upload(client, SAVED).json()
    assert upload(client, SAVED).json() == view and [row["friend"] for row in listed(client)] == [True]
    post(client, view, "play-on", turns=4)
    assert [row["friend"] for row in listed(client)] == [True, True]
    client.post("/api/games/upload", json=as_upload(SAVED) | {"mine": True})
    upload(client, SAVED)
    assert [row["name"] for row in listed(client) if not row["friend"]] == [view["name"]]


def test_a_position_is_listed_only_once_somebody_goes_on_from_it(client):
    position = client.post("/api/positions", json={"log": HAND}).json()
    assert client.get(f"/api/games/{position['name']}").json() == position and not listed(client)
    followed = post(client, position, "log", log=HAND + "I play R7, draw Y4").json()
    assert [row["name"] for row in listed(client)] == [followed["name"]]
    assert post(client, followed, "log/undo").json()["at"] == position["at"]


def test_a_loaded_log_keeps_its_level(client):
    unfinished = upload(client, SAVED | {"level": "medium", "moves": SAVED["moves"][:10]}).json()
    loaded = upload(client, log_of(client, unfinished)).json()
    assert [loaded[key] for key in ("level", "followed", "hand")] == ["medium", False, unfinished["hand"]]

    finished = upload(client, log_of(client, upload(client, LAST_IS_MINE).json())).json()
    assert finished["done"] and finished["opponent"] == unfinished["opponent"]
    played_on = post(client, finished, "play-on", turns=len(SAVED["moves"]) - 1, move=LAST_MOVE).json()
    assert played_on["level"] == "medium" and played_on["score"] == finished["score"]


@pytest.mark.parametrize(
    ("rules", "pasted", "expected"),
    [
        ("suits: 5\nrounds: 1\n", "suits: 6\nrounds: 3\n", [6, 3]),
        ("suits: 6\nrounds: 3\n", "colours: 5\n", [5, 3]),
        ("suits: 6\nrounds: 1\n", "", [6, 1]),
    ],
)
def test_a_log_that_is_pasted_under_the_rules_overrides_them(client, rules, pasted, expected):
    blank = client.post("/api/logs", json={"log": rules}).json()
    assert "line 3" in post(client, blank, "log", log=rules + "nonsense").json()["error"]
    view = post(client, blank, "log", log=rules + pasted + HAND).json()
    assert [view["suits"], view["rounds"]] == expected and len(view["hand"]) == 8


def test_only_one_page_of_many_games_is_opened(client, monkeypatch):
    names = [f"20260101-000000-{number:06x}" for number in range(2000)]
    for name in names:
        Path(f"games/{name}.json").write_text(json.dumps(SAVED))
    opened, load = [], folder.load_record
    monkeypatch.setattr(folder, "load_record", lambda path: opened.append(path) or load(path))
    assert [row["name"] for row in listed(client)] == names[:-21:-1] and len(opened) == 20
    assert (
        [row["name"] for row in listed(client, page=100)]
        == names[19::-1]
        == [row["name"] for row in listed(client, page=101)]
    )
