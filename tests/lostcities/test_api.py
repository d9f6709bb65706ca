import json
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

import cardlab
from cardlab.games.lostcities import engine
from cardlab.lostcities.saved import SavedGame
from cardlab.lostcities.view import view
from cardlab.web.app import create_app
from tests.helpers import DATA

SAVED = json.loads((DATA / "v1" / "game.json").read_text())


def connect():
    return TestClient(
        create_app(cardlab.load("champion+search"), Path("games").resolve()), base_url="http://127.0.0.1:8765"
    )


@pytest.fixture
def client():
    return connect()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "127.0.0.1.evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.post("/api/games", json={}, headers=headers).status_code == 403
    assert not list(Path("games").glob("*.json"))
    assert client.post("/api/games", json={}, headers={"Origin": "http://127.0.0.1:8765"}).status_code == 200


def test_large_and_malformed_requests_are_refused(client):
    assert client.post("/api/games/load", content=b" " * 300_000).status_code == 413
    assert client.post("/api/games/load", content=iter([b" " * 100_000] * 3)).status_code == 413
    for body in ("[1]", "{", "[" * 100_000, '{"suits": 7}', '{"level": []}'):
        response = client.post("/api/games", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 400 and response.json()["error"]
    assert client.get("/api/games/..%2Fsecret").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_the_page_is_told_nothing_that_depends_on_hidden_cards(client):
    class Redealt(SavedGame):
        def replay(self):
            states = super().replay()
            movers, states["mover"], states["stream"] = states["mover"].copy(), self.seat, 5
            hidden = states.copy()
            engine.redeal_unseen(hidden)
            theirs = movers != self.seat  # Before the player's own moves the deck's top card stays: they see it.
            states["deck"][theirs], states["deck"][-1] = hidden["deck"][theirs], hidden["deck"][-1]
            states["hand"][-1], states["mover"] = hidden["hand"][-1], movers
            return states

    for turns in range(0, 40, 3):
        saved = SavedGame.parse(SAVED | {"moves": SAVED["moves"][:turns]}, "file")
        other = Redealt(saved.game, saved.deal, saved.seat, saved.level, saved.moves)
        assert not np.array_equal(other.replay()["hand"][-1], saved.replay()["hand"][-1])
        assert view(other) == view(saved)
    name = client.post("/api/games/load", json=saved.content()).json()["name"]
    for path in ("setup", f"games/{name}", f"games/{name}/hint", f"games/{name}/file"):
        assert SAVED["deal"] not in client.get(f"/api/{path}").text


def test_moves_undo_stale_tabs_and_a_restart(client):
    start = client.post("/api/games/load", json=SAVED | {"moves": [], "level": "cmd:touch ran"}).json()
    game = f"/api/games/{start['name']}"
    illegal = client.post(f"{game}/move", json={"turn": 0, "move": start["legal"][0] | {"draw": "R"}})
    assert illegal.status_code == 400 and "red pile is empty" in illegal.json()["error"]
    moved = client.post(f"{game}/move", json={"turn": 0, "move": start["legal"][0]}).json()
    assert (
        not moved["my_turn"]
        and client.post(f"{game}/move", json={"turn": 0, "move": start["legal"][0]}).status_code == 409
    )
    restarted = connect()
    assert restarted.get(game).json() == moved
    assert restarted.post(f"{game}/reply", json={"turn": 1}).json()["my_turn"] and not Path("ran").exists()
    assert restarted.post(f"{game}/undo", json={"turn": 2}).json() == start


def test_a_finished_game_downloads_as_it_was_loaded(client):
    loaded = client.post("/api/games/load", json=SAVED).json()
    assert loaded["done"] and loaded["finished_rounds"][0]["score"] == loaded["score"]
    assert client.get(f"/api/games/{loaded['name']}/file").json() == SAVED


def test_blackjack_hides_the_hole_card_and_keeps_its_tally(client):
    from tests.games.reference import blackjack_total

    winnings, table = 0, client.get("/api/blackjack").json()
    for _ in range(120):
        if table["done"]:
            winnings += table["result"]
            if table["total"] != "bust":
                totals = [blackjack_total(table["dealer"][:n])[0] for n in range(1, len(table["dealer"]) + 1)]
                assert max(totals[:-1]) < 17 <= totals[-1]
            assert table["winnings"] == winnings
        else:
            assert (
                len(table["dealer"]) == 1 and table["dealer_total"] is None and table["agent_move"] in ("hit", "stay")
            )
        move = "deal" if table["done"] else table["moves"][0]["move"]
        table = client.post("/api/blackjack", json={"move": move, "step": table["step"]}).json()
    assert table["given_up"] == pytest.approx(0, abs=1e-12) and table["hands"] > 20
    assert connect().get("/api/blackjack").json() == table
