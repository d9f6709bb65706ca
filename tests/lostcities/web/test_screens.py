"""Every mode of the table at five sizes of screen, in a crowded position."""

import os

import pytest

from tests.lostcities.web.pages import FAULTS, TABLE, follow, load, on_server, visit

SIZES = [(360, 640), (390, 844), (844, 390), (1280, 800), (1366, 650)]
CROWDED = """suits: 6
rounds: 3
round: 2
lead: -104
hand: Yx Y9 W7 B10 G4 R5 R10 P10
mine: Y2 Y3 Y4 Y5 Y6 Y7 Y8 Bx B2 G2 G3
theirs: Wx Wx Wx W2 W3 W4 W5 W6 W8 W9 W10 Rx R2 R3
discards: Px P2 P3 P4 P5 P6 P7 B5 B3 G10
opponent_known: R9 G9 B9
I play R10, draw G5
they play R4, take G
"""


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), SIZES)
def test_the_hand_the_controls_and_every_number_are_in_view(page, width, height):
    faults = []

    def check(title, selector, tapped=None):
        """On a phone, what is `tapped` is also high enough for a finger."""
        if tapped:
            selector += f", {tapped}"
            heights = [part.bounding_box()["height"] for part in page.locator(tapped).all()]
            if width < 1000 and min(heights) < 44:
                faults.append((title, heights))
        if folder := os.environ.get("CARDLAB_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{width}-{title}.png")
        faults.extend((title, fault) for fault in page.evaluate(FAULTS, f":is({selector}):not([hidden] *)"))

    page.set_viewport_size({"width": width, "height": height})
    followed = follow(page, CROWDED)
    visit(
        page,
        page.request.post(f"api/games/{followed}/play-on", data={"at": on_server(page, followed)["at"]}).json()["name"],
    )
    check("table", TABLE, "#controls button")
    page.click("#hint")
    page.wait_for_selector("#advice")
    check("hint", f"{TABLE}, #advice li:first-child small")
    page.route("**/move", lambda route: route.abort(), times=1)
    page.keyboard.type("1xd")
    page.wait_for_selector("#error")
    check("error", f"{TABLE}, #error-text", "#error-close")
    page.click("#error-close")
    page.click("#open-rules")
    check("rules", "#rules-title", "#rules .primary")
    page.keyboard.press("Escape")
    page.click("#open-save")
    check("save", "#sheet h2", "#sheet .buttons > *")
    page.keyboard.press("Escape")
    page.click("#open-new")
    page.wait_for_selector("#new[open]")
    check("games", "#new-title", "#start, #how-to-play")

    visit(page, followed)
    page.click("#hand-0")
    check("follow", f"{TABLE}, #picker button")
    page.click("#analyse")
    for answer in ("#advice", "#mistakes li", "#luck"):
        page.wait_for_selector(answer)
    check("review", f"{TABLE}, #points-lost, #mistakes li:first-child")
    page.click("#mistakes li:first-child button")
    check("decision", f"{TABLE}, #chance, #decision > p:first-child")
    page.click("#edit")
    page.wait_for_selector("[data-mode=setup]")
    check("setup", f"{TABLE}, #picker button, #numbers input")

    visit(page, load(page), "done")
    page.click("#open-save")
    page.keyboard.press("Escape")
    page.click("#open-summary")
    check("summary", "#summary h2", "#summary .buttons > *")
    assert not faults
