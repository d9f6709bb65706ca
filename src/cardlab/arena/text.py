"""Results in words. Brackets hold 95% intervals."""

from collections.abc import Mapping
from typing import Any


def _estimate(estimate: Mapping[str, Any], form: str) -> str:
    mean = format(estimate["mean"], form)
    return mean if estimate["low"] is None else f"{mean} [{estimate['low']:{form}}, {estimate['high']:{form}}]"


def percent(estimate: Mapping[str, Any]) -> str:
    return _estimate(estimate, ".1%")


def points(estimate: Mapping[str, Any], digits: int = 1) -> str:
    return _estimate(estimate, f"+.{digits}f")


def describe_duel(duel: Mapping[str, Any]) -> str:
    wagers = f", {duel['wagers']:.1f} wagers a round" if "wagers" in duel else ""
    return f"wins {percent(duel['win_rate'])}, margin {points(duel['margin'])}{wagers}"


def describe_tournament(results: Mapping[str, Any]) -> str:
    lines = []
    for match in results["matches"]:
        lines.append(f"{match['agent']} against {match['opponent']}: {describe_duel(match)}")
        lines.append(
            "  {games:,} games: {wins:,} won, {losses:,} lost, {draws:,} drawn, {stalls:,} stalled"
            " ({stalled_rounds:,} rounds reached the turn limit)".format(**match)
        )
    if "ratings" in results:
        names = [f"{number} {name}" for number, name in enumerate(results["agents"], 1)]
        width = max(map(len, names))
        lines += ["", "Win rate of row against column", " " * width + "".join(f"{i + 1:>8}" for i in range(len(names)))]
        for name, row in zip(names, results["cross_table"], strict=True):
            lines.append(name.ljust(width) + "".join(f"{'-':>8}" if rate is None else f"{rate:8.1%}" for rate in row))
        lines += ["", "Bradley-Terry ratings (Elo scale, mean 0)"]
        lines += [f"{row['agent']:<{width}}  {points(row, 0)}" for row in results["ratings"]]
    return "\n".join([*lines, "Brackets are 95% intervals over pairs of games. A draw or stall counts as half a win."])
