"""Advice and reviews as the terminal shows them."""

from typing import Any

from tabulate import tabulate

from cardlab.games.lostcities.notation import describe_move

_SHOWN_MISTAKES = 5


def explain(advice: dict[str, Any], judge: str) -> str:
    rows = [
        (
            describe_move(row["move"]),
            f"{row['margin']:+.1f} ±{row['margin_error']:.1f}",
            f"{row['win_chance']:.1%} ±{100 * row['win_chance_error']:.1f}",
            row["verdict"],
        )
        for row in advice["moves"]
    ]
    table = tabulate(rows, ["move", "round margin", "winning chance", ""], "plain", colalign=["left", "right", "right"])
    return f"{table}\n± is one standard error. A close move is within the noise of the best one."


def describe_review(result: dict[str, Any]) -> str:
    lines = ["{} {} to {}.".format("You finished on" if result["finished"] else "The game stands at", *result["score"])]
    rows = [
        (
            row["turn"],
            row["win_chance"],
            "#" * round(20 * row["win_chance"]),
            describe_move(row["move"]),
            row["verdict"],
        )
        for row in result["moves"]
    ]
    lines += ["", tabulate(rows, ["turn", "", "winning chance after your move", "", ""], "plain", floatfmt=".0%")]
    lines += ["", "Costliest decisions:" if result["mistakes"] else "No decision was clearly worse than the coach's."]
    for row in result["mistakes"][:_SHOWN_MISTAKES]:
        loss = f"{row['margin_loss']:+.1f} ±{row['margin_loss_error']:.1f}"
        lines += [
            f"  Turn {row['turn']}, holding {' '.join(row['position']['hand'])}:",
            f"    You chose to {describe_move(row['move'])}. Better: {describe_move(row['better'])}.",
            f"    Worth {loss} points and {row['win_chance_loss']:+.1%} to win.",
        ]
    return "\n".join([*lines, "Moves are judged only on what you could know. Close means within the noise."])
