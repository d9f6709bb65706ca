"""The referee: a second critic, which sees both hands and so can tell a good move from good cards.

An advantage is mostly noise from the cards that are drawn next and from the opponent's hidden
hand. The referee removes both. It values a position with the hands face up, as an asymmetric
critic does (Pinto et al., 2018), and it gives a price to each card that could be drawn. A turn's
control variate is

    c = Σ price(card) × residual(card),    residual(card) = [the card was drawn] − P(the card is drawn)

and c is subtracted from the turn's reward. The chance residuals have a mean of 0 whatever the move,
so c has a mean of 0 however wrong the prices are: it lowers the variance and adds no bias. This is
the chance correction of AIVAT (Burch et al., 2018), applied to training.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from cardlab.agents.trained.network import HEADS
from cardlab.games.abilities import OpenView
from cardlab.learn.ppo.networks import SymmetricNetwork


class CriticBatch(NamedTuple):
    """Turns for the referee to learn from. Every field's first axis is the turn."""

    observations: Tensor  # with the hands face up
    residuals: Tensor  # [turns, groups, cards]
    targets: Tensor  # [turns, heads]: the return, with the chance of this turn left in and all later chance taken out


def build(view: OpenView, width: int, layers: int, seed: int) -> SymmetricNetwork:
    """In place of logits, a group's outputs are the prices of its cards, for each of the critic's heads."""
    return SymmetricNetwork(view.shape[-1], view.cards * HEADS, width, layers, torch.Generator().manual_seed(seed))


def control_variates(residuals: Tensor, prices: Tensor) -> Tensor:
    """c = Σ price × residual, [turns, heads]."""
    turns = len(prices)
    return torch.bmm(residuals.view(turns, 1, -1), prices.view(turns, -1, HEADS).float())[:, 0]


def squared_errors(prices: Tensor, values: Tensor, batch: CriticBatch) -> Tensor:
    """For each head, mean[(V + c − target)²]. The one loss fits both the values and the prices."""
    return (values + control_variates(batch.residuals, prices) - batch.targets).square().mean(0)
