"""What an agent sees: one of blackjack's states, and which moves are legal. No hand sees another's cards."""

import functools
from typing import NamedTuple

import numpy as np

from cardlab.games.base import NO_ACTION, Encoding, States
from cardlab.games.blackjack import hands
from cardlab.games.blackjack import views as plain
from cardlab.games.casino import spots
from cardlab.games.casino.rules import MOVES, Rules


class View(NamedTuple):
    rows: np.ndarray  # [spot, dealer's card] -> row of a table; row 0 has nothing to decide
    spot: np.ndarray  # [row]: the first situation that each row stands for
    dealer: np.ndarray


@functools.lru_cache(maxsize=16)
def view(rules: Rules) -> View:
    moves = np.packbits(rules.legal, axis=1, bitorder="little")
    seen = (plain.view(rules.state).rows[spots.HAND].astype(int) << len(MOVES) | moves) * spots.DECIDES[:, None]
    _, first, rows = np.unique(seen.ravel(), return_index=True, return_inverse=True)
    return View(rows.reshape(seen.shape).astype(np.int16), *np.divmod(first, hands.KINDS))


class SpotEncoding(Encoding):
    """Blackjack's inputs for the state, then one for each move that says whether it is legal."""

    outputs = max_actions = len(MOVES)

    def __init__(self, rules: Rules) -> None:
        self._cards, self._legal = plain.StateEncoding(rules.state), rules.legal
        order = np.argsort(~rules.legal, axis=1, kind="stable")
        self._actions = np.where(np.take_along_axis(rules.legal, order, axis=1), order, NO_ACTION).astype(np.int16)
        self.shape = (self._cards.shape[0] + len(MOVES),)

    def observe(self, states: States, out: np.ndarray) -> None:
        self._cards.observe(states, out[:, : -len(MOVES)])
        out[:, -len(MOVES) :] = self._legal[states["spot"]]

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        out[:] = self._actions[states["spot"]]
