"""Cards and moves as text: `G5`, `Rx`, and {"card": ..., "to": ..., "draw": ...}."""

import re
from typing import Any

from cardlab.core.errors import CardlabError, shown
from cardlab.games.lostcities.cards import (
    COLOURS,
    DECK,
    DISCARD,
    EXPEDITION,
    TOP,
    WAGER,
    holds,
    make_move,
    split_move,
    values_in,
)
from cardlab.games.lostcities.engine import playable

LETTERS = "".join(colour[0].upper() for colour in COLOURS)
PLACES = ("expedition", "discard")
Card = tuple[int, int]  # colour, value

_CARD = re.compile(f"([{LETTERS}])(x|[2-9]|10)")


def card_name(colour: int, value: int) -> str:
    return f"{LETTERS[colour]}{'x' if value == WAGER else value}"


def card_names(sets: Any) -> list[str]:
    """The cards in a row of sets, one set for each colour."""
    return [card_name(colour, value) for colour, cards in enumerate(sets) for value in values_in(cards)]


def read_card(text: object, field: str) -> Card:
    match = _CARD.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise CardlabError(
            f"{field}: {shown(text)} is not a card; write a colour letter ({' '.join(LETTERS)}), then 2 to 10 or x"
        )
    return LETTERS.index(match[1]), WAGER if match[2] == "x" else int(match[2])


def write_move(move: int) -> dict[str, str]:
    colour, value, place, source = split_move(int(move))
    draw = "deck" if source == DECK else LETTERS[source - 1]
    return {"card": card_name(colour, value), "to": PLACES[place], "draw": draw}


def describe_move(move: dict[str, str]) -> str:
    """A move of the protocol in words."""
    verb = "play" if move["to"] == PLACES[EXPEDITION] else "discard"
    source = "deck" if move["draw"] == "deck" else f"{COLOURS[LETTERS.index(move['draw'])]} pile"
    return f"{verb} {move['card']}, draw from the {source}"


def read_move(game: Any, move: Any) -> int:
    """A move of the protocol, or an error that says why the mover may not make it."""
    if not isinstance(move, dict) or not {"card", "to", "draw"} <= move.keys():
        raise CardlabError(f"a move needs card, to and draw, not {shown(move)}")
    colour, value = read_card(move["card"], "card")
    sources = ["deck", *LETTERS[: game["suits"]]]
    if move["to"] not in PLACES:
        raise CardlabError(f"to must be expedition or discard, not {shown(move['to'])}")
    if move["draw"] not in sources:
        raise CardlabError(f"draw must be one of {', '.join(sources)}, not {shown(move['draw'])}")
    place, source = PLACES.index(move["to"]), sources.index(move["draw"])
    me = game["mover"]
    hand = game["hand"][me, colour]
    if not holds(hand, value):
        raise CardlabError(f"{move['card']} is not in the hand")
    if place == EXPEDITION and not holds(playable(game, me, colour, hand), value):
        raise CardlabError(f"{move['card']} cannot follow {card_name(colour, TOP[game['laid'][me, colour]])}")
    if place == DISCARD and source == 1 + colour:
        raise CardlabError(f"{move['card']} was just discarded, so its pile cannot be drawn from")
    if source != DECK and not game["piled"][source - 1]:
        raise CardlabError(f"the {COLOURS[source - 1]} pile is empty")
    return make_move(colour, value, place, source)
