"""A run's metrics in a few figures, or a few lines."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardlab.arena.text import describe_duel, points
from cardlab.core import catalogue

_STRENGTH = {
    "regret": "regret {:.5f}",
    "greedy_winnings": "wins {:+.3f} a game",
    "win_rate_vs_opponent": "wins {:.0%} against its opponent",
    "win_rate_vs_heuristic": "wins {:.0%} against heuristic",
}


def headline(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """What `dvc metrics` and `dvc exp show` list."""
    if "vs_heuristic" not in metrics:
        return {
            key: metrics[key] for key in ("exact_value", "optimal_value", "regret", "winnings_100") if key in metrics
        }
    duel = metrics["vs_heuristic"]
    return {
        "win_rate": duel["win_rate"],
        "margin": duel["margin"],
        **{name: duel[name] for name in catalogue.leading_figures(duel)},
        "win_rate_vs_random": metrics["vs_random"]["win_rate"]["mean"],
    }


def strength(rows: Sequence[Mapping[str, float]]) -> str:
    """The latest measurement on a learning curve, in a few words."""
    for row in reversed(rows):
        for name, words in _STRENGTH.items():
            if name in row:
                return words.format(row[name])
    return ""


def describe(name: str, metrics: Mapping[str, Any]) -> str:
    lines = [name]
    if "exact_value" in metrics:
        lines.append(
            "  exact value {exact_value:+.6f} a hand; optimal {optimal_value:+.6f}; regret {regret:.6f}".format(
                **metrics
            )
        )
    if "winnings" in metrics:
        lines.append(
            f"  winnings: {metrics['winnings_100']:+g} in 100 games; "
            f"{points(metrics['winnings'], 3)} a game in {metrics['games']:,}"
        )
    duels = {
        key.removeprefix("vs_"): duel for key, duel in metrics.items() if key.startswith("vs_") and key != "vs_itself"
    }
    if "win_rate" in metrics:
        duels = {"heuristic": metrics}
    lines += [f"  against {opponent}: {describe_duel(duel)}" for opponent, duel in duels.items()]
    return "\n".join(lines)
