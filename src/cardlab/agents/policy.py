"""A policy's probabilities for a batch of games, and how moves are taken from them."""

from typing import NamedTuple, Self

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.base import Policy, States, take
from cardlab.games.streams import integers

_GRAIN = 2**30  # A sampled number is one of this many.
_DRAWS = 5040  # divisible by 1 to 10
_ROWS = 22 * _DRAWS  # games that a policy is given at once


class UnknownProbabilities(CardlabError):
    """A bot or a function plays at random, and does not say with what probabilities."""


class Distribution(NamedTuple):
    """Three arrays with an entry for each game and move, sorted by game. A move that is left out has probability 0."""

    rows: np.ndarray  # the game's index in its batch
    moves: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def certain(cls, moves: np.ndarray) -> Self:
        """One move for each game."""
        return cls(np.arange(len(moves)), np.asarray(moves), np.ones(len(moves)))

    @classmethod
    def from_table(cls, table: np.ndarray) -> Self:
        """The reverse of `table`."""
        rows, moves = np.nonzero(table)
        return cls(rows, moves, table[rows, moves])

    def table(self, moves: int) -> np.ndarray:
        """The probabilities as [games, moves], for a game whose moves are the numbers below `moves`."""
        table = np.zeros((self.rows.max(initial=-1) + 1, moves))
        np.add.at(table, (self.rows, self.moves), self.probabilities)
        return table

    def likeliest(self) -> np.ndarray:
        """Each game's most probable move, and the first on a tie."""
        return self.moves[np.lexsort((-self.probabilities, self.rows))[self._starts()]].astype(np.int32)

    def sample(self, streams: np.ndarray) -> np.ndarray:
        """One move for each game, drawn with one number from its stream."""
        starts = self._starts()
        slots = np.arange(len(self.rows)) - starts[self.rows]
        cumulative = Distribution(self.rows, slots, self.probabilities).table(slots.max(initial=0) + 1).cumsum(axis=1)
        numbers = (integers(streams, _GRAIN) + 0.5) / _GRAIN * cumulative[:, -1]
        return self.moves[starts + (cumulative < numbers[:, None]).sum(axis=1)].astype(np.int32)

    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.rows, prepend=-1))


def evenly_spread(count: int) -> np.ndarray:
    """Streams whose next numbers lie evenly over their range. This runs SplitMix64 (`streams.bits`) backwards."""
    bits = ((np.arange(count) + 0.5) / count * 2.0**64).astype(np.uint64)
    for shift, factor in ((31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1)):
        bits = (bits ^ bits >> np.uint64(shift) ^ bits >> np.uint64(2 * shift)) * np.uint64(pow(factor, -1, 2**64))
    return bits - np.uint64(0x9E3779B97F4A7C15)


def frequencies(policy: Policy, states: States) -> Distribution:
    """The probabilities of a policy that only gives moves, found by trying it with evenly spread random numbers.

    They are exact if it draws nothing, or one number with up to ten outcomes. Otherwise they are estimates.
    """
    streams = evenly_spread(len(states))
    moves = policy(states, streams)
    if (streams == evenly_spread(len(states))).all():
        return Distribution.certain(moves)
    draws = _DRAWS * max(1, _ROWS // (_DRAWS * len(states)))
    spread, at_once, parts = evenly_spread(draws), _ROWS // draws, []
    for start in range(0, len(states), at_once):
        rows = np.arange(start, min(start + at_once, len(states))).repeat(draws)
        moves = policy(take(states, rows), np.resize(spread, len(rows)))
        parts.append(np.unique(rows.astype(np.int64) << 32 | moves, return_counts=True))
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    return Distribution(keys >> 32, keys & 0xFFFFFFFF, counts / draws)
