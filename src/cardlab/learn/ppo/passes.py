"""A network's forward and backward passes, by torch's autograd. `learn/kernels/` has faster ones for the CPU."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import Batch, LossWeights, ppo_loss
from cardlab.learn.ppo.networks import Network
from cardlab.learn.ppo.optimizer import Optimizer
from cardlab.learn.ppo.referee import CriticBatch, control_variates, squared_errors


class ActorCritic(Protocol):
    """The two halves of a forward pass, as networks.py defines them."""

    def __call__(self, observations: Tensor, /) -> tuple[Tensor, Tensor]: ...
    def logits(self, hidden: Tensor, actions: Tensor, /) -> Tensor: ...


class Gradient(NamedTuple):
    parts: Sequence[Tensor]  # They join to one vector, laid out like the optimizer's weights.
    metrics: Tensor


class Passes:
    """A network with its optimizer, and the ways in which PPO runs it."""

    def __init__(self, network: Network, config: PPOConfig, optimizer: type[Optimizer] = Optimizer) -> None:
        self.network, self.optimizer = network, optimizer(network, config)
        self.device = self.optimizer.weights.device
        self._forward: ActorCritic = network
        self._is_bfloat16 = config.precision == "bfloat16"

    def precision(self) -> AbstractContextManager:
        """The context in which the policy's layers run. A CUDA graph cannot be captured with autocast's cache."""
        return (
            torch.autocast(self.device.type, torch.bfloat16, cache_enabled=False)
            if self._is_bfloat16
            else nullcontext()
        )

    def player(self) -> ActorCritic:
        """The network for one rollout, during which its weights stand still."""
        return self._forward

    def policy_gradient(self, whole: Batch, rows: Tensor, weights: LossWeights, share: float) -> Gradient:
        """The gradient of `share` times `ppo_loss` on these rows."""
        batch = Batch(*(field.index_select(0, rows) for field in whole))
        with self.precision():
            hidden, values = self._forward(batch.observations)
            logits = self._forward.logits(hidden, batch.actions.flatten(1)).view(batch.actions.shape)
        loss, metrics = ppo_loss(logits, values, batch, weights)
        return Gradient(self.optimizer.gradient(loss * share), metrics)

    @torch.no_grad()
    def referee_values(self, observations: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The referee's values and control variates, both [turns, heads]."""
        prices, values = self._forward(torch.from_numpy(observations).to(self.device))
        return values.cpu().numpy(), control_variates(torch.from_numpy(residuals).to(self.device), prices).cpu().numpy()

    def referee_gradient(self, whole: CriticBatch, rows: Tensor, value_weights: Tensor, share: float) -> Gradient:
        """The gradient of `share` times the referee's weighted `squared_errors` on these rows."""
        batch = CriticBatch(*(field.index_select(0, rows) for field in whole))
        errors = squared_errors(*self._forward(batch.observations), batch)
        return Gradient(self.optimizer.gradient(errors @ value_weights * share), errors.detach())
