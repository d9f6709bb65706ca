"""The colour-symmetric encoding: the same features for each colour, and a move in two stages.

The rules treat all colours alike, so one small network can read each colour in turn. It has 24
outputs for a colour: 20 to place one of its cards, and four to draw. Which draw outputs are on
offer depends on the card just placed.
"""

import operator
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from cardlab.core.jit import each, inline, portable
from cardlab.games.base import NO_ACTION, Encoding, States
from cardlab.games.lostcities.cards import (
    COUNT,
    DECK,
    DISCARD,
    EXPEDITION,
    EXPEDITION_COST,
    FULL_SET,
    HAND_SIZE,
    KIND,
    KINDS,
    SCORE,
    TOP,
    TOTAL,
    WAGER,
    WAGER_BITS,
    make_move,
    single,
)
from cardlab.games.lostcities.engine import can_draw, pile_card, playable, unseen

# Where each group of features starts in a colour's row.
_NUMBERS, _HAND, _MINE, _THEIRS, _TABLE, FEATURES = 0, 45, 52, 66, 80, 96

# A colour's outputs. Those below _PILE place a card: place * 10 + the index of its value.
_PILE, _PILE_OF_PLAYED, _DECK_AFTER, OUTPUTS = 20, 21, 22, 24
DECK_PRIOR = 2.0  # An untrained agent that mostly draws from the deck finishes its rounds.

NUMBER_FLAGS = (np.arange(FULL_SET + 1)[:, None] >> np.arange(2, 11) & 1).astype(np.float32)


@intrinsic
def _put(_: Any, row: Any, start: Any, features: Any) -> Any:
    """In a kernel, row[start : start + len(features)] = features. A loop over a tuple would jump for each item."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        store = context.get_function(operator.setitem, numba.void(row, numba.int64, features.dtype))
        for i, feature in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
            store(builder, (arguments[0], builder.add(arguments[1], arguments[1].type(i)), feature))

    return numba.void(row, numba.int64, features), generate


put: Any = _put  # A call leaves out the typing context, which Numba's annotations do not know.


@inline
def _describe_numbers(game: Any, colour: int, hidden: int, row: np.ndarray) -> None:
    """Five flags for each of the numbers 2 to 10."""
    me, opponent = game["mover"], 1 - game["mover"]
    hand = game["hand"][me, colour]
    mine_to_play, theirs_if_dropped = playable(game, me, colour, hand), playable(game, opponent, colour, hand)
    mine_to_hope = playable(game, me, colour, hidden)
    theirs_to_hope = playable(game, opponent, colour, hidden)
    theirs_to_play = playable(game, opponent, colour, game["known"][opponent, colour])
    mine_to_take = playable(game, me, colour, pile_card(game, colour, 0))
    for i in range(9):
        row[_NUMBERS + i] = NUMBER_FLAGS[mine_to_play, i]
        row[_NUMBERS + 9 + i] = NUMBER_FLAGS[theirs_if_dropped, i]
        row[_NUMBERS + 18 + i] = NUMBER_FLAGS[mine_to_hope, i] * np.float32(0.5)
        row[_NUMBERS + 27 + i] = NUMBER_FLAGS[theirs_to_hope, i] * np.float32(0.4) + NUMBER_FLAGS[theirs_to_play, i]
        row[_NUMBERS + 36 + i] = NUMBER_FLAGS[mine_to_take, i]


@inline
def _describe_hand(game: Any, colour: int, hidden: int, row: np.ndarray) -> None:
    me = game["mover"]
    hand, top = game["hand"][me, colour], pile_card(game, colour, 0)
    live = playable(game, me, colour, hand)
    below_lowest = single(KIND[live, 0]) - 1
    skipped = playable(game, me, colour, hidden + top) & below_lowest  # what the lowest card would shut out
    features = (
        (hand & WAGER_BITS) * 0.7,
        (hidden & WAGER_BITS) * 0.3,
        (top & WAGER_BITS) * 1.0,
        COUNT[hand - live] * 0.7,
        COUNT[skipped] * 0.3,
        TOTAL[skipped] * 0.08,
        COUNT[game["piled"][colour]] * 0.3,
    )
    put(row, _HAND, features)


@inline
def _describe_side(game: Any, seat: int, colour: int, hand: int, hidden: int, share: float, row: np.ndarray) -> float:
    """One seat's expedition and its prospects, given the part of its hand that the mover knows.

    `share` is the chance that a given hidden card reaches this seat. Returns a rough forecast of the score.
    """
    laid = game["laid"][seat, colour]
    live, hoped = playable(game, seat, colour, hand), playable(game, seat, colour, hidden)
    stake = 1 + (laid & WAGER_BITS)
    surplus = TOTAL[laid + live] + share * TOTAL[hoped] - EXPEDITION_COST
    first = playable(game, seat, colour, pile_card(game, colour, 0))
    second = playable(game, seat, colour, pile_card(game, colour, 1))
    features = (
        1.0 * (laid != 0),
        1.0 * (TOP[laid] == WAGER),
        (laid & WAGER_BITS) * 0.7,
        TOP[laid] * 0.1,
        COUNT[laid] * 0.25,
        SCORE[laid] * 0.03,
        COUNT[live] * 0.5,
        SCORE[laid + live] * 0.03,
        surplus * 0.08,
        surplus * stake * 0.03,
        max(0.0, COUNT[laid + live] + share * COUNT[hoped] - 5.0) * 0.5,  # in reach of the bonus
        (TOTAL[first] + 2 * COUNT[first]) * stake * 0.08,
        (TOTAL[second] + 2 * COUNT[second]) * stake * 0.08,
        TOTAL[playable(game, seat, colour, game["piled"][colour])] * 0.08,
    )
    put(row, _MINE if seat == game["mover"] else _THEIRS, features)
    return surplus * stake if laid else max(surplus, 0.0)


@inline
def observe_one(game: Any, out: np.ndarray) -> None:
    me, opponent, deck = game["mover"], 1 - game["mover"], game["deck_size"]
    turns_left = (deck + 1) // 2
    their_hidden = HAND_SIZE
    for colour in range(game["suits"]):
        their_hidden -= COUNT[game["known"][opponent, colour]]
    my_share = (turns_left - 1) / (deck + their_hidden)
    their_share = (their_hidden + max(deck // 2 - 1, 0)) / (deck + their_hidden)

    forecast, to_play = 0.0, 0
    for colour in range(game["suits"]):
        row, hidden, hand = out[colour], unseen(game, colour), game["hand"][me, colour]
        _describe_numbers(game, colour, hidden, row)
        _describe_hand(game, colour, hidden, row)
        forecast += _describe_side(game, me, colour, hand, hidden, my_share, row)
        forecast -= _describe_side(game, opponent, colour, game["known"][opponent, colour], hidden, their_share, row)
        to_play += COUNT[playable(game, me, colour, hand)] * (game["laid"][me, colour] != 0)

    lead = game["banked"][me] - game["banked"][opponent]
    rounds_left = game["rounds"] - game["round"]
    table = (
        deck * 0.03,
        max(0, 20 - deck) * 0.07,
        max(0, 8 - deck) * 0.2,
        1.0 if deck == 1 else 0.0,
        1.0 if deck == 2 else 0.0,
        1.0 if deck == 3 else 0.0,
        (deck & 1) - 0.5,
        to_play * 0.2,
        max(0, to_play - turns_left + 3) * 0.3,  # pressed for time
        (HAND_SIZE - their_hidden) * 0.3,
        game["suits"] - 5.5,
        min(rounds_left, 3) * 0.5,
        squash(lead * 0.01),
        squash((game["score"][me] - game["score"][opponent]) * 0.015),
        squash((lead + forecast) * 0.015),
        squash((lead + forecast) / (15.0 + deck + 40 * rounds_left)),
    )
    for colour in range(game["suits"]):
        put(out[colour], _TABLE, table)


@inline
def squash(x: float) -> float:
    """Close to x near 0, and never beyond ±3, so that no lead is far outside what training saw."""
    return 3.0 * x / (3.0 + abs(x))


@portable
def _observe_all(states: States, out: np.ndarray) -> None:
    for i in each(len(states)):
        observe_one(states[i], out[i])


@portable
def _placings(states: States, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, count = states[i], 0
        for slot in range(out.shape[1]):
            out[i, slot] = NO_ACTION
        for colour in range(game["suits"]):
            hand = game["hand"][game["mover"], colour]
            for place, cards in ((EXPEDITION, playable(game, game["mover"], colour, hand)), (DISCARD, hand + 0)):
                for kind in range(KINDS[cards]):
                    out[i, count] = colour * OUTPUTS + place * 10 + max(KIND[cards, kind] - 1, 0)
                    count += 1


@portable
def _draws(states: States, chosen: np.ndarray, out: np.ndarray) -> None:
    for i in each(len(states)):
        placed, place = chosen[i, 0] // OUTPUTS, chosen[i, 0] % OUTPUTS // 10
        for slot in range(out.shape[1]):
            out[i, slot] = NO_ACTION
        out[i, 0], count = placed * OUTPUTS + _DECK_AFTER + place, 1
        for colour in range(states[i]["suits"]):
            if can_draw(states[i], placed, place, 1 + colour):
                out[i, count] = colour * OUTPUTS + (_PILE_OF_PLAYED if colour == placed else _PILE)
                count += 1


@portable
def _moves(chosen: np.ndarray, out: np.ndarray) -> None:
    for i in each(len(chosen)):
        colour, output, draw = chosen[i, 0] // OUTPUTS, chosen[i, 0] % OUTPUTS, chosen[i, 1]
        value = output % 10 + 1 if output % 10 else WAGER
        out[i] = make_move(colour, value, output // 10, DECK if draw % OUTPUTS >= _DECK_AFTER else 1 + draw // OUTPUTS)


class Symmetric(Encoding):
    outputs = OUTPUTS
    stages = 2
    max_actions = 2 * HAND_SIZE
    prior = np.where(np.arange(OUTPUTS) >= _DECK_AFTER, DECK_PRIOR, 0.0)

    def __init__(self, suits: int) -> None:
        self.shape = (suits, FEATURES)

    def observe(self, states: States, out: np.ndarray) -> None:
        _observe_all(states, out)

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        if stage == 0:
            _placings(states, out)
        else:
            _draws(states, chosen, out)

    def moves(self, chosen: np.ndarray) -> np.ndarray:
        _moves(chosen, out := np.empty(len(chosen), np.int32, like=chosen))
        return out
