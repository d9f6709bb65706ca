"""What a poker player knows, for a network and for the fixed strategies. Each is a table by information state."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardlab.games.base import NO_ACTION, Encoding, States
from cardlab.games.poker import engine
from cardlab.games.poker.betting import CALL, FOLD, ILLEGAL, MOVES, RAISE, RANKS, History, Variant, betting, histories

JACK, QUEEN, KING = range(len(RANKS))


class View(NamedTuple):
    history: History
    card: int
    board: int | None


def views(variant: Variant) -> Iterator[View]:
    """In the order of the information states' numbers. Some cannot occur, such as a board in the first round."""
    return itertools.starmap(View, itertools.product(histories(variant), range(len(RANKS)), [None, *range(len(RANKS))]))


def information_states(variant: Variant, states: States) -> np.ndarray:
    out = np.empty(len(states), np.int64)
    engine.information_states(states, betting(variant), out)
    return out


class CardsAndBets(Encoding):
    """One-hot rows, end to end: the mover's card, the board if the game has one, and each round's calls and raises."""

    outputs = max_actions = len(MOVES)

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._inputs = np.array([self._inputs_of(view) for view in views(variant)], np.float32)
        self.shape = self._inputs.shape[1:]
        legal = [np.flatnonzero(row != ILLEGAL).tolist() for row in betting(variant).following]
        self._actions = np.array([row + [NO_ACTION] * (len(MOVES) - len(row)) for row in legal], np.int16)

    def _inputs_of(self, view: View) -> list[bool]:
        rounds, turns = len(self._variant.raises), self._variant.most_raises + 2
        made = {(number, *turn) for number, moves in enumerate(view.history.rounds) for turn in enumerate(moves)}
        cards = [card == rank for card in (view.card, view.board)[:rounds] for rank in range(len(RANKS))]
        return cards + [turn in made for turn in itertools.product(range(rounds), range(turns), (CALL, RAISE))]

    def observe(self, states: States, out: np.ndarray) -> None:
        # Without a mode, `take` writes to a copy of `out` first.
        self._inputs.take(information_states(self._variant, states), axis=0, out=out, mode="clip")

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        self._actions.take(states["history"], axis=0, out=out, mode="clip")


@functools.cache
def encoding(variant: Variant) -> CardsAndBets:
    return CardsAndBets(variant)


@functools.cache
def honest_moves(variant: Variant) -> np.ndarray:
    """The `heuristic` player, who never bluffs: it raises with a king or a pair, and gives up with any other jack."""

    def move(view: View) -> int:
        wish = RAISE if view.card in (KING, view.board) else FOLD if view.card == JACK else CALL
        return wish if view.history.after(wish, variant) else CALL

    return np.array([move(view) for view in views(variant)], np.int32)
