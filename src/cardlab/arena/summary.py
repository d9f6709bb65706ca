"""A run's metrics in a few numbers, or a few lines."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardlab.arena.stats import payoffs
from cardlab.arena.stats.formatting import number, points
from cardlab.arena.text import describe_duel
from cardlab.core import catalogue
from cardlab.games.base import Game


def headline(game: Game, metrics: Mapping[str, Any]) -> dict[str, Any]:
    """What `dvc metrics` and `dvc exp show` list. Exploitability comes first, then the game's payoff."""
    if game.seats == 1:
        return {
            key: metrics[key] for key in ("exact_value", "optimal_value", "regret", "winnings_100") if key in metrics
        }
    duel, against_random = metrics["vs_heuristic"], metrics["vs_random"]
    return {
        **{key: metrics[key] for key in ("exploitability",) if key in metrics},
        **{name: duel[name] for name in (*payoffs.deciding(game, [duel]), "margin")},
        **{name: duel[name] for name in catalogue.leading_statistics(duel)},
        **{f"{name}_vs_random": against_random[name]["mean"] for name in payoffs.deciding(game, [against_random])},
    }


def strength(rows: Sequence[Mapping[str, float]], game: Game | None = None) -> str:
    """The latest measurement on a learning curve, in a few words: of the game's payoff, or of both if it is unknown."""
    for row in reversed(rows):
        if "regret" in row:
            return f"regret {row['regret']:z.5f}"
        if "exploitability" in row:
            return f"exploitability {row['exploitability']:.4f}"
        if "greedy_winnings" in row:
            return f"wins {number(row['greedy_winnings'], 3)} a game"
        for key, opponent in (("opponent", "its opponent"), ("heuristic", "heuristic")):
            if f"win_rate_vs_{key}" in row:
                winnings, margin = row.get(f"winnings_vs_{key}"), row[f"margin_vs_{key}"]
                result = f"{row[f'win_rate_vs_{key}']:.0%}" if winnings is None else f"{number(winnings, 2)} a game"
                both = {"result": f"wins {result}", "margin": f"margin {number(margin, 2)}"}
                payoff = payoffs.declared(game) if game else None
                return f"{both[payoff] if payoff else ', '.join(both.values())} against {opponent}"
    return ""


def describe(name: str, metrics: Mapping[str, Any]) -> str:
    lines = [name]
    if "exact_value" in metrics:
        lines.append(
            "  exact value {exact_value:+.6f} a hand; optimal {optimal_value:+.6f}; regret {regret:z.6f}".format(
                **metrics
            )
        )
    if "exploitability" in metrics:
        lines.append(
            f"  exploitability {metrics['exploitability']:.6f} a game, which a best response wins; "
            f"played greedily {metrics['greedy_exploitability']:.6f}"
        )
    if "winnings_100" in metrics:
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
