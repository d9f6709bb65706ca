"""The two built-in networks, and how each wants an observation laid out: as one row, or as a row for each group."""

import numpy as np

from cardlab.games.base import Encoding, States

MLP, SHARED = BUILT_IN = "mlp", "shared"


def arranged(encoding: Encoding, network: str | None) -> Encoding:
    """`encoding` for this `agent.network`. One that is not built in takes it as it is."""
    if network == MLP and len(encoding.shape) > 1:
        return Flattened(encoding)
    return encoding.grouped() if network == SHARED else encoding


class Flattened(Encoding):
    """An encoding's groups, end to end."""

    def __init__(self, groups: Encoding) -> None:
        self._groups = groups
        count, inputs = groups.shape
        self.shape, self.outputs = (count * inputs,), count * groups.outputs
        self.max_actions, self.stages = groups.max_actions, groups.stages
        self.prior = None if groups.prior is None else np.tile(groups.prior, count)

    def observe(self, states: States, out: np.ndarray) -> None:
        self._groups.observe(states, out.reshape(len(out), *self._groups.shape))

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        self._groups.actions(states, chosen, stage, out)

    def moves_in(self, states: States, chosen: np.ndarray) -> np.ndarray:
        return self._groups.moves_in(states, chosen)
