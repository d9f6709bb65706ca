"""The analysis board, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame
from tests.lostcities.web.pages import SAVED, Delayed, click_move, follow, hand, load, name_shown, on_server, tap, visit

pytestmark = pytest.mark.slow

HAND = "Gx G5 G9 R7 R8 B3 Y10 W2"
WHOLE = write_log(SavedGame.parse(SAVED, "file"))
# Green 10 shuts out a wagered run of five cards.
BLUNDER = "hand: G4 G5 G6 G7 G8 G10 R2 B2\nmine: Gx Gx\nI play G10, draw Y2\nthey discard W2, draw\n"


def enter_the_last_turn(page, log):
    visit(page, follow(page, log.removesuffix("they play R9, draw\n")), "theirs")
    page.click("#card-R9")
    page.keyboard.type("ed")


def test_a_followed_match_goes_on_with_the_next_hand(page):
    enter_the_last_turn(page, WHOLE.replace("rounds: 1", "rounds: 3"))
    tap(page, "#next-round", *(f"#card-{card}" for card in HAND.split()), "#hand-done", then="mine")
    page.reload()
    page.click("#open-score")
    page.click("#round-1")
    assert page.locator("#summary .total .number").all_inner_texts() == ["26", "22"]
    assert [on_server(page)[key] for key in ("round", "lead", "deck")] == [2, 4, 44]


def test_a_followed_game_ends_in_its_review_which_is_kept(page):
    enter_the_last_turn(page, WHOLE)
    expect(page.locator("#summary")).to_contain_text("You win, 26 to 22")
    page.keyboard.press("Escape")
    expect(page.locator("#overview")).to_contain_text("25 of 25 decisions evaluated")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    expect(page.locator("#chance circle")).to_have_count(25)
    assert not [url for url in asked if "/review/" in url.partition("#")[0]]

    page.set_viewport_size({"width": 360, "height": 640})
    for turn in range(1, 50, 2):  # Each dot opens its own move, though they overlap.
        box = page.locator(f"circle[data-turn='{turn}']").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert page.get_attribute("#lostcities", "data-turn") == str(turn - 1)


def test_a_review_that_is_left_stops_and_never_reaches_another(page):
    first, second = load(page), follow(page, BLUNDER)
    late = Delayed(page, f"**/{first}/review/*")
    visit(page, f"{first}/review")
    late.wait(2)
    assert page.get_attribute("#progress progress", "value") == "0"
    page.evaluate(f"location.hash = '{second}/review'")
    expect(page.locator("#overview")).to_contain_text("1 of 1 decisions")
    shown, asked = page.inner_html("#side"), []
    page.on("request", lambda request: asked.append(request.url))
    late.release()
    assert page.inner_html("#side") == shown and not [url for url in asked if first in url]


def test_stepping_trying_a_move_a_puzzle_and_playing_on(page):
    visit(page, f"{follow(page, BLUNDER)}/review")
    expect(page.locator("#decision")).to_contain_text("A mistake")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#deck .count") == "41" and "Y2" in hand(page)
    assert page.locator("#scores .total td").all_inner_texts() == ["−30", "0"]
    page.keyboard.press("Home")
    click_move(page, "G8", "expedition", "deck")
    expect(page.locator("#tried")).to_contain_text("Worse than the best")
    expect(page.locator("#tried")).to_contain_text("shuts out G4 G5 G6 G7 in your hand")

    page.click("#puzzles")
    assert not page.locator("#advice, .hinted, #mistakes").count()
    click_move(page, "G10", "expedition", "deck")
    expect(page.locator("#tried")).to_contain_text("Not yet")
    click_move(page, **page.request.get(f"api/games/{name_shown(page)}/review/1").json()["better"])
    expect(page.locator("#tried")).to_contain_text("Solved")
    tap(page, "#leave-puzzles", "#play-on", "#play-on-start", then="mine][data-mode=table")
    assert on_server(page)["mine"] == ["Gx", "Gx"] and "G10" in hand(page) and page.is_disabled("#undo")


def test_analyse_and_play_on_keep_the_opponent_to_move(page):
    visit(page, f"{follow(page, BLUNDER)}/review/1", "theirs")
    page.click("#edit")
    expect(page.locator("#mover")).to_have_text("Their turn")
    tap(page, "#analyse", then="theirs][data-mode=review")
    tap(page, "#play-on", "#play-on-start", then="mine][data-mode=table][data-turn='1'")
    assert not on_server(page)["recent"][0]["mine"]

    visit(page, follow(page, f"hand: {HAND}"))
    tap(page, "#other-starts", then="theirs")
    tap(page, "#play-on", "#play-on-start", then="mine][data-mode=table][data-turn='1'")
