"""Lost Cities with both hands face up: the mover's own features, and then what the mover cannot know."""

from typing import Any

import numpy as np

from cardlab.core.jit import each, inline, portable
from cardlab.games.abilities import OpenView
from cardlab.games.base import States
from cardlab.games.lostcities import symmetric
from cardlab.games.lostcities.cards import (
    COUNT,
    EXPEDITION_COST,
    KIND,
    SCORE,
    TOTAL,
    VALUES,
    WAGER_BITS,
    single,
    split_card,
)
from cardlab.games.lostcities.engine import playable, unseen
from cardlab.games.lostcities.symmetric import NUMBER_FLAGS, observe_one, put, squash

# Where each group of features starts in a colour's row.
_NUMBERS, _SIDES, _TABLE, FEATURES = (symmetric.FEATURES + start for start in (0, 18, 36, 40))
_SIDE = (_TABLE - _SIDES) // 2


@inline
def _describe_side(game: Any, seat: int, colour: int, in_deck: int, share: float, row: np.ndarray) -> float:
    """One seat's prospects, if it draws `share` of the deck. Returns a rough forecast of the score."""
    laid, hand = game["laid"][seat, colour], game["hand"][seat, colour]
    live, hoped = playable(game, seat, colour, hand), playable(game, seat, colour, in_deck)
    stake = 1 + (laid & WAGER_BITS)
    surplus = TOTAL[laid + live] + share * TOTAL[hoped] - EXPEDITION_COST
    skipped = hoped & single(KIND[live, 0]) - 1
    features = (
        (live & WAGER_BITS) * 0.7,
        COUNT[hand - live] * 0.7,
        COUNT[live] * 0.5,
        SCORE[laid + live] * 0.03,
        surplus * 0.08,
        surplus * stake * 0.03,
        max(surplus, 0.0) * (stake + (live & WAGER_BITS)) * 0.03,
        max(0.0, COUNT[laid + live] + share * COUNT[hoped] - 5.0) * 0.5,  # in reach of the bonus
        TOTAL[skipped] * 0.08,
    )
    put(row, _SIDES if seat == game["mover"] else _SIDES + _SIDE, features)
    return surplus * stake if laid else max(surplus, 0.0)


@inline
def _observe_hidden(game: Any, out: np.ndarray) -> None:
    me, opponent, deck = game["mover"], 1 - game["mover"], game["deck_size"]
    my_share, their_share = max(deck - 1, 0) // 2 / max(deck, 1), max(deck // 2 - 1, 0) / max(deck, 1)
    forecast, to_play = 0.0, 0
    for colour in range(game["suits"]):
        row, hand = out[colour], game["hand"][opponent, colour]
        in_deck = unseen(game, colour) - hand + game["known"][opponent, colour]
        theirs_to_play, mine_if_dropped = playable(game, opponent, colour, hand), playable(game, me, colour, hand)
        for i in range(9):
            row[_NUMBERS + i] = NUMBER_FLAGS[theirs_to_play, i]
            row[_NUMBERS + 9 + i] = NUMBER_FLAGS[mine_if_dropped, i]
        forecast += _describe_side(game, me, colour, in_deck, my_share, row)
        forecast -= _describe_side(game, opponent, colour, in_deck, their_share, row)
        to_play += COUNT[theirs_to_play] * (game["laid"][opponent, colour] != 0)

    lead = game["banked"][me] - game["banked"][opponent] + forecast
    table = (
        to_play * 0.2,
        max(0, to_play - deck // 2 + 3) * 0.3,  # pressed for time
        squash(lead * 0.015),
        squash(lead / (15.0 + deck + 40 * (game["rounds"] - game["round"]))),
    )
    for colour in range(game["suits"]):
        put(out[colour], _TABLE, table)


@portable
def _observe_all(states: States, out: np.ndarray) -> None:
    for i in each(len(states)):
        observe_one(states[i], out[i])
        _observe_hidden(states[i], out[i])


@inline
def _add(out: np.ndarray, card: int, amount: float) -> None:
    colour, value = split_card(card)
    out[colour, max(value - 1, 0)] += amount


@inline
def _add_hand(out: np.ndarray, game: Any, seat: int, amount: float) -> None:
    for colour in range(game["suits"]):
        hand = game["hand"][seat, colour]
        out[colour, 0] += amount * (hand & WAGER_BITS)
        for i in range(9):
            out[colour, 1 + i] += amount * NUMBER_FLAGS[hand, i]


@portable
def _chance_residuals(before: States, after: States, out: np.ndarray) -> None:
    for i in each(len(before)):
        deck, size = before[i]["deck"], before[i]["deck_size"]
        if after[i]["round"] != before[i]["round"]:  # A new deal favours neither seat.
            _add_hand(out[i], after[i], before[i]["mover"], 1.0)
            _add_hand(out[i], after[i], 1 - before[i]["mover"], -1.0)
        elif size > 1 and after[i]["deck_size"] < size:
            _add(out[i], deck[size - 1], 1.0)
            for slot in range(size):
                _add(out[i], deck[slot], -1.0 / size)


class FaceUp(OpenView):
    cards = len(VALUES)

    def __init__(self, suits: int) -> None:
        self.shape = (suits, FEATURES)

    def observe(self, states: States) -> np.ndarray:
        out = np.empty((len(states), *self.shape), np.float32, like=states)
        _observe_all(states, out)
        return out

    def chance_residuals(self, before: States, after: States) -> np.ndarray:
        out = np.zeros((len(before), self.shape[0], self.cards), np.float32, like=before)
        _chance_residuals(before, after, out)
        return out
