"""The ability of a game to be played on a GPU."""

from typing import Protocol, runtime_checkable

import numpy as np

from cardlab.games import abilities
from cardlab.games.base import Game, States


@runtime_checkable
class PlaysOnGPU(Protocol):
    """For a two-player game whose kernels are `jit.portable`.

    Its `restart`, `step_legal`, encoding and open view then take the arrays of `learn/gpu/` as well as NumPy's. They
    may only pass them to such kernels, reshape or fill them, and allocate others with `like=states`.
    """

    def is_portable(self) -> bool:
        """Whether that holds under this choice of rules and observation."""

    def step_legal(self, states: States, moves: np.ndarray) -> None:
        """`step` without its check of the moves, which would wait for the device."""


def is_portable(game: Game) -> bool:
    return isinstance(game, PlaysOnGPU) and game.is_portable()


def on_gpu(game: Game) -> PlaysOnGPU:
    return abilities.require(game, PlaysOnGPU, "playing on a GPU needs portable kernels")
