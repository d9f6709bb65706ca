"""Driving the real page."""

import contextlib
import time

from playwright.sync_api import Error

import cardlab
from cardlab.games.lostcities.positions import FIELDS
from tests.lostcities.web.calls import SAVED, as_upload

# What lies outside the window, under something else, or is a card's number that is cut off or tiny; and ids used twice.
FAULTS = """(selector) => {
  const parts = [...document.querySelectorAll(selector)];
  const faults = parts.length ? [] : ["nothing matches"];
  const { scrollWidth, scrollHeight } = document.documentElement;
  if (scrollWidth > innerWidth || scrollHeight > innerHeight) faults.push("the page scrolls");
  const ids = [...document.querySelectorAll("[id]")].map((node) => node.id);
  faults.push(...ids.filter((id, index) => ids.indexOf(id) !== index).map((id) => `two of #${id}`));
  for (const part of parts) {
    const box = part.getBoundingClientRect(), owner = part.closest(".card") ?? part;
    const [across, down] = [box.left + box.width / 2, box.top + box.height / 2];
    const points = [[across, box.top + 2], [across, box.bottom - 2], [box.left + 2, down], [box.right - 2, down]];
    const covered = points.some(([x, y]) => !owner.contains(document.elementFromPoint(x, y)));
    if (covered || parseFloat(getComputedStyle(part).fontSize) < 11) faults.push(part.outerHTML.slice(0, 70));
  }
  return faults;
}"""
# A phone has no buttons for the first and last turn, and no scores while a position is set up.
TABLE = (
    "header button, #hand button, #controls button:not(#first, #last), #prompt, #known .chip, "
    "#scores td:not([data-mode=setup] *), .tally, .count, .stack b"
)


def load(page, turns=None):
    """The stored game after so many turns, against the heuristic. Returns its name."""
    content = SAVED | {"level": "medium", "moves": SAVED["moves"][:turns]}
    return page.request.post("api/games/upload", data=as_upload(content) | {"mine": True}).json()["name"]


def follow(page, log):
    return page.request.post("api/logs", data={"log": log}).json()["name"]


def visit(page, address, state="mine"):
    page.goto("about:blank")
    page.goto(f"#{address}")
    page.wait_for_selector(f"[data-state={state}]")


def tap(page, *targets, then):
    for target in targets:
        page.click(target)
    page.wait_for_selector(f"[data-state={then}]")


def name_shown(page):
    return page.evaluate("location.hash").lstrip("#").partition("/")[0]


def on_server(page, name=None):
    return page.request.get(f"api/games/{name or name_shown(page)}").json()


def hand(page):
    return page.eval_on_selector_all("#hand button", "cards => cards.map(card => card.dataset.card)")


def click_move(page, card, to, draw):
    page.locator(f"#hand [data-card={card}]").first.click()
    page.click(f"#{'expedition' if to == 'expedition' else 'pile'}-{card[0]}.legal")
    page.click("#deck.legal" if draw == "deck" else f"#pile-{draw}.legal")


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
    if mouse:
        click_move(page, **move)
    else:
        for key in (view["hand"].index(move["card"]) + 1, "e" if move["to"] == "expedition" else "x", move["draw"][0]):
            page.keyboard.press(str(key))
    page.wait_for_selector(f"#lostcities:not([data-turn='{view['turn']}'])")
    return True


class Delayed:
    """Holds back the server's answers to the requests that match, until `release`."""

    def __init__(self, page, pattern):
        self.page, self.pattern, self.held = page, pattern, []
        page.route(pattern, self._hold)

    def _hold(self, route):
        self.held.append((route, route.fetch(timeout=60_000)))

    def wait(self, count=1):
        deadline = time.monotonic() + 60
        while len(self.held) < count:
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(10)
        return self

    def release(self):
        """Deliver them, and return once the page has had its chance to act on them."""
        for route, response in self.held:
            with contextlib.suppress(Error):  # The page may have stopped listening.
                route.fulfill(response=response)
        self.page.unroute(self.pattern)
        self.page.evaluate("fetch('/api/setup').then(() => new Promise(requestAnimationFrame))")
