"""The exported page as a player uses it, from a file, in headless Chromium."""

import base64
import json
import os
import zlib
from pathlib import Path

import pytest
from playwright.sync_api import expect

import cardlab
from cardlab.games.lostcities.positions import FIELDS
from cardlab.lostcities.export.page import export_page
from cardlab.lostcities.records.saved import load_record
from tests.lostcities.export.agents import untrained
from tests.lostcities.web.calls import SAVED
from tests.lostcities.web.pages import FAULTS, TABLE, click_move, hand, name_shown, on_server, tap

pytestmark = pytest.mark.slow

NAME = '<img src=x onerror="alert(1)"> Zoë'
REFUSED = """for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError"); } });"""


def code_of(content):
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode().rstrip("=")


def shown(page):
    ask = "async (name) => (await import('cardlab/api.js')).api(`games/${name}`, undefined, { quiet: true })"
    return page.evaluate(ask, name_shown(page))


def play(page, turns=1000):
    """Make the heuristic's moves."""
    for _ in range(turns):
        page.wait_for_selector("[data-state=mine], [data-state=done], #summary[open] #next-round")
        if page.is_visible("#next-round"):
            page.click("#next-round")
        elif (view := shown(page))["done"]:
            return
        else:
            move = cardlab.load("heuristic").act({key: view[key] for key in FIELDS if key in view})["move"]
            place = "e" if move["to"] == "expedition" else "x"
            page.keyboard.type(f"{view['hand'].index(move['card']) + 1}{place}{move['draw'][0]}")
            page.wait_for_selector(f"#lostcities:not([data-turn='{view['turn']}'])")


def table(page):
    page.wait_for_selector("[data-state=mine]")
    return page.inner_html("#board"), hand(page)


def test_a_match_with_hints_undo_and_a_reload_downloads_as_a_log(visitor, exported):
    page = visitor(exported)
    expect(page.locator("#new[open]")).to_contain_text("reviews of your mistakes need cardlab installed")
    assert page.input_value("[name=level]") == "easy" and not page.locator(".unsaved:visible").count()
    for name, value in (("level", "medium"), ("suits", "6"), ("rounds", "3")):
        page.select_option(f"[name={name}]", value)
    page.click("#start")
    play(page, 2)
    before, view = table(page), shown(page)
    page.click("#hint")
    best = cardlab.load("champion").act({key: view[key] for key in FIELDS if key in view})["move"]
    expect(page.locator("#hand .hinted").first).to_have_attribute("data-card", best["card"])
    click_move(page, **best)
    page.wait_for_selector(f"[data-state=mine][data-turn='{view['turn'] + 2}']")
    after = table(page)
    tap(page, "#undo", then=f"mine][data-turn='{view['turn']}'")
    page.goto(exported)  # with no game in its address
    assert table(page) == before
    tap(page, "#redo", then=f"mine][data-turn='{view['turn'] + 2}'")
    assert table(page) == after
    play(page)
    with page.expect_download() as download:
        page.click("#summary .save-log")
    log = load_record(Path(download.value.path()))
    assert download.value.suggested_filename.endswith(".txt") and log.level == "medium"
    assert log.now["done"][0] and log.now["round"][0] == 3 and log.now["score"][0].tolist() == shown(page)["score"]
    tap(page, "#open-review", "#next", "#last", then="theirs")
    expect(page.locator("#side")).to_contain_text("cardlab review FILE")


def test_a_friend_steps_through_a_link_then_plays_its_deal_and_compares(visitor, exported):
    page = visitor(exported)
    page.click("#start")
    first = table(page)
    play(page)
    finished = shown(page)
    page.click("#summary .share")
    anonymous = page.input_value("#share-link")
    page.fill("#share-name", NAME)
    expect(page.locator("#share-link")).not_to_have_value(anonymous)

    friend = visitor(page.input_value("#share-link"))
    expect(friend.locator("#shared-game")).to_contain_text(NAME)
    friend.click("#step-through")
    friend.click("#last")
    friend.reload()
    expect(friend.locator("#side")).to_contain_text(NAME)
    assert friend.inner_html("#board") == page.inner_html("#board") and not friend.locator("img").count()
    friend.click("#play-deal")
    assert table(friend) == first
    play(friend)
    assert shown(friend)["score"] == finished["score"]  # The same moves get the same answers.
    expect(friend.locator("#comparison")).to_contain_text(f"{NAME} scored")
    expect(friend.locator("#comparison")).to_contain_text("equally well")

    friend.keyboard.press("Escape")
    tap(friend, "#undo", then="mine")
    play(friend)
    friend.keyboard.press("Escape")
    friend.click("#open-new")
    expect(friend.locator("#recent > div")).to_have_count(1)


def test_a_damaged_link_gets_a_message(visitor, exported):
    code = code_of(SAVED)
    page = visitor(f"{exported}#shared/{code}")
    expect(page.locator("#shared-game")).to_contain_text("Anonymous scored 26 to 22 against Hard")
    expect(page.locator("#sheet")).to_contain_text("another network")
    odd = [{"moves": SAVED["moves"][1:]}, {"deal": "x"}, {"rules": {"suits": 10**9}}, {"moves": [" " * 10**6]}]
    mistyped = code[:50] + ("A" if code[50] != "A" else "B") + code[51:]
    for damaged in ("", code[:-3], mistyped, "%E0<b>", "A" * 50_000, *map(code_of, [None, *(SAVED | o for o in odd)])):
        page.goto(f"{exported}#new")
        page.wait_for_selector("#new[open]")
        page.goto(f"{exported}#shared/{damaged}")
        expect(page.locator("#sheet[open]")).to_contain_text("This link is damaged")


def test_a_pasted_link_opens_here_and_at_the_installed_table(visitor, exported, page):
    code = code_of(SAVED | {"player": "Ann"})
    mail = f"Look: file:///elsewhere/t.html#shared/{code[:70]}\n{code[70:]}\n\nAnn"
    for own in (visitor(exported), page):
        own.goto(exported if own is not page else "")
        own.fill("#pasted", mail)
        own.click("#open-pasted")
        own.wait_for_selector("#shared-game, [data-state=done]")
    assert on_server(page)["score"] == [26, 22]


@pytest.mark.parametrize("refusal", [REFUSED, "Storage.prototype.setItem = () => { throw new Error('full'); };"])
def test_a_browser_that_refuses_storage_gets_a_message_and_still_plays(visitor, exported, refusal):
    page = visitor(exported, before=refusal)
    expect(page.locator("#new .unsaved")).to_be_visible()
    page.click("#start")
    play(page, 2)
    expect(page.locator("body > .unsaved")).to_be_visible()
    assert shown(page)["turn"] >= 3


def test_a_second_tab_cannot_move_in_an_old_position_and_a_damaged_game_spares_the_others(visitor, exported):
    page = visitor(exported)
    page.click("#start")
    table(page)
    (second := page.context.new_page()).goto(page.url)
    table(second)
    play(page, 1)
    now = table(page)
    second.keyboard.type("1xd")
    expect(second.locator("#error")).to_contain_text("another tab")
    assert table(second) == now
    page.evaluate("localStorage.setItem(`${Object.keys(localStorage)[0]}0`, '{')")
    page.click("#open-new")
    expect(page.locator("#recent > div")).to_have_count(2)
    expect(page.locator("#recent")).to_contain_text("not a saved game")


def test_a_network_is_offered_only_the_colours_that_it_can_play(visitor):
    export_page(untrained("symmetric", "mlp", suits=6), path := Path("t.html").resolve())
    page = visitor(path.as_uri())
    page.click("#start")
    table(page)
    assert (shown(page)["suits"], shown(page)["level"]) == (6, "hard")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (390, 844), (1280, 800)])
def test_everything_is_in_view(visitor, exported, width, height):
    page, faults = visitor(exported, viewport={"width": width, "height": height}, has_touch=width < 400), []

    def check(title, selector):
        page.wait_for_selector(f"{selector.rpartition(',')[2]} >> visible=true")
        if folder := os.environ.get("CARDLAB_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/file-{width}-{title}.png")
        faults.extend((title, fault) for fault in page.evaluate(FAULTS, f":is({selector}):not([hidden] *)"))

    check("games", "#how-to-play, #start")
    page.goto(f"{exported}#shared/{code_of(SAVED | {'player': 'Ann'})}")
    check("link", "#shared-game, #sheet button")
    page.click("#step-through")
    page.keyboard.press("End")
    for _ in range(10):
        page.keyboard.press("ArrowLeft")
    check("step", f"{TABLE}, #decision")
    page.click("#play-deal")
    play(page, 12)
    table(page)
    page.click("#hint")
    check("hint", f"{TABLE}, #advice li:first-child")
    play(page)
    check("result", "#summary .buttons > *, #comparison")
    page.click("#summary .share")
    check("share", "#share-name, #copy-link")
    assert not faults
