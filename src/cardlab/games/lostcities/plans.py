"""The best that a hand can score in the turns that are left, if no further card comes.

Near a round's end the question is which cards to leave unplayed. That is a knapsack across the
colours, which is easy to solve and hard for a small network to learn, so the network is told.

A *curve* holds, for each number of turns up to `TURNS`, the most points that they can add.
"""

from typing import Any

import numpy as np

from cardlab.core.jit import inline
from cardlab.games.base import States
from cardlab.games.lostcities.cards import COUNT, HAND_SIZE, MAX_SUITS, SCORE, TOP, WAGER_BITS, single
from cardlab.games.lostcities.engine import playable

TURNS = HAND_SIZE + 1  # enough for a whole hand and one card from a pile

# Rows of a plan: each colour's own curve, the curve of all the other colours, the whole hand's, and one to try out.
_OWN, _OTHERS, _WHOLE, _TRIAL = 0, MAX_SUITS, 2 * MAX_SUITS, 2 * MAX_SUITS + 1


def room(states: States) -> np.ndarray:
    """For a plan of each game."""
    return np.empty((len(states), _TRIAL + 1, TURNS + 1), np.int16, like=states)


@inline
def _curve(laid: int, cards: int, out: np.ndarray) -> None:
    """Of one expedition. The best cards to play are some of the wagers, and the highest numbers."""
    for turns in range(TURNS + 1):
        out[turns] = 0
    if not cards:
        return
    for wagers in range((cards & WAGER_BITS) + 1):
        played, numbers = laid + wagers, cards & ~WAGER_BITS
        for turns in range(wagers, TURNS + 1):
            out[turns] = max(out[turns], SCORE[played] - SCORE[laid])
            if not numbers:
                break
            card = single(TOP[numbers])
            played, numbers = played + card, numbers - card
    for turns in range(TURNS):
        out[turns + 1] = max(out[turns + 1], out[turns])


@inline
def _best(own: np.ndarray, cards: int, others: np.ndarray, turns: int) -> int:
    """The best split of `turns` between a colour with this many cards and the others."""
    best = others[turns]
    for share in range(1, min(cards, turns) + 1):
        best = max(best, own[share] + others[turns - share])
    return best


@inline
def _join(own: np.ndarray, cards: int, others: np.ndarray) -> None:
    """Add a colour to the curve `others`."""
    if own[TURNS]:
        for turns in range(TURNS, 0, -1):
            others[turns] = _best(own, cards, others, turns)


@inline
def make(game: Any, plan: np.ndarray) -> None:
    """Fill `plan` for the mover."""
    me = game["mover"]
    for row in range(_OTHERS, _WHOLE + 1):
        for turns in range(TURNS + 1):
            plan[row, turns] = 0
    for colour in range(game["suits"]):
        live = playable(game, me, colour, game["hand"][me, colour])
        _curve(game["laid"][me, colour], live, plan[_OWN + colour])
        _join(plan[_OWN + colour], COUNT[live], plan[_WHOLE])
        for other in range(game["suits"]):
            if other != colour:
                _join(plan[_OWN + colour], COUNT[live], plan[_OTHERS + other])


@inline
def alone(plan: np.ndarray, colour: int) -> int:
    """What one colour can add, with time enough."""
    return plan[_OWN + colour, TURNS]


@inline
def points(plan: np.ndarray, turns: int) -> int:
    return plan[_WHOLE, max(0, min(turns, TURNS))]


@inline
def if_held(plan: np.ndarray, colour: int, laid: int, live: int, turns: int) -> int:
    """`points`, if this colour's expedition were `laid` and its playable cards `live`."""
    _curve(laid, live, plan[_TRIAL])
    return _best(plan[_TRIAL], COUNT[live], plan[_OTHERS + colour], max(0, min(turns, TURNS)))
