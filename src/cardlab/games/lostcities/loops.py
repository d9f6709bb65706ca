"""Why two deterministic players stall, and the rule that stops them.

The only move that makes no progress is a *swap*: discard one card and take another from a pile.
Strong players swap to pass, mostly so as to get the round's last turn, and two of them can do it
for ever. A bot keeps no history, so it cannot count repetitions. Instead, once the opponent has
taken from a pile, it swaps only *upwards* in a fixed order of the cards. A hand can rise only so
far, so every run of swaps ends.
"""

from typing import Any

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States
from cardlab.games.lostcities.cards import DECK, DISCARD, TOP, single, split_move
from cardlab.games.lostcities.engine import pile_card, playable


@inline
def _rank(game: Any, colour: int, card: int) -> tuple[bool, int, int]:
    """Cards that extend one of the mover's expeditions come last; otherwise the order is by value."""
    extends = game["laid"][game["mover"], colour] != 0 and playable(game, game["mover"], colour, card) != 0
    return extends, TOP[card], colour


@kernel
def may_loop(states: States, moves: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(states)):
        game = states[i]
        colour, value, place, source = split_move(moves[i])
        if place == DISCARD and source != DECK:
            opponent_has_taken = False
            for known in game["known"][1 - game["mover"]]:
                opponent_has_taken |= known != 0
            taken = _rank(game, source - 1, pile_card(game, source - 1, 0))
            out[i] = opponent_has_taken and taken < _rank(game, colour, single(value))
