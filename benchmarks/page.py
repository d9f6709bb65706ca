"""How long a move takes in the exported page, beside the same agent in Python.

python -m benchmarks.page [AGENT] [--slowdown 4]
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright
from tabulate import tabulate

import cardlab
from cardlab.agents.base import Agent
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.export.page import export_page

_GAMES = 20
_TIMED = """async (positions) => {
  const times = [];
  for (const position of positions) {
    const start = performance.now();
    await cardlab.act(position);
    times.push(performance.now() - start);
  }
  return times;
}"""


def positions_of(agent: Agent) -> list[dict[str, Any]]:
    """Every position of some games against itself."""
    game, positions = LostCities(), []
    states = game.new(spawn(0, Purpose.EVALUATION, _GAMES))
    while len(states := states[~states["done"]]):
        positions += map(game.write_position, states)
        game.step(states, agent.choose(game, states, spawn(0, Purpose.CHOICES, len(states))))
    return positions


def in_python(agent: Agent, position: dict[str, Any]) -> float:
    start = time.perf_counter()
    agent.act(position)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--slowdown", type=float, default=1, help="slow Chromium by this factor, as a phone would")
    arguments = parser.parse_args()
    agent = cardlab.load(arguments.agent)
    positions = positions_of(agent)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        size = export_page(agent, path := Path(folder, "table.html"))
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"]).new_page()
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": arguments.slowdown})
        page.goto(path.as_uri())
        times = {"the page": page.evaluate(_TIMED, positions)}
    times["Python"] = [in_python(agent, position) for position in positions]
    rows = [[name, *np.percentile(own, [50, 99, 100])] for name, own in times.items()]
    print(f"{size:,} bytes; milliseconds a move, over {len(positions):,} positions")
    print(tabulate(rows, ["", "median", "99th percentile", "longest"], floatfmt=".1f"))
    print(f"The page's median is {rows[0][1] / rows[1][1]:.1f} times Python's.")


if __name__ == "__main__":
    main()
