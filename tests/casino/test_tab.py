"""The blackjack tab's routes, and the page itself in headless Chromium."""

import json
import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

import cardlab
from cardlab.blackjack import page as plain
from cardlab.games import abilities
from cardlab.games.blackjack import Blackjack, hands
from cardlab.games.casino import Casino, Rules, spots
from cardlab.web.app import create_app
from tests.casino.reference import Round
from tests.helpers import wait_for

CHROMIUM = os.environ.get("CARDLAB_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
RULES = {"decks": "infinite", "surrender": True}
SIZES = [(360, 640), (390, 844), (844, 390), (1366, 650)]


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(plain, "_QUICK_GAMES", 100_000)
    return create_app(cardlab.load("random"), Path("games"))


@pytest.fixture
def client(app):
    return TestClient(app, base_url="http://127.0.0.1")


def seat(variant, **fields):
    Path(f"games/{variant}.json").write_text(json.dumps({"format": f"cardlab {variant}", "version": 1, **fields}))


def deal(game, moves, wanted):
    """The first deal that allows these moves, and then has what is `wanted`."""
    states, alive = game.new(np.arange(200_000, dtype=np.uint64)), np.ones(200_000, bool)
    for name in moves:
        move = ("stay", "hit", "double", "split", "surrender").index(name)
        alive &= ~states["done"] & np.broadcast_to(abilities.table_legal(game, states), (len(states), 5))[:, move]
        game.step(states, np.where(alive, move, 0).astype(np.int32))
    return int(np.flatnonzero(alive & ~states["done"] & wanted(states))[0])


def eights(states):
    return (spots.PAIR[states["spot"]] == 7) & (states["dealer"] == 5)


def seat_casino(moves=(), wanted=eights):
    seat("casino", rules=RULES, moves=moves, deal=deal(Casino(Rules(**RULES)), moves, wanted))


def points(cards):
    return [hands.CARD_NAMES.index(card) + 1 for card in cards]


def test_the_casino_table_shows_what_the_reference_would_deal(client):
    seat_casino()
    table, dice, winnings = client.get("/api/casino").json(), np.random.default_rng(0), 0
    for _ in range(40):
        moves = []
        while not table["done"]:
            assert len(table["dealer"]) == 1 and table["dealer_total"] is None and table["result"] == 0
            legal = [row["move"] for row in table["moves"]]
            moves.append("split" if "split" in legal else str(dice.choice(legal)))
            table = client.post("/api/casino", json={"move": moves[-1], "step": table["step"]}).json()
        winnings += table["result"]
        if "split" not in moves:
            mine, theirs = iter(points(table["player"][0]["cards"])), iter(points(table["dealer"]))
            round_ = Round(Rules(**RULES), mine.__next__, lambda theirs=theirs: next(theirs, 10))
            for move in moves or ["stay"]:
                round_.play(move)
            assert round_.result == table["result"] and not [*mine, *theirs]
        else:
            assert len(table["player"]) == 1 + moves.count("split")
            assert len({hand["cards"][0] for hand in table["player"]}) == 1
            assert sum(hand["result"] for hand in table["player"]) == table["result"]
        assert table["winnings"] == winnings
        table = client.post("/api/casino", json={"move": "deal", "step": table["step"]}).json()


def test_a_slip_costs_the_gap_between_two_exact_values(client):
    seat_casino()
    before = client.get("/api/casino").json()
    values = {row["move"]: row["value"] for row in before["moves"]}
    assert client.post("/api/casino", json={"move": "deal", "step": before["step"]}).status_code == 400
    after = client.post("/api/casino", json={"move": "stay", "step": before["step"]}).json()
    cost = values["split"] - values["stay"]
    assert after["slips"] == [{"round": 1, "where": "8 8 against 6", "move": "stay", "better": "split", "cost": cost}]
    assert after["given_up"] == cost and client.get("/api/casino").json() == after
    for rules in ({"decks": 9}, {"jokers": 1}, "six"):
        answer = client.post("/api/casino", json={"move": "reset", "step": after["step"], "rules": rules})
        assert answer.status_code == 400 and "rules" in answer.json()["error"]


def send(client, move, **more):
    return client.post("/api/casino", json={"move": move, "step": client.get("/api/casino").json()["step"], **more})


def tens(states):
    return (spots.PAIR[states["spot"]] == 9) & (states["dealer"] == 9)


def test_each_wrong_split_is_charged_once(client):
    seat("casino", rules=RULES, deal=deal(Casino(Rules(**RULES)), ["split"], tens))
    stay = client.get("/api/casino").json()["moves"][0]["value"]
    assert send(client, "split").json()["given_up"] == pytest.approx(stay - 0.050617, abs=1e-6)
    assert send(client, "split").json()["given_up"] == pytest.approx(2 * (stay - 0.050617), abs=2e-6)


@pytest.mark.parametrize("damaged", [False, True])
def test_house_rules_apply_whatever_hand_the_tab_was_showing(client, damaged):
    seat_casino()
    step = client.get("/api/casino").json()["step"]
    send(client, "stay")
    if damaged:
        Path("games/casino.json").write_text("{")
    client.post("/api/casino", json={"move": "reset", "step": step, "rules": RULES | {"blackjack_pays": 1.2}})
    assert stored("casino")["rules"]["blackjack_pays"] == 1.2


def test_a_move_meant_for_the_hand_before_a_reset_is_refused(client):
    step = client.get("/api/blackjack").json()["step"]
    assert client.post("/api/blackjack", json={"move": "reset", "step": step}).json()["hands"] == 0
    assert client.post("/api/blackjack", json={"move": "hit", "step": step}).status_code == 409


@pytest.mark.parametrize("variant", ["blackjack", "casino"])
def test_a_damaged_tally_is_set_aside_and_a_newer_one_left_alone(client, variant):
    path = Path(f"games/{variant}.json")
    damages = [{"moves": ["fly"]}, {"moves": ["stay"] * 2}, {"winnings": float("nan")}, {"hands": -1}, {"rules": 3}]
    for number, damage in enumerate([*damages, b"", b"\xff{", b"[]"], 1):
        path.write_bytes(damage) if isinstance(damage, bytes) else seat(variant, **damage)
        content, table = path.read_bytes(), client.get(f"/api/{variant}").json()
        assert path.with_suffix(f".damaged-{number}").read_bytes() == content and "damaged" in table["notice"]
        assert "notice" not in client.get(f"/api/{variant}").json()
    seat(variant, version=2)
    assert "upgrade cardlab" in client.get(f"/api/{variant}").json()["error"]
    assert json.loads(path.read_text())["version"] == 2


@pytest.fixture
def page(app):
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH or in CARDLAB_CHROMIUM")
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_level="error"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_for(lambda: server.started)
    address = f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page, problems = browser.new_page(base_url=address), []
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        yield page
        assert not problems
    server.should_exit = True
    thread.join()


def stored(variant):
    return json.loads(Path(f"games/{variant}.json").read_text())


def double_click(page, button):
    """With the second click after the server's answer, as a person's is."""
    page.hover(f"{button}[aria-disabled=false]")
    with page.expect_response("**/api/blackjack"):
        page.mouse.down()
        page.mouse.up()
    page.wait_for_selector("#choice [aria-disabled=false]")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_selector("#choice [aria-disabled=false]")


@pytest.mark.slow
def test_a_double_click_or_a_held_key_is_one_action_and_focus_follows_the_play(page):
    seat("blackjack", deal=deal(Blackjack(), ["hit"] * 3, lambda states: True))
    page.goto("/#blackjack")
    expect(page.locator("#sign")).to_contain_text("A natural (an ace and a ten) is an ordinary 21")
    double_click(page, "#hit")
    assert stored("blackjack")["moves"] == ["hit"]
    for _ in range(3):
        page.keyboard.down("h")
        page.wait_for_selector("#hit[aria-disabled=false]")
    assert stored("blackjack")["moves"] == ["hit"] * 2
    page.press("#stay", "Enter")
    expect(page.locator("#deal")).to_be_focused()
    double_click(page, "#deal")
    expect(page.locator("#hit")).to_be_focused()
    assert (stored("blackjack")["moves"], stored("blackjack")["hands"]) == ([], 1)
    page.click("#reset")
    page.click("#really-reset")
    expect(page.locator("#tally")).to_contain_text("Hands: 0.")

    Path("games/blackjack.json").write_text("{")
    page.reload()
    expect(page.locator("#tally-notice")).to_contain_text("damaged")
    seat_casino()
    page.click("#variant-casino")
    page.wait_for_selector("#split")
    assert not page.is_visible("#value-split")
    page.click("#stay")
    expect(page.locator("#slip")).to_contain_text("8 8 against 6: split, not stay. That cost 0.5")
    page.click("#open-house-rules")
    page.select_option("[name=blackjack_pays]", label="6:5")
    page.click("#use-rules")
    expect(page.locator("#sign")).to_contain_text("A natural pays 6:5")
    page.reload()
    expect(page.locator("#sign")).to_contain_text("A natural pays 6:5")


@pytest.mark.slow
def test_a_tab_that_is_out_of_date_sets_house_rules_and_says_why_a_move_was_not_made(page, client):
    seat_casino()
    page.goto("/#blackjack/casino")
    page.wait_for_selector("#split")
    send(client, "split")
    page.click("#stay")
    expect(page.locator("#tally-notice")).to_contain_text("nothing was done")
    assert stored("casino")["moves"] == ["split"]

    page.click("#open-house-rules")
    page.select_option("[name=blackjack_pays]", label="6:5")
    send(client, "stay")
    page.click("#use-rules")
    expect(page.locator("#sign")).to_contain_text("A natural pays 6:5")
    expect(page.locator("#tally-notice")).to_have_count(0)


@pytest.mark.slow
def test_a_split_round_gives_each_hands_result(page):
    game, moves = Casino(Rules(**RULES)), ["split", "double"]

    def last_hand_loses(states):
        after = states.copy()
        game.step(after, np.zeros(len(states), np.int32))
        return after["done"] & (after["result"][:, 0] == 1) & (hands.TOTAL[states["hand"]] < states["dealer_ending"])

    seat_casino(moves, last_hand_loses)
    page.goto("/#blackjack/casino")
    page.click("#stay")
    expect(page.locator("#hand-results")).to_have_text("Hand 1 wins 2. Hand 2 loses 1.")
    expect(page.locator("#outcome")).to_have_text("You win 1.")


OUT_OF_VIEW = """(selector) => [...document.querySelectorAll(selector)].filter((node) => {
  const box = node.getBoundingClientRect();
  return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight
    || (node.tagName === "BUTTON" && node.scrollWidth > node.clientWidth);
}).map((node) => node.outerHTML)"""


@pytest.mark.slow
def test_the_cards_and_controls_are_in_view_on_every_screen(page):
    cut = []

    def check(name, selector="#blackjack :is(.card, button, h2, b, #tally, #slip, #learned, #hand-results)"):
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            cut.extend((name, width, node) for node in page.evaluate(OUT_OF_VIEW, selector))
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    seat("blackjack", moves=["hit"] * 5, deal=deal(Blackjack(), ["hit"] * 5, lambda states: True))
    page.goto("/#blackjack")
    page.wait_for_selector("#hit")
    check("long-hand", "#blackjack :is(.card, button, h2, b, p)")
    seat_casino()
    page.click("#variant-casino")
    page.click("#show-values")
    check("five-moves")
    seat_casino(["split", "split", "split", "hit", "hit"], lambda states: hands.SIZE[states["hand"]] == 4)
    page.click("#variant-casino")
    page.wait_for_selector("#felt.crowded")
    page.click("#hit")
    page.wait_for_selector("#choice [aria-disabled=false]")
    check("four-hands")
    while page.is_visible("#stay"):
        page.click("#stay")
        page.wait_for_selector("#choice [aria-disabled=false]")
    check("four-results")
    page.click("#open-house-rules")
    check("house-rules", "#house-rules :is(h2, select, button)")
    assert not cut
