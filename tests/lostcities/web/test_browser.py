"""The table, in headless Chromium, against a real server."""

import contextlib
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.helpers import start
from tests.lostcities.web.calls import as_upload
from tests.lostcities.web.pages import (
    SAVED,
    Delayed,
    click_move,
    follow,
    hand,
    load,
    name_shown,
    on_server,
    play_turn,
    visit,
)

pytestmark = pytest.mark.slow


@contextlib.contextmanager
def process(port=0):
    with start("play", "--no-browser", "--games", "games", "--port", port) as running:
        try:
            yield running.stdout.readline().split()[-1]
        finally:
            running.kill()


def test_a_whole_match_by_mouse_and_keyboard_through_a_reload_and_a_restart(page):
    with process() as address:
        page.goto(address)
        for name, value in (("level", "easy"), ("suits", "6"), ("rounds", "3")):
            page.select_option(f"[name={name}]", value)
        page.click("#start")
        for _ in range(3):
            play_turn(page, mouse=True)
        page.wait_for_selector("[data-state=mine]")
        before = page.inner_html("#board"), hand(page)
        play_turn(page, mouse=False)
        page.wait_for_selector("[data-state=mine]")
        page.keyboard.press("u")
        expect(page.locator("#board")).to_have_js_property("innerHTML", before[0])
    with process(address.rstrip("/").rpartition(":")[2]):
        page.reload()
        page.wait_for_selector("[data-state=mine]")
        assert (page.inner_html("#board"), hand(page)) == before
        page.click("#hint")
        expect(page.locator("#advice li").first).to_contain_text("to win")
        while play_turn(page, mouse=False):
            pass
        with page.expect_download() as download:
            page.click("#summary .save-file")
        assert json.loads(Path(download.value.path()).read_text())["rules"]["rounds"] == 3
        expect(page.locator("#scores .round")).to_have_count(3)
        page.reload()
        page.click("#open-score")
        page.click("#round-1")
        first = page.request.get(page.url.replace("#", "api/games/")).json()["finished_rounds"][0]
        totals = page.locator("#summary .total .number").all_inner_texts()
        assert [int(total.replace("−", "-")) for total in totals] == first["score"]


def words_of(page, selector):
    """Its text, with each card by its name."""
    read = "node => [...node.childNodes].map(part => part.ariaLabel ?? part.textContent).join('')"
    return page.eval_on_selector(selector, read)


def test_the_opponents_move_is_told_and_a_rounds_end_can_be_seen_again(page):
    visit(page, load(page, 8))
    assert words_of(page, "#last-move") == "They discarded yellow 2 and drew from the deck"
    visit(page, load(page), "done")
    assert page.inner_text("#deck") == "0" and not page.locator("#deck .card").count()
    page.keyboard.press("s")
    closing = on_server(page)["finished_rounds"][0]["closing"]
    assert [f"{turn['card']} {turn['to']} {turn['draw']}" for turn in closing] == SAVED["moves"][-2:]
    assert page.locator("#closing .chip").count() >= 2 and "They " in page.inner_text("#closing")
    for sum_and_score in page.locator("#summary td:has(small)").all():  # The working gives the score beside it.
        working, score = sum_and_score.locator("small").inner_text(), sum_and_score.locator("+ td").inner_text()
        sums = str.maketrans("−×", "-*")
        assert (0 if working == "not started" else eval(working.translate(sums))) == int(score.translate(sums))


@pytest.mark.parametrize("how", ["deal", "load", "open"])
def test_another_game_takes_the_table_while_the_opponent_thinks(page, how):
    other, old = load(page, 20), load(page, 0)
    Path("other.json").write_text(json.dumps(SAVED | {"moves": SAVED["moves"][:30]}))
    visit(page, old)
    reply = Delayed(page, f"**/{old}/reply")
    click_move(page, "Rx", "expedition", "deck")
    reply.wait()
    page.click("#open-new")
    if how == "load":
        page.wait_for_selector("#new[open]")
        page.set_input_files("#load", "other.json")
    else:
        page.click("#start" if how == "deal" else f"[data-game='{other}'] button")
    page.wait_for_selector("[data-state=mine]")
    reply.release()
    new = on_server(page)
    assert new["name"] != old and hand(page) == new["hand"]
    play_turn(page, mouse=True)
    assert on_server(page)["turn"] > new["turn"] and on_server(page, old)["turn"] == 2


def test_a_late_hint_leaves_the_players_card_and_never_reaches_the_next_position(page):
    visit(page, name := load(page, 0))
    hint = Delayed(page, "**/hint?*")
    page.keyboard.press("h")
    suggested = hint.wait().held[0][1].json()["move"]["card"]
    own = next(card for card in hand(page) if card != suggested)
    page.locator(f"#hand [data-card={own}]").first.click()
    hint.release()
    expect(page.locator(f"#hand .hinted[data-card={suggested}]").first).to_be_visible()
    page.keyboard.type("xd")
    page.wait_for_selector("[data-state=mine][data-turn='2']")
    assert on_server(page, name)["recent"][0]["card"] == own

    hint = Delayed(page, "**/hint?*")
    page.keyboard.press("h")
    hint.wait()
    page.keyboard.type("1xd")
    page.wait_for_selector("[data-state=mine][data-turn='4']")
    hint.release()
    assert not page.locator("#advice, .hinted").count()


def test_a_second_tab_cannot_move_in_a_position_that_it_never_showed(page):
    visit(page, name := load(page, 2))
    visit(second := page.context.new_page(), name)
    page.keyboard.press("u")
    page.wait_for_selector("[data-state=mine][data-turn='0']")
    click_move(page, "G10", "discard", "deck")
    page.wait_for_selector("[data-state=mine][data-turn='2']")
    now = on_server(page)
    click_move(second, "Yx", "expedition", "deck")
    expect(second.locator("#error")).to_contain_text("another tab")
    assert on_server(page) == now and hand(second) == now["hand"]
    second.click("#error-close")
    expect(second.locator("#error")).to_be_hidden()


def test_a_game_left_for_another_tab_goes_on_when_the_player_comes_back(page):
    visit(page, name := load(page, 0))
    reply = Delayed(page, "**/reply")
    click_move(page, "Rx", "expedition", "deck")
    reply.wait()
    page.route("**/api/blackjack*", lambda route: None)  # That tab's agent need not learn.
    page.click("#tab-blackjack")
    reply.release()
    assert name_shown(page) == "blackjack"
    page.click("#tab-lostcities")
    page.wait_for_selector("[data-state=mine][data-turn='2']")
    assert name_shown(page) == name


def test_a_reload_while_the_opponent_thinks_raises_no_alarm(page):
    name = load(page, 1)

    def overtaken(route):  # The request from before the reload ends first.
        page.request.post(f"api/games/{name}/reply", data={"at": on_server(page, name)["at"]})
        route.continue_()

    page.route("**/reply", overtaken)
    visit(page, name)
    assert page.get_attribute("#lostcities", "data-turn") == "2" and page.is_hidden("#error")


def test_undo_does_not_repeat_and_redo_brings_back_the_result(page):
    visit(page, load(page), "done")
    finished = on_server(page)
    for _ in range(4):  # held down
        page.keyboard.down("u")
        page.wait_for_selector("[data-state=mine]")
    page.keyboard.up("u")
    assert finished["turn"] - on_server(page)["turn"] in (1, 2)
    page.reload()
    page.click("#redo")
    expect(page.locator("#summary")).to_contain_text("You win, 26 to 22")
    assert on_server(page) == finished


def test_neither_a_held_enter_nor_a_reload_skips_a_rounds_result(page):
    match = SAVED | {"rules": SAVED["rules"] | {"rounds": 3}, "seat": 1, "moves": SAVED["moves"][:-1]}
    visit(page, page.request.post("api/games/upload", data=as_upload(match)).json()["name"])
    page.click("#hand [data-card=R9]")
    page.click("#expedition-R")
    page.keyboard.down("Enter")  # The deck has the focus.
    page.wait_for_selector("#next-round")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert page.is_visible("#next-round")
    page.reload()
    expect(page.locator("#summary[open]")).to_contain_text("Round 1 is over")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-state=mine]")
    page.reload()
    page.wait_for_selector("[data-state=mine]")
    assert page.is_hidden("#summary")


def test_the_cards_under_a_pile_do_not_read_as_a_sum(page):
    visit(page, follow(page, "hand: Gx G5 G9 R7 R8 B3 Y10 W2\ndiscards: B4 Bx B7"))
    under = page.locator("#pile-B .buried > *")
    assert under.all_inner_texts() == ["", "4"] and under.first.locator(".coin").is_visible()


def test_a_first_visit_and_the_list_of_games(page):
    page.goto("")
    page.click("#how-to-play")
    expect(page.locator("#rules")).to_contain_text("(0 − 20) × 2 = −40")
    expect(page.locator("#rules")).to_contain_text("An expedition is your own column of cards in one colour")
    page.keyboard.press("Escape")
    Path("<b>bad.json").write_text("nonsense")
    page.set_input_files("#load", "<b>bad.json")
    expect(page.locator("#error")).to_contain_text("<b>bad.json, line 1: 'nonsense'")
    names = [load(page, turns) for turns in range(22)]
    page.click("#open-new")
    expect(page.locator("#recent > div")).to_have_count(20)
    assert len(set(page.locator("#recent > div").all_inner_texts())) == 20
    page.click("#older")
    expect(page.locator("#recent > div")).to_have_count(2)
    page.once("dialog", lambda question: question.accept())
    page.click(f"[data-game='{names[1]}'] .delete")
    expect(page.locator("#recent > div")).to_have_count(1)
    page.click(f"[data-game='{names[0]}'] button")
    page.wait_for_selector("[data-state=mine][data-turn='0']")


def test_a_game_in_play_is_saved_as_a_log_and_carried_on(page):
    visit(page, name := load(page, 10))
    before = page.inner_html("#board"), hand(page)
    page.click("#open-save")
    with page.expect_download() as download:
        page.click("#sheet .save-log")
    page.click("#close-sheet")
    page.click("#open-new")
    page.wait_for_selector("#new[open]")
    page.set_input_files("#load", download.value.path())
    page.wait_for_url(lambda url: name not in url)
    page.wait_for_selector("[data-mode=table][data-state=mine]")
    assert on_server(page)["level"] == "medium" and (page.inner_html("#board"), hand(page)) == before
    play_turn(page, mouse=True)
    page.wait_for_selector("[data-state=mine][data-turn='12']")
