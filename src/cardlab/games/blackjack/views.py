"""The states: which situations (hand, dealer's card) an agent can tell apart."""

from typing import NamedTuple

import numpy as np

from cardlab.core import user_code
from cardlab.games.base import Encoding, States, state_dtype
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.rules import HIT, STAY, Rules

STATE = state_dtype(1, ("dealt", np.int64), ("hand", np.int16), ("dealer", np.int8), ("dealer_hand", np.int16))
PARTS = {
    "total": ("total",),
    "total_aces": ("total", "aces"),
    "total_aces_dealer": ("total", "aces", "dealer"),
    "total_soft_dealer": ("total", "soft", "dealer"),
    "cards": ("cards", "dealer"),
}
_PER_HAND = {"total": hands.TOTAL, "aces": hands.ACES, "soft": hands.SOFT, "cards": np.arange(len(hands.TOTAL))}
_SIZES = {"total": 22, "aces": 22, "soft": 2, "dealer": hands.KINDS}


class View(NamedTuple):
    parts: tuple[str, ...]  # none for a user's own state, whose keys are its inputs
    keys: np.ndarray  # [row, part]: what the agent sees in each row of its table
    rows: np.ndarray  # [hand, dealer's card] -> row; 0 for hands of under two cards, which never decide


def situations() -> States:
    states = np.zeros(len(hands.TOTAL) * hands.KINDS, STATE)
    states["hand"], states["dealer"] = np.divmod(np.arange(len(states)), hands.KINDS)
    return states


def encoding(state: str) -> Encoding:
    return StateEncoding(state) if state in PARTS else user_code.OBSERVATIONS["blackjack"][state](Rules(state=state))


@user_code.cache
def view(state: str) -> View:
    deciding = hands.SIZE >= 2
    hand, dealer = np.meshgrid(np.flatnonzero(deciding), np.arange(hands.KINDS), indexing="ij")
    if state in PARTS:
        seen = np.stack([dealer if p == "dealer" else _PER_HAND[p][hand] for p in PARTS[state]], axis=-1).astype(int)
    else:  # Situations that give a user's encoding the same inputs share a row.
        own = encoding(state)
        seen = np.empty((hand.size, *own.shape), np.float32)
        own.observe(situations()[np.repeat(deciding, hands.KINDS)], seen)
    keys, inverse = np.unique(seen.reshape(hand.size, -1), axis=0, return_inverse=True)
    rows = np.zeros((len(deciding), hands.KINDS), np.int16)
    rows[deciding] = inverse.reshape(hand.shape)
    return View(PARTS.get(state, ()), keys, rows)


class HitOrStay(Encoding):
    """The two actions. A state of your own adds `shape` and `observe`."""

    outputs = max_actions = 2

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        out[:] = STAY, HIT


class StateEncoding(HitOrStay):
    """A state for a network: each part one-hot, and exact cards as their counts, total and softness."""

    def __init__(self, state: str) -> None:
        parts, keys, self._rows = view(state)
        columns = []
        for part, key in zip(parts, keys.T, strict=True):
            if part == "cards":
                columns += [hands.COUNTS[key] * 0.5, np.eye(_SIZES["total"])[hands.TOTAL[key]], hands.SOFT[key, None]]
            else:
                columns.append(np.eye(_SIZES[part])[key])
        self._features = np.hstack(columns, dtype=np.float32)
        self.shape = self._features.shape[1:]

    def observe(self, states: States, out: np.ndarray) -> None:
        out[:] = self._features[self._rows[states["hand"], states["dealer"]]]
