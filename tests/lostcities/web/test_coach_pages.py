"""Following a game and the analysis board, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame
from tests.lostcities.web.pages import SAVED, Delayed, click_move, follow, hand, load, name_shown, on_server, visit

pytestmark = pytest.mark.slow

HAND = "Gx G5 G9 R7 R8 B3 Y10 W2"
WHOLE = write_log(SavedGame.parse(SAVED, "file"))
# Green 10 shuts out a wagered run of five cards.
BLUNDER = "hand: G4 G5 G6 G7 G8 G10 R2 B2\nmine: Gx Gx\nI play G10, draw Y2\nthey discard W2, draw\n"


def tap(page, *targets, then):
    for target in targets:
        page.click(target)
    page.wait_for_selector(f"[data-state={then}]")


def log_of(page):
    return page.request.get(f"api/games/{name_shown(page)}/log").text().splitlines()[2:]


def test_a_game_is_followed_by_taps_corrected_and_survives_a_reload(page):
    page.goto("")
    tap(page, "#follow", then="dealing")
    tap(page, *(f"#card-{card}" for card in HAND.split()), "#hand-done", then="mine")
    tap(page, "#other-starts", then="theirs")
    assert page.is_disabled("#card-G5") and page.is_enabled("#card-Gx")
    tap(page, "#card-B7", "#pile-B", "#deck", then="mine")
    tap(page, "#hand [data-card=R7]", "#expedition-R", then="mine")
    assert page.is_disabled("#card-B7") and page.is_disabled("#deck")
    tap(page, "#card-Y4", then="theirs")
    tap(page, "#card-Y5", "#theirs-Y", "#pile-B", then="mine")
    tap(page, "#hand [data-card=W2]", "#pile-W", "#card-G2", then="theirs")
    tap(page, "#card-Y3", "#deck", then="mine")  # It can only be discarded.

    tap(page, "#open-log", "#lines :text('I play R7')", then="mine][data-turn='1'")
    tap(page, "#hand [data-card=R7]", "#expedition-R", "#card-Y6", then="mine][data-turn='5'")
    page.reload()
    page.wait_for_selector("[data-state=mine]")
    turns = ["they discard B7, draw", "I play R7, draw Y6", "they play Y5, take B7", "I discard W2, draw G2"]
    assert log_of(page)[1:] == [*turns, "they discard Y3, draw"]
    assert page.inner_text("#deck .count") == "40" and page.locator("#card-Y4.unseen").count()
    assert page.locator("#scores .total td").all_inner_texts() == ["−13", "−15"]
    page.click("#hint")
    expect(page.locator("#advice li").first).to_contain_text("19 turns left")

    tap(page, "#open-log", "#lines :text('I play R7')", then="mine][data-turn='1'")
    for target in ("#hand [data-card=R7]", "#expedition-R", "#card-Y5"):  # But they play that card next.
        page.click(target)
    expect(page.locator("#sheet [role=alert]")).to_contain_text("line 6: they cannot hold Y5")
    page.fill("#log-text", page.input_value("#log-text").replace("they play Y5", "they play Y6"))
    page.click("#apply")
    expect(page.locator("#hand [data-card=Y5]")).to_be_visible()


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


def test_a_position_is_set_up_by_hand(page):
    page.goto("")
    tap(page, "#set-up", *(f"#card-{card}" for card in HAND.split()), then="mine")
    tap(page, "#place-theirs", "#card-Yx", "#card-Yx", "#place-discards", "#card-B7", "#card-B2", then="mine")
    assert page.is_disabled("#card-G5")
    page.reload()
    page.click("#analyse")
    expect(page.locator("#advice li")).to_have_count(3)
    view = on_server(page)
    assert (view["theirs"], view["discards"], view["deck"]) == (["Yx", "Yx"], ["B7", "B2"], 40)
    assert sorted(view["hand"]) == sorted(HAND.split())


def test_a_number_typed_in_set_up_loses_no_tap_and_an_impossible_one_is_explained(page):
    def type_in(field, number):
        page.click(f"#set-{field}", click_count=3)
        page.keyboard.type(number)

    page.goto("")
    tap(page, "#set-up", then="mine")
    type_in("lead", "-25")
    tap(page, *(f"#card-{card}" for card in HAND.split()), then="mine")
    assert len(hand(page)) == 8 and page.is_disabled("#analyse")
    assert "no earlier rounds" in page.inner_text("#prompt") and "earlier rounds" in page.inner_text("#numbers")
    type_in("round", "2")
    assert "Rounds must be at least 2" in page.inner_text("#prompt")
    type_in("rounds", "3")
    tap(page, "#place-opponent_known", "#card-Y6", then="mine")
    assert "Known cards were taken from a pile" in page.inner_text("#prompt") and page.is_disabled("#analyse")
    tap(page, "#place-theirs", "#card-Y2", then="mine")
    type_in("suits", "7")
    assert "Colours must be a whole number from 5 to 6" in page.inner_text("#prompt")
    type_in("suits", "6")
    tap(page, "#analyse", then="mine][data-mode=review")
    assert [on_server(page)[key] for key in ("suits", "rounds", "round", "lead")] == [6, 3, 2, -25]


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


def test_every_edit_of_a_followed_game_can_be_taken_back_and_remarks_stay(page):
    visit(page, follow(page, f"hand: {HAND}\nI play R7, draw Y4  # <b>bold</b>\n# tea\nthey discard B7, draw"))
    whole = log_of(page)
    tap(page, "#open-log", "#edit-text", then="mine")
    page.fill("#log-text", "")
    tap(page, "#apply", then="dealing")
    page.reload()
    tap(page, "#undo", then="mine][data-turn='2'")
    tap(page, "#undo", then="theirs")
    page.keyboard.press("Shift+U")
    page.wait_for_selector("[data-state=mine]")
    tap(page, "#open-log", "#lines :text('<b>bold</b>')", then="mine][data-turn='0'")
    page.keyboard.press("u")
    page.wait_for_selector("[data-state=mine][data-turn='2']")
    assert log_of(page) == whole

    tap(page, "#open-log", "#lines :text('I play R7')", then="mine][data-turn='0'")
    tap(page, "#hand [data-card=R8]", "#expedition-R", "#card-Y5", then="mine][data-turn='2'")
    corrected = ["I play R8, draw Y5  # <b>bold</b>", "# tea", "they discard B7, draw"]
    assert log_of(page)[1:] == corrected
    tap(page, "#undo", then="mine")
    tap(page, "#hand [data-card=W2]", "#pile-W", "#card-G2", then="theirs")
    tap(page, "#open-log", "#dropped summary", "#dropped button >> nth=0", then="mine][data-turn='2'")
    assert log_of(page)[1:] == corrected
