"""The real page, in headless Chromium, against a real server."""

import contextlib
import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import cardlab
from cardlab.games.lostcities.positions import FIELDS
from tests.helpers import DATA, start

CHROMIUM = os.environ.get("CARDLAB_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="no Chromium on PATH or in CARDLAB_CHROMIUM"
)
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def server(port=0):
    with start("play", "--no-browser", "--games", "games", "--port", port) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page, problems = browser.new_page(reduced_motion="reduce"), []
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request.url))
        yield page
        assert not problems


def play_turn(page, mouse):
    """Make the heuristic's move. Returns False once the game is over."""
    page.wait_for_selector("[data-state=mine], [data-state=done], #summary[open] #next-round")
    if page.is_visible("#next-round"):
        page.click("#next-round")
        return True
    view = page.request.get(page.url.replace("#", "api/games/")).json()
    if view["done"]:
        return False
    move = cardlab.load("heuristic").act({key: view[key] for key in FIELDS if key in view})["move"]
    index, colour = view["hand"].index(move["card"]), move["card"][0]
    if mouse:
        place = f"#{'expedition' if move['to'] == 'expedition' else 'pile'}-{colour}.legal"
        for target in (
            f"#hand-{index}",
            place,
            "#deck.legal" if move["draw"] == "deck" else f"#pile-{move['draw']}.legal",
        ):
            page.click(target)
    else:
        for key in (str(index + 1), "e" if move["to"] == "expedition" else "x", move["draw"][0]):
            page.keyboard.press(key)
    page.wait_for_selector(f"#lostcities:not([data-turn='{view['turn']}'])")
    return True


def test_a_whole_match_by_mouse_and_keyboard_through_a_reload_and_a_restart(page):
    with server() as address:
        page.goto(address)
        for name, value in (("level", "easy"), ("suits", "6"), ("rounds", "3")):
            page.select_option(f"[name={name}]", value)
        page.click("#start")
        for _ in range(3):
            play_turn(page, mouse=True)
        page.wait_for_selector("[data-state=mine]")
        expect(page.locator("#last-move")).to_contain_text("and")
        before = page.inner_html("#lostcities")
        play_turn(page, mouse=False)
        page.wait_for_selector("[data-state=mine]")
        page.keyboard.press("u")
        expect(page.locator("#lostcities")).to_have_js_property("innerHTML", before)
    with server(address.rstrip("/").rpartition(":")[2]):
        page.reload()
        page.wait_for_selector("[data-state=mine]")
        assert page.inner_html("#lostcities") == before
        page.click("#hint")
        expect(page.locator("#advice li").first).to_contain_text("to win")
        page.keyboard.press("Escape")
        page.set_viewport_size({"width": 360, "height": 680})
        for _ in range(3):
            play_turn(page, mouse=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        while play_turn(page, mouse=False):
            pass
        with page.expect_download() as download:
            page.click("#save")
        assert json.loads(Path(download.value.path()).read_text())["rules"]["rounds"] == 3
        expect(page.locator("#scores .round")).to_have_count(3)


def test_loading_reviewing_and_blackjack(page):
    saved = json.loads((DATA / "v1" / "game.json").read_text())
    Path("<b>bad.json").write_text("nonsense")
    Path("nearly.json").write_text(json.dumps(saved | {"level": "medium", "moves": saved["moves"][:-2]}))
    with server() as address:
        page.goto(address)
        page.wait_for_selector("#new[open]")
        page.set_input_files("#load", "<b>bad.json")
        expect(page.locator("#error")).to_contain_text("<b>bad.json is not a saved game")
        page.click("#open-new")
        page.wait_for_selector("#new[open]")
        page.set_input_files("#load", "nearly.json")
        while play_turn(page, mouse=True):
            pass
        page.click("#open-review")
        expect(page.locator("#chance circle").nth(20)).to_be_visible()
        expect(page.locator("#mistakes li").first).to_contain_text("Better:")
        page.keyboard.press("Escape")

        page.click("#tab-blackjack")
        expect(page.locator("#learned")).to_contain_text("Q-learning")
        values = page.inner_text("#value-hit"), page.inner_text("#value-stay")
        page.reload()
        assert (page.inner_text("#value-hit"), page.inner_text("#value-stay")) == values
        page.keyboard.press("s")
        expect(page.locator("#tally")).to_contain_text("Hands: 1.")
