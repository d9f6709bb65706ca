"""Playing by a chart: a code for each total and each pair, against each card of the dealer's."""

import functools
from collections.abc import Mapping

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import hands
from cardlab.games.casino import spots
from cardlab.games.casino.rules import DOUBLE, HIT, SPLIT, STAY, SURRENDER, Rules

Row = tuple[str, int]  # "hard" or "soft" and a total, "pair" and a card, or "cards" and a hand of two cards
Cells = Mapping[tuple[str, int, int], str]  # a row and the dealer's card -> a code

DEALER_ORDER = (*range(1, hands.KINDS), hands.ACE)  # as charts are printed
TOTAL_ROWS = [*(("hard", total) for total in range(4, 22)), *(("soft", total) for total in range(12, 22))]
PAIR_ROWS = [("pair", card) for card in DEALER_ORDER]

# The first of a code's moves that is legal is made. A pair that has none is played by its total.
CODES = {
    "H": (HIT,),
    "S": (STAY,),
    "D": (DOUBLE, HIT),
    "Dh": (DOUBLE, HIT),
    "Ds": (DOUBLE, STAY),
    "R": (SURRENDER, HIT),
    "Rs": (SURRENDER, STAY),
    "P": (SPLIT,),
    "Rp": (SURRENDER, SPLIT),
}

# Basic strategy for four to eight decks, against 2 to 10 and the ace. A row holds until the next one.
_BASIC = {
    ("hard", 4): "H H H H H H H H H H",
    ("hard", 9): "H D D D D H H H H H",
    ("hard", 10): "D D D D D D D D H H",
    ("hard", 11): "D D D D D D D D D H",
    ("hard", 12): "H H S S S H H H H H",
    ("hard", 13): "S S S S S H H H H H",
    ("hard", 15): "S S S S S H H H R H",
    ("hard", 16): "S S S S S H H R R R",
    ("hard", 17): "S S S S S S S S S S",
    ("soft", 12): "H H H H H H H H H H",
    ("soft", 13): "H H H D D H H H H H",
    ("soft", 15): "H H D D D H H H H H",
    ("soft", 17): "H D D D D H H H H H",
    ("soft", 18): "S Ds Ds Ds Ds S S H H H",
    ("soft", 19): "S S S S S S S S S S",
    ("pair", 1): "Ph Ph P P P P H H H H",
    ("pair", 3): "H H H Ph Ph H H H H H",
    ("pair", 4): "D D D D D D D D H H",
    ("pair", 5): "Ph P P P P H H H H H",
    ("pair", 6): "P P P P P P H H H H",
    ("pair", 7): "P P P P P P P P P P",
    ("pair", 8): "P P P P P S P P S S",
    ("pair", 9): "S S S S S S S S S S",
    ("pair", 0): "P P P P P P P P P P",
}


@functools.cache
def spots_of(row: Row) -> np.ndarray:
    """The spots that a row speaks of. A pair is among those of its total too."""
    kind, number = row
    if kind == "pair":
        return np.flatnonzero(number == spots.PAIR)
    if kind == "cards":
        return np.flatnonzero(spots.DECIDES & (number == spots.HAND))
    return np.flatnonzero(spots.DECIDES & ((number == hands.TOTAL) & ((kind == "soft") == hands.SOFT))[spots.HAND])


def row_name(row: Row) -> str:
    kind, number = row
    if kind == "cards":
        return ",".join(hands.cards_in(number))
    return ",".join([hands.CARD_NAMES[number]] * 2) if kind == "pair" else f"{kind} {number}"


def moves_of(cells: Cells, rules: Rules) -> np.ndarray:
    """The move that a chart makes at each [spot, dealer's card]."""
    moves = np.full((len(spots.HAND), hands.KINDS), STAY, np.int32)
    two_cards = {(kind, number) for kind, number, _ in cells if kind == "cards"}
    for row in (*TOTAL_ROWS, *PAIR_ROWS, *two_cards):
        own = spots_of(row)
        for dealer in range(hands.KINDS):
            if row in TOTAL_ROWS or (*row, dealer) in cells:
                for move in reversed(_preferences(cells[*row, dealer], row, dealer, rules)):
                    moves[own[rules.legal[own, move]], dealer] = move
    return moves


def _preferences(code: str, row: Row, dealer: int, rules: Rules) -> tuple[int, ...]:
    kind, number = row
    if code in ("Ph", "Pd", "Ps"):  # Split if doubling after it is allowed, or else make the second letter's move.
        code = "P" if rules.double_after_split else code[1].upper()
    if code == "D" and kind == "soft" and number >= 18:
        code = "Ds"
    if kind == "pair" or SPLIT not in CODES[code]:
        return CODES[code]
    if row in (("hard", 4), ("soft", 12)):  # Only a pair makes these totals.
        return (*CODES[code], HIT)
    raise CardlabError(f"{row_name(row)} against {hands.CARD_NAMES[dealer]} says to split, but only a pair can be")


def basic_strategy() -> Cells:
    cells: dict[tuple[str, int, int], str] = {}
    codes = ""
    for row in (*TOTAL_ROWS, *PAIR_ROWS):
        codes = _BASIC.get(row, codes)
        cells |= {(*row, dealer): code for dealer, code in zip(DEALER_ORDER, codes.split(), strict=True)}
    return cells
