"""Positions of the bot protocol: what the mover knows, to and from an engine record."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.base import States
from cardlab.games.lostcities import engine
from cardlab.games.lostcities.cards import (
    COLOURS,
    COUNT,
    HAND_SIZE,
    MAX_SUITS,
    SCORE,
    SUIT_SIZE,
    TOP,
    WAGER,
    single,
)
from cardlab.games.lostcities.notation import Card, card_name, card_names, read_card

CARD_FIELDS = ("hand", "mine", "theirs", "discards", "opponent_known")
FIELDS = ("id", "game", "suits", "rounds", "round", "lead", *CARD_FIELDS)
MAX_ROUNDS = 9
_MAX_LEAD = 10_000
_COLOUR_MARGIN = 166  # the most that one colour gives in a round: every card but the 2, against that 2 alone


def write_position(game: Any) -> dict[str, Any]:
    me = game["mover"]
    return {
        "game": "lostcities",
        "suits": int(game["suits"]),
        "hand": card_names(game["hand"][me]),
        "mine": card_names(game["laid"][me]),
        "theirs": card_names(game["laid"][1 - me]),
        "discards": [card for pile in piles(game) for card in pile],
        "opponent_known": card_names(game["known"][1 - me]),
        "rounds": int(game["rounds"]),
        "round": int(game["round"]),
        "lead": int(game["banked"][me] - game["banked"][1 - me]),
    }


def piles(game: Any) -> list[list[str]]:
    """Each colour's discards, bottom first."""
    return [
        [card_name(colour, value) for value in game["pile"][colour, : COUNT[game["piled"][colour]]]]
        for colour in range(game["suits"])
    ]


def read_position(position: Mapping[str, Any], turn_limit: int) -> States:
    """A batch of one game with seat 0 to move, its hidden cards dealt arbitrarily."""
    states = lay_out(position, turn_limit)
    check_past(states[0], 0)
    return states


def check_past(game: Any, seat: int) -> None:
    """Refuse a lead, or known cards, that no earlier play can have given `seat`."""
    lead, earlier = int(game["banked"][seat] - game["banked"][1 - seat]), int(game["round"]) - 1
    if lead and not earlier:
        raise CardlabError(
            f"lead is {lead}, but it counts only earlier rounds, and round 1 has none; make it 0, or give a later round"
        )
    if abs(lead) > (most := _COLOUR_MARGIN * int(game["suits"]) * earlier):
        raise CardlabError(f"lead is {lead}, but the earlier rounds cannot have given more than {most} points")
    # The card that was placed last still lies on the table, and a card becomes known only in a turn.
    last = 1 - game["mover"]
    if game["known"][1 - seat].any() and not (game["laid"][last].any() or game["piled"].any()):
        raise CardlabError(
            "opponent_known lists cards that they took from a pile, but no turn can have been played: "
            f"the piles and {'your' if last == seat else 'their'} expeditions are empty"
        )


def lay_out(position: Mapping[str, Any], turn_limit: int) -> States:
    """`read_position` without `check_past`, for a position whose mover is not settled yet."""
    for field in position:
        if field not in FIELDS:
            raise CardlabError(f"unknown field {shown(field)}; {suggest(field, FIELDS)}")
    states = np.zeros(1, engine.STATE)
    game = states[0]
    game["turn_limit"] = turn_limit
    game["suits"] = suits = _integer(position, "suits", 5, 5, MAX_SUITS)
    game["rounds"] = rounds = _integer(position, "rounds", 1, 1, MAX_ROUNDS)
    game["round"] = _integer(position, "round", 1, 1, rounds)
    game["banked"][0] = _integer(position, "lead", 0, -_MAX_LEAD, _MAX_LEAD)

    cards = {field: _cards(position, field, suits) for field in CARD_FIELDS}
    _check_counts(cards, suits)
    for field, sets in (("hand", game["hand"][0]), ("opponent_known", game["known"][1])):
        for colour, value in cards[field]:
            sets[colour] += single(value)
    for field, sets in (("mine", game["laid"][0]), ("theirs", game["laid"][1])):
        for colour, value in cards[field]:
            if value < TOP[sets[colour]]:
                after = card_name(colour, TOP[sets[colour]])
                raise CardlabError(f"{field}: {card_name(colour, value)} cannot follow {after}; expeditions ascend")
            sets[colour] += single(value)
    for colour, value in cards["discards"]:
        game["pile"][colour, COUNT[game["piled"][colour]]] = value
        game["piled"][colour] += single(value)
    game["score"] = game["banked"] + SCORE[game["laid"]].sum(axis=1)
    engine.redeal_unseen(states)
    return states


def _integer(position: Mapping[str, Any], field: str, default: int, low: int, high: int) -> int:
    value = position.get(field, default)
    if type(value) is not int or not low <= value <= high:
        raise CardlabError(f"{field} must be a whole number from {low} to {high}, not {shown(value)}")
    return value


def _cards(position: Mapping[str, Any], field: str, suits: int) -> list[Card]:
    names = position.get(field, [])
    if not isinstance(names, list | tuple):
        raise CardlabError(f"{field} must be a list of cards, not {shown(names)}")
    cards = [read_card(name, field) for name in names]
    for colour, value in cards:
        if colour >= suits:
            raise CardlabError(f"{field}: {card_name(colour, value)} is {COLOURS[colour]}, which needs suits: 6")
    return cards


def _check_counts(cards: dict[str, list[Card]], suits: int) -> None:
    places: dict[Card, list[str]] = defaultdict(list)
    for field, listed in cards.items():
        for card in listed:
            places[card].append(field)
    for (colour, value), fields in places.items():
        copies = 3 if value == WAGER else 1
        if len(fields) > copies:
            where = " and ".join(dict.fromkeys(fields))
            raise CardlabError(
                f"{card_name(colour, value)} appears {len(fields)} times, in {where}; the game has {copies}"
            )
    if len(cards["hand"]) != HAND_SIZE:
        raise CardlabError(f"hand must hold {HAND_SIZE} cards, not {len(cards['hand'])}")
    if len(cards["opponent_known"]) > HAND_SIZE:
        raise CardlabError(f"opponent_known lists {len(cards['opponent_known'])} cards; a hand holds {HAND_SIZE}")
    on_table = len(cards["mine"]) + len(cards["theirs"]) + len(cards["discards"])
    if on_table >= suits * SUIT_SIZE - 2 * HAND_SIZE:
        raise CardlabError(f"mine, theirs and discards hold {on_table} cards, which leaves no deck: the round is over")
