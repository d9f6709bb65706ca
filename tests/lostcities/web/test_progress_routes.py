"""The Progress routes, and the reviews that run behind them."""

import threading
import time
from pathlib import Path

import pytest

from cardlab.lostcities.coach import advice
from cardlab.lostcities.coach.ladder import LADDER
from cardlab.lostcities.records.saved import SavedGame
from cardlab.lostcities.search import agent
from cardlab.lostcities.search.beliefs import Beliefs
from cardlab.lostcities.web.folder import Games
from tests.helpers import wait_for
from tests.lostcities.test_progress import HASTY
from tests.lostcities.web.calls import SAVED, connect, post, upload


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(advice, "_EFFORT", HASTY)
    with connect() as running:
        yield running


def own_game(**changes):
    return Games(Path("games")).add(SavedGame.parse(SAVED | changes, "file"))


def when_reviewed(client):
    wait_for(lambda: time.sleep(0.2) or not client.get("/api/progress").json()["work"]["games_left"])
    return client.get("/api/progress").json()


def test_a_first_game_is_at_the_easiest_level_and_later_ones_at_the_last(client):
    setup = client.get("/api/setup").json()
    assert list(setup["levels"]) == [*LADDER, "full"] and setup["level"] == "easy"
    client.post("/api/games", json={"level": "steady"})
    assert client.get("/api/setup").json()["level"] == "steady"


def test_only_the_players_own_finished_games_count_and_their_reviews_are_kept(client, monkeypatch):
    friends = upload(client, SAVED | {"level": "easy"}).json()
    own_game(moves=SAVED["moves"][:4])
    summary = client.get("/api/progress").json()
    assert summary["points_lost"] is None and not summary["record"] and not summary["work"]["decisions"]

    name = own_game(level="medium")
    again = own_game(level="hard")
    summary = client.get("/api/progress").json()
    assert summary["record"] == [{"level": "medium", "wins": 1, "draws": 0, "losses": 0}]
    assert summary["work"]["games_left"] == 1 and summary["work"]["decisions"] == 25
    assert {row["name"]: row["reason"] for row in summary["left_out"]} == {friends["name"]: "friend", again: "replayed"}

    summary = when_reviewed(client)
    decisions = client.get(f"/api/games/{name}/steps").json()["decisions"]
    assert len(decisions) == 25 and [game["name"] for game in summary["games"]] == [name]
    assert summary["points_lost"]["mean"] == pytest.approx(sum(row["points_lost"] for row in decisions))
    puzzles = {row["turn"] for kind in summary["kinds"] for row in kind["puzzles"]}
    assert puzzles == {row["turn"] for row in decisions if row["verdict"] == "mistake"} != set()

    monkeypatch.setattr(agent.Search, "deal", None)
    assert connect().get("/api/progress").json() == summary
    client.post(f"/api/games/{again}/delete", json={})
    assert not client.post(f"/api/games/{name}/whose", json={"mine": False}).json()["games"]
    assert client.post(f"/api/games/{name}/whose", json={"mine": True}).json()["games"] == summary["games"]
    client.post(f"/api/games/{name}/delete", json={})
    assert not list(Path("games").rglob(f"{name}*"))


def test_a_game_played_on_from_a_review_does_not_count(client):
    view = client.get(f"/api/games/{own_game(moves=SAVED['moves'][:48])}").json()
    last = next(move for move in view["legal"] if move["draw"] == "deck")
    view = post(client, view, "play-on", level="easy", move=last).json()
    assert post(client, view, "reply").json()["done"]
    summary = client.get("/api/progress").json()
    assert not summary["record"] and [row["reason"] for row in summary["left_out"]] == ["played_on"]


def test_reviews_stand_still_while_a_move_is_answered(client, monkeypatch):
    batches, during, real_deal, real_make = [], [], Beliefs.deal, Games.make

    def deal(*arguments):
        batches.append(threading.current_thread().name)
        return real_deal(*arguments)

    def slow_make(*arguments):
        before = len(batches)
        time.sleep(1)
        during.append(len(batches) - before)
        return real_make(*arguments)

    monkeypatch.setattr(Beliefs, "deal", deal)
    monkeypatch.setattr(Games, "make", slow_make)
    own_game()
    view = client.get(f"/api/games/{own_game(moves=[])}").json()
    client.get("/api/progress")
    wait_for(lambda: batches)
    assert post(client, view, "move", move=view["legal"][0]).status_code == 200
    done = len(batches)
    assert during[0] <= 1  # the one that had begun
    wait_for(lambda: len(batches) > done)
    assert set(batches) == {"reviews"}
