"""The analysis board, in headless Chromium."""

import os
import re

import pytest
from playwright.sync_api import expect

from cardlab.lostcities.coach.ladder import champion, rung_agent
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame
from tests.lostcities.test_progress import played
from tests.lostcities.web.calls import as_upload
from tests.lostcities.web.pages import SAVED, Delayed, click_move, follow, hand, load, name_shown, on_server, tap, visit
from tests.lostcities.web.test_screens import FAULTS

pytestmark = pytest.mark.slow

HAND = "Gx G5 G9 R7 R8 B3 Y10 W2"
WHOLE = write_log(SavedGame.parse(SAVED, "file"))
# Green 10 shuts out a wagered run of five cards.
BLUNDER = "hand: G4 G5 G6 G7 G8 G10 R2 B2\nmine: Gx Gx\nI play G10, draw Y2\nthey discard W2, draw\n"
SIZES = [(1280, 800), (390, 844), (360, 640)]


def screenshot(page, title):
    if folder := os.environ.get("CARDLAB_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{page.viewport_size['width']}-{title}.png")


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
    page.wait_for_selector("#luck")
    assert not [url for url in asked if "/review/" in url.partition("#")[0]]

    page.set_viewport_size({"width": 360, "height": 640})
    page.keyboard.press("Home")
    for turn in range(1, 50, 2):  # Each dot opens its own move, though they overlap.
        box = page.locator(f"circle[data-turn='{turn}']").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert page.get_attribute("#lostcities", "data-turn") == str(turn - 1)


@pytest.mark.parametrize(
    ("address", "answer", "target", "drawn", "effect"),
    [
        ("/review/2", "**/luck*", "#chance circle", "#luck", "[data-mode=review][data-turn='0']"),
        ("/review", "**/luck*", "#mistake-1", "#luck", "#side > #chances:first-child"),
        ("/review", "**/review/1*", "#next", "#mistake-1", "[data-mode=review][data-turn='1']"),
        ("/review/2", "**/advice", "#hand-0", "#advice", "#hand-0.picked"),
        ("", "**/advice", "#hand-0", "#advice", "#hand-0.picked"),
    ],
)
def test_an_answer_that_comes_in_the_middle_of_a_click_does_not_undo_it(page, address, answer, target, drawn, effect):
    late = Delayed(page, answer)
    visit(page, follow(page, BLUNDER) + address)
    if not address:
        page.click("#hint")
    late.wait()
    page.hover(target)  # No other answer that is on its way moves the target.
    page.mouse.down()
    late.release()
    page.wait_for_selector(drawn)
    assert not page.locator(effect).count()
    page.mouse.up()
    assert page.locator(effect).count()


def test_a_review_that_is_left_stops_and_never_reaches_another(page):
    first, second = load(page), follow(page, BLUNDER)
    late = Delayed(page, f"**/{first}/review/*")
    visit(page, f"{first}/review")
    late.wait(2)
    assert page.get_attribute("#overview progress", "value") == "0"
    page.evaluate(f"location.hash = '{second}/review'")
    expect(page.locator("#overview")).to_contain_text("1 of 1 decisions")
    page.wait_for_selector("#luck")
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
    expect(page.locator("#tried")).to_contain_text("shuts out 4 5 6 7 in your hand")
    expect(page.locator("#tried .facts").get_by_label("green 4")).to_be_visible()

    page.click("#puzzles")
    page.wait_for_selector("#reveal")
    assert not page.locator("#advice, .hinted, #mistakes").count()
    click_move(page, "G10", "expedition", "deck")
    expect(page.locator("#tried")).to_contain_text("Not yet")
    click_move(page, **page.request.get(f"api/games/{name_shown(page)}/review/1").json()["better"])
    expect(page.locator("#tried")).to_contain_text("Solved")
    tap(page, "#leave-puzzles", "#play-on", "#play-on-start", then="mine][data-mode=table")
    assert on_server(page)["mine"] == ["Gx", "Gx"] and "G10" in hand(page) and page.is_disabled("#undo")


def test_a_puzzle_survives_a_reload_and_play_goes_on_from_the_move_tried_at_the_same_level(page):
    visit(page, follow(page, "level: steady\n" + BLUNDER) + "/review")
    page.click("#puzzles")
    page.wait_for_selector("#reveal")
    click_move(page, "G8", "expedition", "deck")
    page.reload()
    expect(page.locator("#tried")).to_contain_text("Not yet")
    assert "Puzzle 1 of 1" in page.inner_text("#opponent") and not page.locator("#advice, .hinted").count()
    page.click("#reveal")
    page.reload()
    expect(page.locator("#decision")).to_contain_text("A mistake")
    tap(page, "#play-on", "#play-on-start", then="mine][data-mode=table")
    assert [on_server(page)[key] for key in ("mine", "level")] == [["Gx", "Gx", "G8"], "steady"]


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_a_review_opens_with_its_result_and_a_button_leads_through_the_mistakes(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, follow(page, BLUNDER + "I play Y2, draw Y3") + "/review")
    expect(page.locator("#points-lost")).to_have_text(re.compile(r"^You gave up about \d\d+ points$"))
    expect(page.locator("#luck")).to_contain_text("The luck of your own cards")
    screenshot(page, "result")
    assert not page.evaluate(FAULTS, "#points-lost, #luck, #mistake-1, #next-mistake, #leave-review")
    page.click("#next-mistake")
    assert page.get_attribute("#lostcities", "data-turn") == "0"
    screenshot(page, "mistake")
    assert not page.evaluate(FAULTS, "#decision .mistake")
    page.keyboard.press("End")
    page.click("#next-mistake")
    assert page.get_attribute("#lostcities", "data-turn") == "0"


def test_the_coach_uses_no_notation(page):
    visit(page, follow(page, "hand: Yx Yx Y4 Y5 Y9 B3 R2 W2"))
    page.click("#hint")
    expect(page.locator("#advice small").first).to_have_text(re.compile(r"The best: \d+% to win. You end the round"))
    assert not re.search(r"±|\b[YWBGR](x|\d)", page.inner_text("#advice"))


@pytest.mark.parametrize(
    ("address", "button", "request_made", "answer"),
    [
        ("/review", None, "**/review/1*", "#mistake-1"),
        ("/review", None, "**/luck*", "#luck"),
        ("/review/2", None, "**/advice", "#advice"),
        ("", "#hint", "**/advice", "#advice"),
    ],
)
def test_the_coach_goes_on_by_itself_after_a_lost_connection(page, address, button, request_made, answer):
    page.route(request_made, lambda route: route.abort(), times=2)
    visit(page, follow(page, BLUNDER) + address)
    if button:
        page.click(button)
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    page.wait_for_selector(answer)
    expect(page.locator("#error")).to_be_hidden()


def test_a_refusal_ends_the_thinking(page):
    page.route("**/api/**/review/*", lambda route: route.fulfill(status=409, json={"error": "the game has moved on"}))
    visit(page, f"{follow(page, BLUNDER)}/review")
    expect(page.locator("#decision")).to_contain_text("The coach cannot answer: the game has moved on")
    assert not page.locator("#thinking").count()


def test_progress_fills_in_and_leads_to_puzzles_from_the_players_own_games(page):
    page.goto("#progress")
    expect(page.locator("#progress")).to_contain_text("Finish a game")
    own = [load(page), follow(page, write_log(played([rung_agent(champion(), "casual")] * 2, 1)[0]))]
    friends = page.request.post("api/games/upload", data=as_upload(SAVED | {"level": "easy"})).json()["name"]
    visit(page, load(page, 2))
    page.click("#open-progress")
    expect(page.locator("#progress-work")).to_contain_text("2 games left to review")
    expect(page.locator("#trend circle")).to_have_count(2)
    expect(page.locator("#progress-work")).to_be_empty()
    assert page.locator("[data-level=medium] td").all_inner_texts()[2:] == ["1", "0", "0"]
    assert page.locator("[data-level=easy] td").all_inner_texts()[2:] == ["", "", ""]
    assert "a friend's game" in page.inner_text(f"#progress [data-game='{friends}']")
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        page.wait_for_selector("#trend")
        screenshot(page, "progress")
        assert not page.evaluate(FAULTS, "#figure .headline, #close-progress")
        assert page.evaluate("progress.scrollWidth <= progress.clientWidth")

    kind = next(kind for kind in page.request.get("api/progress").json()["kinds"] if len(kind["puzzles"]) > 1)
    page.click(f"#puzzles-{kind['kind']}")
    page.click("#next-puzzle")
    page.wait_for_selector("#opponent :text('Puzzle 2 of')")
    page.reload()
    expect(page.locator("#opponent")).to_contain_text(f"Puzzle 2 of {len(kind['puzzles'])}")
    assert name_shown(page) == kind["puzzles"][1]["game"] and name_shown(page) in own
    assert page.get_attribute("#lostcities", "data-turn") == str(kind["puzzles"][1]["turn"] - 1)
    page.click("#leave-puzzles")
    page.click(f"#whose-{own[1]}")
    expect(page.locator("#figure")).to_contain_text("in your last game.")
    tap(page, "#close-progress", then="mine][data-mode=table][data-turn='2'")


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
