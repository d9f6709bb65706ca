"""Advice and reviews as the terminal shows them."""

from typing import Any

from tabulate import tabulate

from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.cards import SCORE
from cardlab.games.lostcities.notation import describe_move

_SHOWN_MISTAKES = 5
_TITLES = {
    "hand": "your hand",
    "mine": "your expeditions",
    "theirs": "their expeditions",
    "discards": "discards, top last",
    "opponent_known": "known in their hand",
}


def explain(advice: dict[str, Any], adviser: str) -> str:
    rows = [
        (
            describe_move(row["move"]),
            f"{row['margin']:+z.1f} ±{row['margin_error']:.1f}",
            f"{row['win_chance']:.1%} ±{100 * row['win_chance_error']:.1f}",
            row["verdict"],
        )
        for row in advice["moves"]
    ]
    table = tabulate(rows, ["move", "round margin", "winning chance", ""], "plain", colalign=["left", "right", "right"])
    lines = [*_position(advice["position"], advice["deck"]), "", table, ""]
    lines += [f"Best: {describe_move(advice['move'])}.", *_indented(advice["moves"][0]["facts"])]
    if idea := advice.get("idea"):
        lines += [f"Your idea: {describe_move(idea['move'])}. {_worth(idea)}"]
        lines += _indented(idea["facts"]) if idea["verdict"] != "best" else []
    return "\n".join([*lines, "± is one standard error. A close move is within the noise of the best one."])


def _position(position: dict[str, Any], deck: int) -> list[str]:
    """As it was understood, for the player to check against the table."""
    state = LostCities.read_position(position)[1][0]
    mine, theirs = SCORE[state["laid"]].sum(axis=1)
    match = f" Round {position['round']} of {position['rounds']}, {position['lead']:+d} from earlier rounds."
    rows = [(title, " ".join(position[field]) or "none") for field, title in _TITLES.items()]
    return [
        f"{position['suits']} colours, {deck} in the deck. You have {mine}, they have {theirs}."
        + (match if position["rounds"] > 1 else ""),
        *_indented(tabulate(rows, tablefmt="plain").splitlines()),
    ]


def _worth(idea: dict[str, Any]) -> str:
    if idea["verdict"] == "best":
        return "The coach would do the same."
    gap = (
        f"{-idea['margin_loss']:+z.1f} ±{idea['margin_loss_error']:.1f} points, {-idea['win_chance_loss']:+z.1%} to win"
    )
    return f"It is {'close to' if idea['verdict'] == 'close' else 'worse than'} the best: {gap}."


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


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
        loss = f"{row['margin_loss']:+z.1f} ±{row['margin_loss_error']:.1f}"
        lines += [
            f"  Turn {row['turn']}, holding {' '.join(row['position']['hand'])}, with {row['deck']} in the deck:",
            f"    You chose to {describe_move(row['move'])}. Better: {describe_move(row['better'])}.",
            f"    Worth {loss} points and {row['win_chance_loss']:+z.1%} to win.",
            *_indented(row["ranked"][0]["facts"], 3),
        ]
    return "\n".join([*lines, "Moves are evaluated only on what you could know. Close means within the noise."])
