"""What training remembers of each decision that it has met, up to a fixed number of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cardlab.games.base import Encoding
from cardlab.learn.mmd.decisions import Decisions


class Notes(NamedTuple):
    """Each is [decisions, max_actions]."""

    targets: np.ndarray  # the log-probabilities that the policy network was last asked to give
    magnets: np.ndarray  # a slow copy of those
    totals: np.ndarray  # the weighted sum of the probabilities that it has really played with


class DecisionMemory:
    """It does the job of the reservoirs in Deep CFR (Brown et al., 2019), but a decision that recurs takes no new room.

    When it is full, the decisions with the least `totals` go: the rare and the old.
    """

    def __init__(self, encoding: Encoding, size: int) -> None:
        self._size, actions = size, (0, encoding.max_actions)
        observations = np.zeros((0, *encoding.shape), np.float32)
        self.decisions = Decisions(np.zeros(0, np.uint64), observations, np.zeros(actions, np.int16))
        self.notes = Notes(*np.zeros((3, *actions)))

    def admit(self, decisions: Decisions, log_probs: np.ndarray) -> np.ndarray:
        """The rows of these distinct decisions. A new one's notes start from the policy's `log_probs`."""
        known = len(self.decisions.keys)
        self.decisions, rows = Decisions.joined([self.decisions, decisions]).distinct()
        fresh = log_probs[rows[known:] >= known]
        self.notes = Notes(*map(np.concatenate, zip(self.notes, (fresh, fresh, np.zeros(fresh.shape)), strict=True)))
        return rows[known:]

    def trim(self) -> None:
        weights = self.notes.totals.sum(axis=1)
        kept = np.argsort(-weights, kind="stable")[: min(self._size, np.count_nonzero(weights))]
        self.decisions, self.notes = self.decisions.at(kept), Notes(*(column[kept] for column in self.notes))

    def averages(self) -> np.ndarray:
        return self.notes.totals / self.notes.totals.sum(axis=1, keepdims=True)

    def state_dict(self) -> dict[str, np.ndarray]:
        """A checkpoint's arrays keep their shapes, so they are padded to the memory's size."""
        count, columns = len(self.decisions.keys), self.decisions._asdict() | self.notes._asdict()
        padded = {
            name: np.pad(own, [(0, self._size - count), *[(0, 0)] * (own.ndim - 1)]) for name, own in columns.items()
        }
        return padded | {"count": np.array(count)}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.decisions = Decisions(*(state[name][: state["count"]].copy() for name in Decisions._fields))
        self.notes = Notes(*(state[name][: state["count"]].copy() for name in Notes._fields))
