"""The points that a move gave up, and what kind of mistake that was.

Search chooses the best of several noisy values, so its own estimate of that move's lead is too high: even perfect
play would seem to lose points. The better move is therefore valued again, on deals that had no part in choosing it.
This is the double estimator of van Hasselt (2010). A result may be below 0, and it stays so, or sums would be too high.
"""

import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from cardlab.games.base import Game, States
from cardlab.games.lostcities.cards import DISCARD, EXPEDITION, WAGER, split_move
from cardlab.games.lostcities.positions import write_position
from cardlab.lostcities.search.agent import Search, paired
from cardlab.lostcities.search.playouts import play_out

DEALS = 128
LAST_CARDS = 8  # With so few cards in the deck, every mistake is one of the round's end.

KINDS = {
    "opening": "Opening an expedition",
    "wagers": "Wagers",
    "building": "Adding to an expedition",
    "discards": "Discards",
    "draws": "Draws",
    "ending": "The end of the deck",
}


class Loss(NamedTuple):
    points_lost: float = 0.0  # of this round's margin
    points_lost_error: float = 0.0  # its standard error
    win_chance_lost: float = 0.0


def dice_for(coach: Search, state: States) -> np.random.Generator:
    """Fixed by what the mover knows. They are not those of search, and errors cancel in a sum over positions."""
    return np.random.default_rng([coach.seed, zlib.crc32(json.dumps(write_position(state[0])).encode())])


def loss(coach: Search, game: Game, state: States, played: int, better: int, deals: int = DEALS) -> Loss:
    """How much more `better` is worth than `played`, in a batch of one game. Both are played out on the same deals."""
    if played == better:
        return Loss()
    worlds = coach.deal(game, state, deals, dice_for(coach, state))
    margins, chances, _ = play_out(game, coach.policy, worlds, np.array([better, played], np.int32))
    return Loss(*paired(*margins), paired(*chances)[0])


def kind(state: Any, played: int, better: int) -> str:
    """A key of `KINDS`, for two different moves in one game. Failing to open or to wager counts as much as doing so."""
    placings = [split_move(move)[:3] for move in (played, better)]
    plays = [(colour, value) for colour, value, place in placings if place == EXPEDITION]
    if state["deck_size"] <= LAST_CARDS:
        return "ending"
    if placings[0] == placings[1]:
        return "draws"
    for colour, value in plays:
        if value == WAGER:
            return "wagers"
        if not state["laid"][state["mover"], colour]:
            return "opening"
    return "discards" if placings[0][2] == DISCARD else "building"
