"""A second critic, which sees both hands and so can tell a good move from good luck.

An advantage is mostly noise: the cards drawn next, and the opponent's hand coming to light. The
referee values a position with the hands face up, and prices each card that could be drawn. The
price of the card that came, less the mean price, is the turn's *luck*, and is taken out of the
rewards. Luck has a mean of 0 whatever the move and however wrong the prices, so this adds no bias.
The other seat's reward loses the share of that luck which is its own, so each reward keeps its meaning.
The idea is that of AIVAT (Burch et al., 2018), here applied to training.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.network import HEADS
from cardlab.games.base import OpenView, States, take
from cardlab.learn.fused.network import Fused
from cardlab.learn.networks import SymmetricNetwork

_CHUNK = 256  # turns at a time, so that activations stay in the processor's cache


class Lessons(NamedTuple):
    """Turns for the referee to learn from."""

    view: OpenView
    before: States
    after: States
    targets: np.ndarray  # [turns, heads]: the return with this turn's luck in it, and no later luck


class Examples(NamedTuple):
    """Lessons as the referee sees them, on its device."""

    observations: Tensor
    surprises: Tensor
    targets: Tensor


class Referee(SymmetricNetwork):
    """In place of logits, a group's outputs are the prices of its cards, for each of the critic's heads."""

    fused: Fused | None = None  # judges in its place, if set

    def __init__(self, view: OpenView, width: int, layers: int, seed: int) -> None:
        super().__init__(view.shape[-1], view.cards * HEADS, width, layers, torch.Generator().manual_seed(seed))

    def judge(self, view: OpenView, before: States, after: States) -> tuple[np.ndarray, np.ndarray]:
        """The mover's values before each turn, and its luck in the turn. Both are [turns, heads]."""
        size, judge = _CHUNK if self.value.bias.is_cpu else len(before), self.fused or self
        chunks = ((before[start : start + size], after[start : start + size]) for start in range(0, len(before), size))
        parts = [judge.values_and_luck(view.observe(old), view.surprises(old, new)) for old, new in chunks]
        values, luck = map(np.concatenate, zip(*parts, strict=True))
        return values, luck

    @torch.no_grad()
    def values_and_luck(self, observations: np.ndarray, surprises: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, luck = self._values_and_luck(self._tensor(observations), self._tensor(surprises))
        return values.cpu().numpy(), luck.cpu().numpy()

    def examples(self, lessons: Lessons, rows: np.ndarray) -> Examples:
        before, after = take(lessons.before, rows), take(lessons.after, rows)
        fields = lessons.view.observe(before), lessons.view.surprises(before, after), lessons.targets[rows]
        return Examples(*map(self._tensor, fields))

    def squared_errors(self, examples: Examples) -> Tensor:
        """For each head, mean[(V + luck − target)²]."""
        values, luck = self._values_and_luck(examples.observations, examples.surprises)
        return (values + luck - examples.targets).square().mean(0)

    def errors(self, lessons: Lessons, rows: np.ndarray) -> Tensor:
        """Each head's mean squared error on these rows."""
        return self.squared_errors(self.examples(lessons, rows))

    def _values_and_luck(self, observations: Tensor, surprises: Tensor) -> tuple[Tensor, Tensor]:
        prices, values = self(observations)
        return values, torch.bmm(surprises.view(len(values), 1, -1), prices.view(len(values), -1, HEADS).float())[:, 0]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.value.bias.device)
