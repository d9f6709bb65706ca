"""A network's weights as text: fixed-point numbers of a few digits in base 90, which `engine/network.js` reads."""

from typing import Any

import numpy as np

from cardlab.agents.trained.network import NetworkAgent, Weights
from cardlab.games.lostcities.cards import SUIT_SIZE
from cardlab.games.lostcities.flat import Flat

ALPHABET = "".join(letter for letter in map(chr, range(33, 126)) if letter not in '"<\\')  # none needs an escape
ZERO = "~"  # stands alone for a weight of 0
EXACT_DIGITS = 6  # 39 bits, where a float32 has 24
LEAST_DIGITS = 3  # 19 bits


def policy_weights(agent: NetworkAgent) -> dict[str, np.ndarray]:
    """The weights that choose a move: not the critic's, and zero for an input or output that no position uses."""
    weights = {name: array.copy() for name, array in agent.weights.items() if not name.startswith(("critic", "value"))}
    if isinstance(flat := agent.encoding(agent.trained_on), Flat):
        # A colour has three slots for wagers, but a pile's card and a move only ever name the first.
        cards = agent.trained_on.rules.suits * SUIT_SIZE
        first = weights.get("actor.0.weight", weights["policy.weight"])
        piles = first[1 : -3 * cards].reshape(-1, SUIT_SIZE, first.shape[1])
        moves = weights["policy.weight"].reshape(-1, SUIT_SIZE, flat.outputs // cards)
        piles[:, 1:3] = moves[:, 1:3] = 0
    return weights


def written(weights: Weights, digits: int) -> dict[str, Any]:
    arrays = {name: _array(array.astype(float), digits) for name, array in weights.items()}
    return {"alphabet": ALPHABET, "zero": ZERO, "digits": digits, "arrays": arrays}


def _array(array: np.ndarray, digits: int) -> dict[str, Any]:
    """A weight is (its number − `middle`) × `step`."""
    base = len(ALPHABET)
    middle = base**digits // 2
    step = float(np.abs(array).max() or 1) / (middle - 1)
    numbers = np.rint(array.ravel() / step).astype(np.int64) + middle
    places = base ** np.arange(digits - 1, -1, -1, dtype=np.int64)
    letters = np.frombuffer(ALPHABET.encode(), np.uint8)[numbers[:, None] // places % base]
    letters[numbers == middle] = [ord(ZERO)] + [0] * (digits - 1)
    return {"shape": array.shape, "middle": middle, "step": step, "text": letters[letters != 0].tobytes().decode()}
