"""Cards, sets of cards and moves as small integers.

A *set* holds cards of one colour: bits 2 to 10 are the numbers, and the two low bits count the
wagers. Sets add and subtract as integers, and any question about one is a look-up in a table of
2,048 entries.
"""

from collections.abc import Callable

import numpy as np

from cardlab.core.jit import inline

COLOURS = ("yellow", "white", "blue", "green", "red", "purple")
MAX_SUITS = len(COLOURS)
SUIT_SIZE = 12
HAND_SIZE = 8

WAGER = 0  # a wager's value
VALUES = (WAGER, *range(2, 11))
WAGER_BITS = 0b11
FULL_SET = (1 << 11) - 1

EXPEDITION_COST = 20
BONUS_LENGTH = 8
BONUS = 20

EXPEDITION, DISCARD = 0, 1  # places for a card
DECK = 0  # a source to draw from; colour c's pile is source 1 + c


def values_in(cards: int) -> list[int]:
    """A set's values in ascending order, wagers first."""
    return [WAGER] * (int(cards) & WAGER_BITS) + [value for value in range(2, 11) if int(cards) >> value & 1]


def _score(values: list[int]) -> int:
    if not values:
        return 0
    bonus = BONUS if len(values) >= BONUS_LENGTH else 0
    return (sum(values) - EXPEDITION_COST) * (1 + values.count(WAGER)) + bonus


def _playable(values: list[int]) -> int:
    top = max(values, default=WAGER)
    return FULL_SET if top == WAGER else FULL_SET & -(2 << top)


_ALL_SETS = [values_in(cards) for cards in range(FULL_SET + 1)]


def _table(question: Callable[[list[int]], object]) -> np.ndarray:
    return np.array([question(values) for values in _ALL_SETS], np.int16)


COUNT = _table(len)
TOTAL = _table(sum)
TOP = _table(lambda values: max(values, default=WAGER))
SCORE = _table(_score)  # of the set as an expedition
PLAYABLE = _table(_playable)  # `hand & PLAYABLE[expedition]` is the part of a hand that may follow
KINDS = _table(lambda values: len(set(values)))  # wagers are identical, so they count once
KIND = _table(lambda values: (sorted(set(values)) + [WAGER] * 10)[:10])  # [set, i] -> value


@inline
def single(value: int) -> int:
    """The set of one card."""
    return 1 << value


@inline
def holds(cards: int, value: int) -> bool:
    return cards & (WAGER_BITS if value == WAGER else single(value)) != 0


@inline
def make_card(colour: int, value: int) -> int:
    return colour << 4 | value


@inline
def split_card(card: int) -> tuple[int, int]:
    """A card's colour and value."""
    return card >> 4, card & 15


@inline
def make_move(colour: int, value: int, place: int, source: int) -> int:
    return make_card(colour, value) << 4 | place << 3 | source


@inline
def split_move(move: int) -> tuple[int, int, int, int]:
    """A move's colour, value, place and source."""
    return move >> 8, move >> 4 & 15, move >> 3 & 1, move & 7
