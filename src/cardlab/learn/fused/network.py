"""A `SymmetricNetwork` that plays and finds its gradients by the compiled passes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.network import HEADS
from cardlab.core.jit import kernel
from cardlab.learn.fused import layers, losses
from cardlab.learn.loss import DIAGNOSTICS, Batch
from cardlab.learn.networks import SymmetricNetwork
from cardlab.learn.optimizer import Gradient, Optimizer


class Fused:
    """It reads the optimizer's vector of weights, and gives gradients in the same layout."""

    def __init__(self, network: SymmetricNetwork, optimizer: Optimizer) -> None:
        self._weights, self._layers = optimizer.weights.numpy(), 1 + len(network.mix)
        self._width, self._outputs = network.policy.weight.shape
        named, layout = dict(network.named_parameters()), []
        for name in layers.names(self._layers):
            weight, bias = named.get(f"{name}.weight", named.get(name)), named.get(f"{name}.bias")
            assert weight is not None
            layout.append([weight.storage_offset(), -1 if bias is None else bias.storage_offset(), *weight.shape])
        self._layout = np.array(layout)

    def __call__(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        _, outputs, values = self._forward(observations.numpy())
        return torch.from_numpy(outputs), torch.from_numpy(values)

    def logits(self, table: Tensor, actions: Tensor) -> Tensor:
        out = np.empty(actions.shape, np.float32)
        _pick(table.numpy(), actions.numpy(), out)
        return torch.from_numpy(out)

    def values_and_luck(self, observations: np.ndarray, surprises: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, prices, values = self._forward(observations)
        losses.luck(surprises.reshape(len(values), -1), prices, luck := np.zeros_like(values))
        return values, luck

    def policy_gradient(
        self, whole: Batch, part: Tensor, clip: float, entropy_weight: float, value_weights: Tensor, share: float
    ) -> Gradient:
        """Of `share` times `ppo_loss` on these rows."""
        rows, scale = part.numpy(), share / len(part)
        all_observations, *turns, targets = (field.numpy() for field in whole)
        seen, logits, values = self._forward(observations := all_observations.take(rows, axis=0))
        d_logits, scratch = np.empty_like(logits), np.empty((2, *whole.actions.shape[1:]), np.float32)
        sums, errors = np.zeros(len(DIAGNOSTICS)), np.zeros(HEADS)
        losses.clipped_objective(logits, tuple(turns), rows, clip, entropy_weight, scale, scratch, d_logits, sums)
        losses.squared_error(values, targets, rows, value_weights.numpy(), scale, errors)
        sums[DIAGNOSTICS.index("value_loss")] = errors[0]
        return self._backward(observations, seen, d_logits, values), torch.from_numpy(sums / len(rows))

    def referee_gradient(self, whole: Sequence[Tensor], part: Tensor, value_weights: Tensor, share: float) -> Gradient:
        """Of `share` times the weighted sum of `Referee.squared_errors` on these rows."""
        rows, errors = part.numpy(), np.zeros(HEADS)
        observations, surprises = (field.numpy().take(rows, axis=0) for field in whole[:2])
        seen, prices, values = self._forward(observations)
        losses.luck(surprises := surprises.reshape(len(rows), -1), prices, values)
        losses.squared_error(values, whole[2].numpy(), rows, value_weights.numpy(), share / len(rows), errors)
        losses.luck_backward(surprises, values, prices)
        return self._backward(observations, seen, prices, values), torch.from_numpy(errors / len(rows))

    def _forward(self, observations: np.ndarray) -> tuple[layers.Arrays, np.ndarray, np.ndarray]:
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
