"""Telling which decisions look the same, so that a network runs once for each distinct one.

A *decision* is an observation with a list of legal actions. A small game has few, however many hands are played.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardlab.core.jit import kernel


class Decisions(NamedTuple):
    keys: np.ndarray  # a 64-bit hash of the other two
    observations: np.ndarray
    actions: np.ndarray  # [decisions, max_actions], padded with NO_ACTION

    @classmethod
    def of(cls, observations: np.ndarray, actions: np.ndarray) -> "Decisions":
        words, keys = observations.reshape(len(observations), -1).view(np.uint32), np.empty(len(actions), np.uint64)
        _hash(words, actions.view(np.uint16), _multipliers(words.shape[1] + actions.shape[1]), keys)
        return cls(keys, observations, actions)

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, rows: np.ndarray | slice) -> "Decisions":
        return Decisions(*(column[rows] for column in self))

    def distinct(self) -> tuple["Decisions", np.ndarray]:
        """The distinct ones in the order of their first appearance, and each decision's row among them."""
        firsts, rows = np.empty((2, len(self.keys)), np.int64)
        table = np.full(2 << len(self.keys).bit_length(), -1, np.int32)
        return self.at(firsts[: _group(self.keys, table, firsts, rows)]), rows


@functools.cache
def _multipliers(count: int) -> np.ndarray:
    return np.random.SeedSequence(0).generate_state(count, np.uint64) | np.uint64(1)


@kernel
def _hash(words: np.ndarray, actions: np.ndarray, multipliers: np.ndarray, keys: np.ndarray) -> None:
    """A random linear hash. The low bits of a round float are all 0, so the high ones are folded into them."""
    for i in range(len(keys)):
        key = np.uint64(0)
        for j in range(words.shape[1]):
            key += np.uint64(words[i, j] ^ (words[i, j] >> 20)) * multipliers[j]
        for j in range(actions.shape[1]):
            key += np.uint64(actions[i, j]) * multipliers[words.shape[1] + j]
        keys[i] = key


@kernel
def _group(keys: np.ndarray, table: np.ndarray, firsts: np.ndarray, rows: np.ndarray) -> int:
    """A hash table with open addressing, which is several times as fast as `np.unique`. Returns the count."""
    count, mask = 0, len(table) - 1
    for i in range(len(keys)):
        place = np.int64(keys[i] >> np.uint64(32)) & mask
        while table[place] >= 0 and keys[firsts[table[place]]] != keys[i]:
            place = (place + 1) & mask
        if table[place] < 0:
            table[place], firsts[count] = count, i
            count += 1
        rows[i] = table[place]
    return count
