"""Following a game, pasting its log and setting up a position, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.lostcities.web.pages import follow, hand, name_shown, on_server, tap, visit

pytestmark = pytest.mark.slow

HAND = "Gx G5 G9 R7 R8 B3 Y10 W2"
TYPED = "colours: 5\nHand Gx G5 G9 R7 R8 B3 Y10 W2\nI play R7 on my expedition, draw Y4\n"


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


def test_a_position_is_set_up_by_hand(page):
    page.goto("")
    tap(page, "#set-up", *(f"#card-{card}" for card in HAND.split()), then="mine")
    tap(page, "#place-theirs", "#card-Yx", "#card-Yx-2", "#place-discards", "#card-B7", "#card-B2", then="mine")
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


def test_a_log_is_pasted_into_games_or_under_the_rules_of_a_new_game(page):
    page.goto("")
    page.fill("#pasted", TYPED.replace("R7 on", "R9 on"))
    page.click("#open-pasted")
    expect(page.locator("#paste-problem")).to_contain_text("line 3: R9 is not in your hand")
    page.fill("#pasted", page.input_value("#pasted").replace("R9", "R7"))
    tap(page, "#open-pasted", then="theirs")
    assert on_server(page)["mine"] == ["R7"]

    tap(page, "#open-new", "#follow", "#paste-log", then="dealing")
    page.fill("#log-text", page.input_value("#log-text") + TYPED)
    tap(page, "#apply", then="theirs")
    assert on_server(page)["mine"] == ["R7"]


def test_a_half_entered_hand_outlasts_a_reload_and_each_wager_can_be_untapped(page):
    page.goto("")
    tap(page, "#follow", "#card-Gx", "#card-Gx-2", "#card-R7", then="dealing")
    page.reload()
    page.wait_for_selector("[data-state=dealing]")
    assert hand(page) == ["Gx", "Gx", "R7"]
    page.click("#card-Gx")
    assert hand(page) == ["Gx", "R7"]
    page.click("#card-Gx")
    assert hand(page) == ["R7"]


def test_set_up_says_why_it_cannot_analyse_and_leaves_the_followed_game_in_its_place(page):
    name = follow(page, f"hand: {HAND}\nI play R7, draw Y4")
    visit(page, name, "theirs")
    *seven, last = (f"#card-{card}" for card in HAND.split())
    tap(page, "#open-new", "#set-up", *seven, then="mine")
    assert page.is_disabled("#analyse") and "needs 8 cards in Hand, which has 7" in page.inner_text("#prompt")
    tap(page, last, "#mover", "#analyse", then="theirs][data-mode=review")
    tap(page, "#edit", "#place-theirs", "#card-Y2", "#analyse", then="theirs][data-mode=review")
    assert [row["name"] for row in page.request.get("api/setup").json()["recent"]] == [name]
    visit(page, "", "theirs")
    assert name_shown(page) == name
