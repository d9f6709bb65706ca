"""The shared network's passes, each a few compiled calls."""

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.network import HEADS
from cardlab.core.jit import kernel
from cardlab.learn.kernels import layers, losses
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LOSS_METRICS, Batch, LossWeights
from cardlab.learn.ppo.networks import SymmetricNetwork
from cardlab.learn.ppo.optimizer import MuonStep
from cardlab.learn.ppo.passes import ActorCritic, Gradient, Passes
from cardlab.learn.ppo.referee import CriticBatch


class FusedPasses(Passes):
    """They read the optimizer's vector of weights, and give gradients in the same layout."""

    def __init__(self, network: SymmetricNetwork, config: PPOConfig, muon: MuonStep) -> None:
        super().__init__(network, config, muon)
        self._weights, self._layers = self.optimizer.weights.numpy(), 1 + len(network.mix)
        self._width, self._outputs = network.policy.weight.shape
        named, layout = dict(network.named_parameters()), []
        for name in layers.names(self._layers):
            weight, bias = named.get(f"{name}.weight", named.get(name)), named.get(f"{name}.bias")
            assert weight is not None
            layout.append([weight.storage_offset(), -1 if bias is None else bias.storage_offset(), *weight.shape])
        self._layout = np.array(layout)

    def player(self) -> ActorCritic:
        return self

    def __call__(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        _, outputs, values = self._activations(observations.numpy())
        return torch.from_numpy(outputs), torch.from_numpy(values)

    def logits(self, table: Tensor, actions: Tensor) -> Tensor:
        out = np.empty(actions.shape, np.float32)
        _pick(table.numpy(), actions.numpy(), out)
        return torch.from_numpy(out)

    def policy_gradient(self, whole: Batch, rows: Tensor, weights: LossWeights, share: float) -> Gradient:
        part, scale = rows.numpy(), share / len(rows)
        all_observations, *turns, targets = (field.numpy() for field in whole)
        hidden, logits, values = self._activations(observations := all_observations.take(part, axis=0))
        d_logits, scratch = np.empty_like(logits), np.empty((2, *whole.actions.shape[1:]), np.float32)
        sums, errors = np.zeros(len(LOSS_METRICS)), np.zeros(HEADS)
        losses.clipped_objective(
            logits, tuple(turns), part, weights.clip, weights.entropy, scale, scratch, d_logits, sums
        )
        losses.squared_error(values, targets, part, weights.values.numpy(), scale, errors)
        sums[LOSS_METRICS.index("value_loss")] = errors[0]
        return Gradient(self._backward(observations, hidden, d_logits, values), torch.from_numpy(sums / len(part)))

    def referee_values(self, observations: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, prices, values = self._activations(observations)
        losses.add_control_variates(residuals.reshape(len(values), -1), prices, controls := np.zeros_like(values))
        return values, controls

    def referee_gradient(self, whole: CriticBatch, rows: Tensor, value_weights: Tensor, share: float) -> Gradient:
        part, errors = rows.numpy(), np.zeros(HEADS)
        observations = whole.observations.numpy().take(part, axis=0)
        residuals = whole.residuals.numpy().take(part, axis=0).reshape(len(part), -1)
        hidden, prices, values = self._activations(observations)
        losses.add_control_variates(residuals, prices, values)
        # From here on, `values` and `prices` hold the loss's derivatives by them.
        losses.squared_error(values, whole.targets.numpy(), part, value_weights.numpy(), share / len(part), errors)
        losses.control_variates_backward(residuals, values, prices)
        return Gradient(self._backward(observations, hidden, prices, values), torch.from_numpy(errors / len(part)))

    def _activations(self, observations: np.ndarray) -> tuple[layers.Arrays, np.ndarray, np.ndarray]:
        """The hidden activations, the outputs [games, groups * outputs], and the values."""
        games, groups, _ = observations.shape
        hidden = tuple(_room(self._layers, rows, self._width) for rows in (games * groups, games, games))
        outputs, values = _room(games * groups, self._outputs), _room(games, HEADS)
        inputs = observations.reshape(games * groups, -1)
        layers.forward(self._weights, self._layout, inputs, (*hidden, outputs, values), _room(games, self._width))
        return hidden, outputs.reshape(games, -1), values

    def _backward(
        self, observations: np.ndarray, hidden: layers.Arrays, d_outputs: np.ndarray, d_values: np.ndarray
    ) -> list[Tensor]:
        gradient, room = _room(len(self._weights)), _room(len(self._weights))
        inputs, seen = observations.reshape(-1, observations.shape[-1]), (*hidden, d_outputs.reshape(-1, self._outputs))
        network = self._weights, self._layout, gradient, room
        layers.backward(network, inputs, (*seen, d_values), _room(len(d_values), self._width))
        return [torch.from_numpy(gradient)]


def _room(*shape: int) -> np.ndarray:
    return torch.empty(shape, dtype=torch.float32).numpy()  # Unlike NumPy, torch starts it on a cache line.


@kernel
def _pick(table: np.ndarray, actions: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(actions)):
        for slot in range(actions.shape[1]):
            out[game, slot] = table[game, max(actions[game, slot], 0)]
