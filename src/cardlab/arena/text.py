"""Results in words. Brackets hold 95% intervals."""

from collections.abc import Mapping
from typing import Any

from cardlab.arena.formatting import percent, points
from cardlab.core import catalogue


def describe_duel(duel: Mapping[str, Any]) -> str:
    figures = "".join(f", {duel[name]:.1f} {title}" for name, title in catalogue.leading_figures(duel).items())
    return f"wins {percent(duel['win_rate'])}, margin {points(duel['margin'])}{figures}"


def describe_tournament(results: Mapping[str, Any]) -> str:
    lines = []
    for match in results["matches"]:
        lines.append(f"{match['agent']} against {match['opponent']}: {describe_duel(match)}")
        lines.append(
            "  {games:,} games: {wins:,} won, {losses:,} lost, {draws:,} drawn, {stalls:,} stalled"
            " ({stalled_rounds:,} rounds reached the turn limit)".format(**match)
        )
    if "ratings" in results:
        from tabulate import tabulate

        numbers = [str(number) for number in range(1, len(results["agents"]) + 1)]
        rates = [
            [f"{n} {a}", *row] for n, a, row in zip(numbers, results["agents"], results["cross_table"], strict=True)
        ]
        ratings = [(row["agent"], points(row, 0)) for row in results["ratings"]]
        lines += ["", "Win rate of row against column", tabulate(rates, numbers, "plain", ".1%", missingval="-")]
        lines += [
            "",
            "Bradley-Terry ratings (Elo scale, mean 0)",
            tabulate(ratings, (), "plain", disable_numparse=True),
        ]
    return "\n".join([*lines, "Brackets are 95% intervals over pairs of games. A draw or stall counts as half a win."])
