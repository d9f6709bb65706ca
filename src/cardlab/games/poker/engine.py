"""The compiled engine of both poker games. It deals all cards at the start, and looks the betting up in a table."""

from typing import Any

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States, state_dtype
from cardlab.games.poker.betting import ILLEGAL, MOVES, NOBODY, RANKS, Betting
from cardlab.games.streams import below

BOARD = 2  # its place in `cards`, after the two seats'. Kuhn poker deals it, and never shows it.
STATE = state_dtype(2, ("cards", np.int8, (3,)), ("history", np.int16))
_RANKS, _MOVES = len(RANKS), len(MOVES)
VIEWS = _RANKS * (1 + _RANKS)  # what a player can know of the cards: its own, and no board or one of each rank


@kernel
def restart(states: States, copies: int) -> None:
    size = _RANKS * copies
    for i in range(len(states)):
        game = states[i]
        if not game["done"]:
            continue
        stream, first = below(game["stream"], size)
        stream, second = below(stream, size - 1)
        game["stream"], board = below(stream, size - 2)
        second += second >= first  # Each draw skips the places of the cards that are gone.
        board += board >= min(first, second)
        board += board >= max(first, second)
        game["cards"][0], game["cards"][1], game["cards"][BOARD] = first % _RANKS, second % _RANKS, board % _RANKS
        game["history"] = game["turns"] = game["mover"] = 0
        game["done"] = False
        for seat in range(2):
            game["score"][seat] = game["result"][seat] = 0


@inline
def _strength(game: Any, seat: int) -> int:
    card = game["cards"][seat]
    return card + _RANKS * (card == game["cards"][BOARD])


@kernel
def step(states: States, moves: np.ndarray, betting: Betting) -> bool:
    """Returns False, and changes nothing, if any move is illegal."""
    for i in range(len(states)):
        if not states[i]["done"] and not (
            0 <= moves[i] < _MOVES and betting.following[states[i]["history"], moves[i]] != ILLEGAL
        ):
            return False
    for i in range(len(states)):
        game = states[i]
        if game["done"]:
            continue
        history = betting.following[game["history"], moves[i]]
        game["history"], game["mover"], game["done"] = history, betting.mover[history], betting.over[history]
        game["turns"] += 1
        if betting.over[history]:
            folded = betting.folded[history]
            lead = np.sign(_strength(game, 0) - _strength(game, 1)) if folded == NOBODY else 2 * folded - 1
            won = lead * betting.stake[history]
            game["result"][0], game["result"][1] = won, -won
            game["score"][0], game["score"][1] = max(won, 0), max(-won, 0)
    return True


@kernel
def information_states(states: States, betting: Betting, out: np.ndarray) -> None:
    """Each mover's [history, card, board] as one number. The board is 0 while it is hidden, else 1 + its rank."""
    for i in range(len(states)):
        game = states[i]
        board = (1 + game["cards"][BOARD]) * (betting.round[game["history"]] > 0)
        out[i] = game["history"] * VIEWS + game["cards"][game["mover"]] * (1 + _RANKS) + board
