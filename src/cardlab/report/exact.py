"""The words and tables for a betting game that is solved, so that every strategy has an exact value."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from cardlab.report.background import Background
from cardlab.report.templating import fill

_ROUNDING = 1e-12
_MOST_LISTED = 10  # cells, before the rest are folded away


def conclusion(metrics: Mapping[str, Any], about: Background, standard: str, costliest: str | None) -> str:
    """`standard` is the usual name of the game's `heuristic`, and `costliest` is the chart's worst cell, if any."""
    episode, regret, other = about.episode, metrics["regret"], metrics["baselines"]["heuristic"]["regret"]
    text = f"The agent {_gain(metrics['exact_value'])} bets a {episode} on average"
    if regret < _ROUNDING:
        text += ", which is perfect play. Its regret, the gap to perfect play, is 0."
    else:
        text += f", where perfect play {_gain(metrics['optimal_value'])}. That gap is its regret: {regret:.6f} bets a "
        text += f"{episode}, or one bet in {1 / regret:,.0f} {episode}s." if regret < 0.5 else f"{episode}."
    versus = "as well as" if abs(other - regret) < _ROUNDING else "better than" if other > regret else "worse than"
    text += f" It plays {versus} {standard}, {about.player('heuristic')}, whose regret is {other:z.6f}."
    if costliest:
        text += " Its costliest mistake is with " + costliest.replace(" against ", " against the dealer's ") + "."
    return text


def _gain(value: float) -> str:
    return f"{'wins' if value > 0 else 'loses'} {abs(value):.6f}"


def values(metrics: Mapping[str, Any], about: Background, standard: str) -> Markup:
    """The table of the agent beside the game's fixed strategies, from the best to the worst."""
    names = {"heuristic": f"{standard} (heuristic)", "optimal": "perfect play (optimal)", "random": "random moves"}
    fixed = sorted(metrics["baselines"].items(), key=lambda baseline: baseline[1]["regret"])
    rows = {"the agent": metrics} | {names.get(name, name): own for name, own in fixed}
    return fill(__package__, "exact.html", rows=rows, episode=about.episode, games=metrics["games"])


def costs(cells: Sequence[tuple[str, str, float]], episode: str) -> Markup:
    """The list of mistakes. Each is a cell's name, the better move and the cost; the costliest comes first."""
    return fill(__package__, "costs.html", first=cells[:_MOST_LISTED], rest=cells[_MOST_LISTED:], episode=episode)
