"""A second critic, which sees both hands and so can tell a good move from good luck.

An advantage is mostly noise: the cards drawn next, and the opponent's hand coming to light. The
referee values a position with the hands face up, and prices each card that could be drawn. The
price of the card that came, less the mean price, is the turn's *luck*, and is taken out of the
rewards. Luck has a mean of 0 whatever the move and however wrong the prices, so this adds no bias.
The idea is that of AIVAT (Burch et al., 2018), here applied to training.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.network import HEADS
from cardlab.games.base import OpenView, States, take
from cardlab.learn.networks import SymmetricNetwork

_CHUNK = 256  # turns at a time, so that activations stay in the processor's cache


class Lessons(NamedTuple):
    """Turns for the referee to learn from."""

    view: OpenView
    before: States
    after: States
    targets: np.ndarray  # [turns, heads]: the return with this turn's luck in it, and no later luck


class Referee(SymmetricNetwork):
    """In place of logits, a group's outputs are the prices of its cards, for each of the critic's heads."""

    def __init__(self, view: OpenView, width: int, layers: int, seed: int) -> None:
        super().__init__(view.shape[-1], view.cards * HEADS, width, layers, torch.Generator().manual_seed(seed))

    @torch.no_grad()
    def judge(self, view: OpenView, before: States, after: States) -> tuple[np.ndarray, np.ndarray]:
        """The mover's values before each turn, and its luck in the turn. Both are [turns, heads]."""
        chunks = (slice(start, start + _CHUNK) for start in range(0, len(before), _CHUNK))
        values, luck = zip(*(self._values_and_luck(view, before[rows], after[rows]) for rows in chunks), strict=True)
        return torch.cat(values).cpu().numpy(), torch.cat(luck).cpu().numpy()

    def errors(self, lessons: Lessons, rows: np.ndarray) -> Tensor:
        """Each head's mean squared error on these rows."""
        values, luck = self._values_and_luck(lessons.view, take(lessons.before, rows), take(lessons.after, rows))
        return (values + luck - self._tensor(lessons.targets[rows])).square().mean(0)

    def _values_and_luck(self, view: OpenView, before: States, after: States) -> tuple[Tensor, Tensor]:
        prices, values = self(self._tensor(view.observe(before)))
        surprises = self._tensor(view.surprises(before, after)).view(len(before), 1, -1)
        return values, torch.bmm(surprises, prices.view(len(before), -1, HEADS).float())[:, 0]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.value.bias.device)
