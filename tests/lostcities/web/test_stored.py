"""The table's files as release 0.2 stored them. `shown.json` holds what that release showed for each."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cardlab.lostcities.search.agent import Search
from tests.helpers import DATA
from tests.lostcities.web.calls import SAVED, connect, log_of, post, upload

STORED = DATA / "0.2" / "table"
SHOWN = json.loads((STORED / "shown.json").read_text())


@pytest.fixture
def client():
    shutil.copytree(STORED / "games", "games")
    return connect()


def opened(client, kind):
    return client.get(f"/api/games/{SHOWN[kind]['name']}").json()


@pytest.mark.parametrize("kind", ["followed", "played on", "impossible start"])
def test_a_game_opens_whole(client, kind):
    view = opened(client, kind)
    view["log"] = log_of(client, view).replace(f"level: {view['level']}\n", "")  # That release did not write it.
    assert {key: view[key] for key in SHOWN[kind]} == SHOWN[kind]
    assert not client.get("/api/setup").json()["damaged"]


def test_the_games_go_on(client):
    assert post(client, opened(client, "played on"), "redo").json()["turn"] == SHOWN["played on"]["turn"] + 2
    assert post(client, opened(client, "followed"), "log/undo").json()["turn"] == SHOWN["followed"]["turn"] - 1


def test_a_game_with_an_impossible_start_gets_no_verdict_until_it_is_corrected(client):
    view = opened(client, "impossible start")
    assert "round 1 has none" in client.get(f"/api/games/{view['name']}/review/1").json()["error"]
    log = log_of(client, view).replace("lead: 30\n", "").replace("opponent_known: Y6\n", "")
    corrected = post(client, view, "log", log=log).json()
    assert corrected["lead"] == 0 and post(client, corrected, "log/undo").json()["lead"] == 30


def test_a_review_opens_without_a_new_search_and_is_what_search_still_finds(client, monkeypatch):
    name = SHOWN["followed"]["name"]
    kept = Path(f"games/reviews/{name}.json")
    [ranked] = json.loads(kept.read_text())["rankings"].values()
    with monkeypatch.context() as patch:
        patch.setattr(Search, "analyse", None)
        assert [row["ranked"] for row in client.get(f"/api/games/{name}/steps").json()["decisions"]] == [ranked]
    kept.unlink()
    best = client.get(f"/api/games/{name}/review/2").json()["ranked"][0]
    assert best["move"] == ranked[0]["move"]
    assert best["margin"] == pytest.approx(ranked[0]["margin"], abs=ranked[0]["margin_error"])


@pytest.mark.parametrize("game", ["blackjack", "casino"])
def test_a_tally_opens_with_its_hand_in_play(client, game):
    table = client.get(f"/api/{game}").json()
    if game == "casino":  # A hand's further fields are the page's own affair.
        assert [hand["cards"] for hand in table["player"]] == [hand["cards"] for hand in SHOWN[game]["player"]]
    keys = SHOWN[game].keys() - {"player"}
    assert {key: table[key] for key in keys} == {key: SHOWN[game][key] for key in keys}


def test_a_log_does_not_invent_the_last_card_drawn(client):
    drew_last = []
    for seat in (0, 1):
        played = upload(client, SAVED | {"seat": seat}).json()
        logged = upload(client, log_of(client, played)).json()
        drew_last.append(played["recent"][-1]["mine"])
        assert played["done"] and len(logged["hand"]) == 8 - drew_last[-1]
        assert not Counter(logged["hand"]) - Counter(played["hand"])
        assert Counter(logged["hand"] + logged["unseen"]) == Counter(played["hand"] + played["unseen"])
    assert sorted(drew_last) == [False, True]
