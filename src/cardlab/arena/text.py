"""Duels and tournaments in words. Brackets hold 95% intervals."""

from collections.abc import Mapping
from typing import Any

from cardlab.arena.stats import payoffs
from cardlab.arena.stats.formatting import number, percent, points
from cardlab.core import catalogue

_BRACKETS = "Brackets are 95% intervals over pairs of games. In a win rate, a draw or stall counts as half a win."


def describe_duel(duel: Mapping[str, Any]) -> str:
    """A duel's measures, without a verdict."""
    parts = [f"wins {percent(duel['win_rate'])}", f"margin {points(duel['margin'])}"]
    if payoffs.has_winnings(duel):
        parts.append(f"winnings {points(duel['winnings'])}")
    parts += [f"{duel[name]:.1f} {title}" for name, title in catalogue.leading_statistics(duel).items()]
    return ", ".join(parts)


def describe_tournament(results: Mapping[str, Any]) -> str:
    lines = []
    for match in results["matches"]:
        lines += [
            f"{match['agent']} against {match['opponent']}: {describe_duel(match)}",
            "  {games:,} games: {wins:,} won, {losses:,} lost, {draws:,} drawn, {stalls:,} stalled"
            " ({stalled_rounds:,} rounds reached the turn limit)".format(**match),
            f"  {match['explanation']}",
        ]
    if "cross_table" in results:
        lines += ["", _cross_table(results), "", results.get("no_ratings") or _ratings(results)]
    return "\n".join([*lines, _BRACKETS])


def _cross_table(results: Mapping[str, Any]) -> str:
    from tabulate import tabulate

    def cell(mean: float | None) -> str:
        return "-" if mean is None else f"{mean:.1%}" if results["measure"] == "win_rate" else number(mean, 3)

    agents = enumerate(zip(results["agents"], results["cross_table"], strict=True), 1)
    rows = [[f"{place} {agent}", *map(cell, means)] for place, (agent, means) in agents]
    headers = ["", *map(str, range(1, len(rows) + 1))]
    table = tabulate(rows, headers, "plain", disable_numparse=True, colalign=["left", *["right"] * len(rows)])
    return f"{payoffs.TITLES[results['measure']].capitalize()} of row against column\n{table}"


def _ratings(results: Mapping[str, Any]) -> str:
    from tabulate import tabulate

    if results["measure"] == "win_rate":
        title = "Bradley-Terry ratings (Elo scale, mean 0)"
    else:
        title = f"Ratings by {results['measure']} (points a game, mean 0)"
    rows = [(row["agent"], points(row, 0)) for row in results["ratings"]]
    return f"{title}\n{tabulate(rows, (), 'plain', disable_numparse=True)}"
