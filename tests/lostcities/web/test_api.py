import json
from pathlib import Path

import filelock
import numpy as np
import pytest

from cardlab.games.lostcities import engine
from cardlab.lostcities.records.saved import SavedGame
from cardlab.lostcities.search.agent import Search
from cardlab.lostcities.web.view import view
from tests.lostcities.web.calls import SAVED, connect, post, upload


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
    assert client.post("/api/games/upload", content=b" " * 300_000).status_code == 413
    assert client.post("/api/games/upload", content=iter([b" " * 100_000] * 3)).status_code == 413
    for body in ("[1]", "{", "[" * 100_000, '{"suits": 7}', '{"level": []}'):
        response = client.post("/api/games", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 400 and response.json()["error"]
    assert client.get("/api/games/..%2Fsecret").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


ODD_VALUES = [
    '"\\ud800"',
    '{"\\ud800": 1}',
    '["\\udfff"]',
    "[" * 900 + "]" * 900,
    "NaN",
    "1e999",
    "9" * 5000,
    '"\\u0000?"',
]


def test_every_route_gives_a_plain_answer_to_odd_json(client):
    dealt, followed = upload(client, SAVED | {"moves": []}).json(), client.post("/api/logs", json={"log": ""}).json()
    step = client.get("/api/casino").json()["step"]
    routes = {
        "games": {"level": "easy", "suits": 5},
        "games/upload": {"name": "file", "content": ""},
        "logs": {"log": ""},
        "advice": {"position": {}, "move": {}},
        "casino": {"step": step, "move": "reset", "rules": {"decks": 0}},
        f"games/{dealt['name']}/move": {"at": dealt["at"], "move": {}},
        f"games/{dealt['name']}/play-on": {"at": dealt["at"], "turns": -1, "level": "easy"},
        f"games/{followed['name']}/log": {"at": followed["at"], "log": "?"},
        **{f"games/{dealt['name']}/{what}": {"at": ""} for what in ("reply", "undo", "redo")},
        **{f"games/{followed['name']}/log/{what}": {"at": ""} for what in ("undo", "redo")},
    }
    for route, fields in routes.items():
        bodies = [json.dumps(fields | {key: "ODD"}).replace('"ODD"', odd) for key in fields for odd in ODD_VALUES]
        for body in (*ODD_VALUES, *bodies, b"\xff\xfe\xfd"):
            response = client.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
            assert response.status_code in (400, 409) and 0 < len(response.json()["error"]) < 200, (route, body[:80])
    for route in ("games", "blackjack"):
        response = client.post(f"/api/{route}", content='{"\\ud800":1}', headers={"Content-Type": "application/json"})
        assert response.json() == {"error": "'\\ud800' is not Unicode text: it holds half of a surrogate pair"}
    for path in ("api/games/%ED%A0%80", f"api/games/{dealt['name']}/review/{'9' * 5000}", "%00", "a" * 5000):
        response = client.get(f"/{path}")
        assert response.status_code in (400, 404) and response.json()["error"]
    assert "log: field required" in client.post("/api/logs", json={}).json()["error"]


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
    name = upload(client, saved.content()).json()["name"]
    for path in ("setup", *(f"games/{name}{part}" for part in ("", "/hint", "/file", "/log", "/steps", "/redo"))):
        assert SAVED["deal"] not in client.get(f"/api/{path}").text
    followed = client.post("/api/logs", json={"log": client.get(f"/api/games/{name}/log").text}).json()["name"]
    dealt, seen = (client.get(f"/api/games/{game}/steps").json()["steps"] for game in (name, followed))
    assert dealt == seen  # The second game was made from what the player saw, and has no deal to give away.


def test_moves_undo_stale_tabs_and_a_restart(client):
    start = upload(client, SAVED | {"moves": [], "level": "cmd:touch ran"}).json()
    game = f"/api/games/{start['name']}"
    illegal = client.post(f"{game}/move", json={"at": start["at"], "move": start["legal"][0] | {"draw": "R"}})
    assert illegal.status_code == 400 and "red pile is empty" in illegal.json()["error"]
    moved = client.post(f"{game}/move", json={"at": start["at"], "move": start["legal"][0]}).json()
    assert (
        not moved["my_turn"]
        and client.post(f"{game}/move", json={"at": start["at"], "move": start["legal"][0]}).status_code == 409
    )
    restarted = connect()
    assert restarted.get(game).json() == moved
    assert (answered := post(restarted, moved, "reply").json())["my_turn"] and not Path("ran").exists()
    assert post(restarted, answered, "undo").json() == start


def test_a_request_names_its_position_and_not_only_its_turn(client):
    old = upload(client, SAVED | {"moves": SAVED["moves"][:2], "level": "medium"}).json()
    start = post(client, old, "undo").json()
    new = post(client, post(client, start, "move", move=start["legal"][-1]).json(), "reply").json()
    assert new["turn"] == old["turn"] and new["at"] != old["at"]
    move = next(move for move in old["legal"] if move in new["legal"])
    for what in ("move", "undo", "redo", "reply", "play-on"):
        assert post(client, old, what, move=move).status_code == 409
    for what in ("hint", "review/1"):
        assert client.get(f"/api/games/{old['name']}/{what}", params={"at": old["at"]}).status_code == 409
    assert post(client, new, "move", move=move).status_code == 200


def test_redo_restores_what_undo_took_and_another_line_keeps_the_finished_game(client):
    views = [upload(client, SAVED).json()]
    for _ in range(3):
        views.append(post(client, views[-1], "undo").json())
    assert post(client, views[3], "redo").json() == views[2] and post(client, views[2], "redo").json() == views[1]
    post(client, views[1], "move", move=views[1]["legal"][-1])
    kept = next(row for row in client.get("/api/setup").json()["recent"] if row["name"] != views[0]["name"])
    assert client.get(f"/api/games/{kept['name']}/file").json() == SAVED


def test_a_damaged_game_or_folder_gets_a_message_and_the_other_games_work(client, monkeypatch):
    good = upload(client, SAVED).json()
    odd = json.dumps(SAVED | {"level": "\ud83d"})
    refused = upload(client, odd)
    assert refused.status_code == 400 and "level" in refused.json()["error"]
    names = [f"20260101-000000-00000{i}" for i in range(3)]
    Path(f"games/{names[0]}.json").write_text(odd)
    Path(f"games/{names[1]}.json").symlink_to("nowhere")
    Path(f"games/{names[2]}.json").write_text("{")
    setup = client.get("/api/setup").json()
    assert [row["name"] for row in setup["recent"]] == [good["name"]] and len(setup["damaged"]) == 3
    for name in names:
        assert name in client.get(f"/api/games/{name}").json()["error"]
        setup = client.post(f"/api/games/{name}/delete", json={}).json()
    assert not setup["damaged"]

    def read_only(*_, **__):  # Permissions would not stop a test that runs as root.
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(filelock.FileLock, "acquire", read_only)
    assert "Permission denied" in post(client, good, "undo").json()["error"]
    assert client.get(f"/api/games/{good['name']}").json() == good


def test_a_review_is_kept_through_a_restart_and_an_undo(client, monkeypatch):
    view = upload(client, SAVED | {"moves": SAVED["moves"][:4]}).json()
    game = f"/api/games/{view['name']}"
    first = [client.get(f"{game}/review/{turn}").json() for turn in (1, 3)]
    monkeypatch.setattr(Search, "analyse", None)
    assert connect().get(f"{game}/review/3").json() == first[1] and [row["turn"] for row in first] == [1, 3]
    post(client, view, "undo")
    assert client.get(f"{game}/steps").json()["decisions"] == first[:1]


def test_playing_on_keeps_what_was_seen_and_deals_the_rest_afresh(client):
    old = upload(client, SAVED).json()
    first, second = (post(client, old, "play-on", turns=10, level="medium").json() for _ in range(2))
    then = client.get(f"/api/games/{old['name']}/steps").json()["steps"][10]
    assert {key: first[key] for key in then} == then and post(client, first, "undo").status_code == 409
    decks = [SavedGame.load(Path(f"games/{view['name']}.json")).replay()["deck"][-1] for view in (first, second)]
    assert not np.array_equal(*decks)
    while not first["done"]:
        first = post(client, first, "move" if first["my_turn"] else "reply", move=(first["legal"] or [None])[0]).json()
    again = upload(client, client.get(f"/api/games/{first['name']}/file").json()).json()
    assert again | {"name": first["name"]} == first


def test_a_finished_game_downloads_as_it_was_loaded(client):
    loaded = upload(client, SAVED).json()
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
