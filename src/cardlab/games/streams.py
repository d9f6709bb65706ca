"""Explicit random streams. A stream is one uint64, stepped by SplitMix64 (Steele et al., 2014)."""

from enum import IntEnum

import numpy as np

from cardlab.core.jit import inline, kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


class Purpose(IntEnum):
    """Each use of randomness has its own streams, so no seed makes evaluation replay a training deal."""

    TRAINING = 0
    EXPLORATION = 1
    MONITORING = 2
    EVALUATION = 3
    ARENA = 4
    SELECTION = 5
    SEARCH = 6
    PLAY = 7
    CHOICES = 8


def spawn(seed: int, purpose: Purpose, count: int) -> np.ndarray:
    """`count` independent streams. A longer list begins with the shorter one."""
    return np.random.SeedSequence(seed, spawn_key=(int(purpose),)).generate_state(count, np.uint64)


@inline
def bits(stream: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The stream's next state, and 64 random bits."""
    stream += _STEP
    mixed = (stream ^ (stream >> np.uint64(30))) * _MIX_1
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _MIX_2
    return stream, mixed ^ (mixed >> np.uint64(31))


@inline
def below(stream: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """The stream's next state, and an integer in [0, bound)."""
    stream, random = bits(stream)
    return stream, int(np.int64(((random >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@inline
def uniform(stream: np.uint64) -> tuple[np.uint64, float]:
    """The stream's next state, and a float in [0, 1)."""
    stream, random = bits(stream)
    return stream, float(np.int64(random >> np.uint64(11))) * 2.0**-53


def integers(streams: np.ndarray, bound: int) -> np.ndarray:
    """One integer in [0, bound) from each stream, which moves on."""
    out = np.empty(len(streams), np.int32)
    _integers(streams, bound, out)
    return out


@kernel
def _integers(streams: np.ndarray, bound: int, out: np.ndarray) -> None:
    for i in range(len(streams)):
        streams[i], out[i] = below(streams[i], bound)
