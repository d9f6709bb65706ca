"""Advice and reviews as the terminal shows them."""

import re
from typing import Any

from tabulate import tabulate

from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.cards import COLOURS, SCORE
from cardlab.games.lostcities.notation import LETTERS, describe_move

_SHOWN_MISTAKES = 5
_CARD = rf"\b[{LETTERS}](?:x|\d+)\b"
_TITLES = {
    "hand": "your hand",
    "mine": "your expeditions",
    "theirs": "their expeditions",
    "discards": "discards, top last",
    "opponent_known": "known in their hand",
}


def spelled(text: str) -> str:
    """Cards in words: `Yx Y4 G9` becomes `yellow wager, yellow 4, green 9`."""

    def in_words(cards: re.Match[str]) -> str:
        return ", ".join(
            f"{COLOURS[LETTERS.index(card[0])]} {card[1:].replace('x', 'wager')}" for card in cards[0].split()
        )

    return re.sub(rf"{_CARD}(?: {_CARD})*", in_words, text)


def explain(advice: dict[str, Any], adviser: str) -> str:
    rows = [
        (
            spelled(describe_move(row["move"])),
            f"{row['margin']:+z.1f} ±{row['margin_error']:.1f}",
            f"{row['win_chance']:.1%} ±{100 * row['win_chance_error']:.1f}",
            row["verdict"],
        )
        for row in advice["moves"]
    ]
    table = tabulate(rows, ["move", "your lead", "winning chance", ""], "plain", colalign=["left", "right", "right"])
    lines = [*_position(advice["position"], advice["deck"]), "", table, ""]
    lines += [f"Best: {describe_move(advice['move'])}.", *_indented(advice["moves"][0]["facts"])]
    if idea := advice.get("idea"):
        lines += [f"Your idea: {describe_move(idea['move'])}. {_worth(idea)}"]
        lines += _indented(idea["facts"]) if idea["verdict"] != "best" else []
    lines += [
        "Your lead is the one to expect at the end of this round, and ± is one standard error.",
        "A close move is within the noise of the best one.",
    ]
    return spelled("\n".join(lines))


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
    lines = [line for row in result["rounds"] for line in _round(row)]
    lines += [
        "{} {} to {}.".format("You finished on" if result["finished"] else "The game stands at", *result["score"])
    ]
    rows = [
        (
            row["turn"],
            row["win_chance"],
            "#" * round(20 * row["win_chance"]),
            spelled(describe_move(row["move"])),
            row["verdict"],
        )
        for row in result["moves"]
    ]
    lines += ["", tabulate(rows, ["turn", "", "winning chance after your move", "", ""], "plain", floatfmt=".0%")]
    lines += ["", "Costliest decisions:" if result["mistakes"] else "No decision was clearly worse than the coach's."]
    for row in result["mistakes"][:_SHOWN_MISTAKES]:
        lines += [
            f"  Turn {row['turn']}, holding {' '.join(row['position']['hand'])}, with {row['deck']} in the deck:",
            f"    You chose to {describe_move(row['move'])}. Better: {describe_move(row['better'])}.",
            f"    That gave up {row['points_lost']:z.1f} points and {row['win_chance_lost']:z.1%} of winning chance.",
            *_indented(row["ranked"][0]["facts"], 3),
        ]
    lines += ["Moves are evaluated only on what you could know. Close means within the noise."]
    return spelled("\n".join(lines))


def _round(row: dict[str, Any]) -> list[str]:
    part = "" if row["played"] == 1 else f", of which {row['played']:.0%} was played"
    yours, theirs = row["luck"]["yours"], row["luck"]["theirs"]
    if theirs is None:
        luck = f"The luck of your own cards {_gave(yours)}. Theirs are not known."
    else:
        luck = f"The luck of the cards {_gave(yours + theirs)}: {yours:+z.0f} from yours, {theirs:+z.0f} from theirs."
    return [f"Round {row['round']}{part}: your decisions gave up {row['points_lost']:z.1f} points.", f"  {luck}"]


def _gave(points: float) -> str:
    return f"{'gave' if points >= 0 else 'cost'} you {abs(points):.1f} points"
