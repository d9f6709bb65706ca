"""What the page says about one run. A game adds to that through its `section` offer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cardlab.arena.text import percent, points
from cardlab.core import catalogue
from cardlab.report.plots import Panel, curves
from cardlab.runs import Run

_PLAY = (
    Panel("Regret per hand (exact)", {"regret": ""}, "log"),
    Panel("Winnings per game, exploring", {"winnings": ""}),
    Panel("Winnings per game, playing its best", {"greedy_winnings": ""}),
    Panel("Exploration rate ε", {"epsilon": ""}),
    Panel("Win rate against", {f"win_rate_vs_{name}": name for name in ("heuristic", "random", "opponent")}, "percent"),
    Panel("Margin against heuristic", {"margin_vs_heuristic": ""}),
)
_STALLS = Panel("Games that stall", {"stalls": ""}, "percent")
_DIAGNOSTICS = (
    Panel("Policy loss", {"policy_loss": ""}),
    Panel("Value loss", {"value_loss": ""}),
    Panel("Entropy", {"entropy": ""}),
    Panel("KL per update", {"kl": ""}),
    Panel("Clip fraction", {"clip_fraction": ""}, "percent"),
    Panel("Explained variance", {"explained_variance": ""}),
)


class Section(NamedTuple):
    """A game's own part. `results` stands before the curves and `appendix` after; `templating.fill` makes both."""

    conclusion: str
    panels: Sequence[Panel] = ()
    results: str = ""
    appendix: str = ""


def build(run: Run) -> dict[str, Any]:
    game = run.agent.trained_on
    own = (game.offer("section") or _plain)(run)
    unit = "hands" if "games" in run.config["agent"] else "turns"
    duels = {key.removeprefix("vs_"): duel for key, duel in run.metrics.items() if key.startswith("vs_")}
    return {
        **own._asdict(),
        "title": catalogue.entry(game.name).title,
        "name": run.folder.resolve().name,
        "config": run.config,
        "metrics": run.metrics,
        "budget": f"{run.curves[-1]['step']:,} {unit}" if run.curves else "no training",
        "curves": _pictures(run, [*_PLAY, *own.panels, *[_STALLS] * (game.seats == 2)], unit),
        "diagnostics": _pictures(run, _DIAGNOSTICS, unit),
        "duels": duels,
        "figures": catalogue.leading_figures(duels.get("heuristic", {})),
    }


def _pictures(run: Run, panels: Sequence[Panel], unit: str) -> list[str]:
    """For a wide page and for a phone."""
    return [picture for narrow in (False, True) if (picture := curves(run.curves, panels, unit, narrow))]


def _plain(run: Run) -> Section:
    if run.agent.trained_on.seats == 1:
        return Section(f"The agent wins {points(run.metrics['winnings'], 3)} a game.")
    return Section(verdict(run.metrics["vs_heuristic"]))


def verdict(duel: dict[str, Any]) -> str:
    rate = duel["win_rate"]
    verb = "beats" if rate["low"] > 0.5 else "loses to" if rate["high"] < 0.5 else "cannot be told apart from"
    text = f"The agent {verb} the heuristic player: it wins {percent(rate)} of {duel['games']:,} games"
    return f"{text}, with a margin of {points(duel['margin'])} points."
