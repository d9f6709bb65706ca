"""The shared network's passes, each a few compiled calls."""

import functools
import threading
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.network import HEADS
from cardlab.core.jit import kernel
from cardlab.learn.kernels import layers, losses
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LOSS_METRICS, Batch, LossWeights
from cardlab.learn.ppo.networks import SymmetricNetwork
from cardlab.learn.ppo.optimizer import Optimizer
from cardlab.learn.ppo.passes import ActorCritic, Gradient, Passes
from cardlab.learn.ppo.referee import CriticBatch


class _Room(NamedTuple):
    """The arrays of one thread's passes over batches of one shape. Each pass overwrites the last one's."""

    observations: np.ndarray  # for a minibatch's
    seen: layers.Arrays  # the activations
    context: np.ndarray
    transposed: np.ndarray  # for any one weight
    outputs: np.ndarray  # a view of those in `seen`, as [games, groups * outputs]
    values: np.ndarray


def _room(depth: int, width: int, outputs: int, thread: int, shape: tuple[int, ...]) -> _Room:
    games, groups, inputs = shape
    hidden = (_empty(depth, rows, width) for rows in (games * groups, games, games))
    table, values = _empty(games * groups, outputs), _empty(games, HEADS)
    work = _empty(games, width), _empty(width * max(inputs, width, outputs, HEADS))
    return _Room(_empty(*shape), (*hidden, table, values), *work, table.reshape(games, -1), values)


class FusedPasses(Passes):
    """They read the optimizer's vector of weights, and give gradients in the same layout."""

    def __init__(self, network: SymmetricNetwork, config: PPOConfig, optimizer: type[Optimizer]) -> None:
        super().__init__(network, config, optimizer)
        self._weights, self._layers = self.optimizer.weights.numpy(), 1 + len(network.mix)
        named, layout = dict(network.named_parameters()), []
        for name in layers.names(self._layers):
            weight, bias = named.get(f"{name}.weight", named.get(name)), named.get(f"{name}.bias")
            assert weight is not None
            layout.append([weight.storage_offset(), -1 if bias is None else bias.storage_offset(), *weight.shape])
        self._layout = np.array(layout)
        new_room = functools.partial(_room, self._layers, *network.policy.weight.shape)
        self._room = functools.lru_cache(maxsize=3 * config.shards)(new_room)

    def player(self) -> ActorCritic:
        return self

    def __call__(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        room = self._forward_pass(observations.numpy())
        return torch.from_numpy(room.outputs), torch.from_numpy(room.values)

    def logits(self, table: Tensor, actions: Tensor) -> Tensor:
        out = np.empty(actions.shape, np.float32)
        _pick(table.numpy(), actions.numpy(), out)
        return torch.from_numpy(out)

    def policy_gradient(self, whole: Batch, rows: Tensor, weights: LossWeights, share: float) -> Gradient:
        part, scale = rows.numpy(), share / len(rows)
        observations, *turns, targets = (field.numpy() for field in whole)
        room = self._forward_pass(observations, part)
        logits, scratch = room.outputs.copy(), np.empty((2, *turns[0].shape[1:]), np.float32)
        sums, errors = np.zeros(len(LOSS_METRICS)), np.zeros(HEADS)
        # From here on, the room's outputs and values hold the loss's derivatives by them.
        losses.clipped_objective(
            logits, tuple(turns), part, float(weights.clip), float(weights.entropy), scale, scratch, room.outputs, sums
        )
        losses.squared_error(room.values, targets, part, weights.values.numpy(), scale, errors)
        sums[LOSS_METRICS.index("value_loss")] = errors[0]
        return Gradient(self._backward_pass(room), torch.from_numpy(sums / len(part)))

    def referee_values(self, observations: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        room, controls = self._forward_pass(observations), np.zeros((len(observations), HEADS), np.float32)
        losses.add_control_variates(residuals.reshape(len(controls), -1), room.outputs, controls)
        return room.values.copy(), controls

    def referee_gradient(self, whole: CriticBatch, rows: Tensor, value_weights: Tensor, share: float) -> Gradient:
        part, errors = rows.numpy(), np.zeros(HEADS)
        residuals = whole.residuals.numpy().take(part, axis=0).reshape(len(part), -1)
        room = self._forward_pass(whole.observations.numpy(), part)
        prices, values = room.outputs, room.values
        losses.add_control_variates(residuals, prices, values)
        # From here on, `values` and `prices` hold the loss's derivatives by them.
        losses.squared_error(values, whole.targets.numpy(), part, value_weights.numpy(), share / len(part), errors)
        losses.control_variates_backward(residuals, values, prices)
        return Gradient(self._backward_pass(room), torch.from_numpy(errors / len(part)))

    def _forward_pass(self, observations: np.ndarray, rows: np.ndarray | None = None) -> _Room:
        """On these rows of the observations, or on all."""
        shape = observations.shape if rows is None else (len(rows), *observations.shape[1:])
        room = self._room(threading.get_ident(), shape)
        if rows is not None:
            observations = observations.take(rows, 0, room.observations, "clip")  # The default mode copies twice.
        layers.forward(self._weights, self._layout, observations.reshape(-1, shape[-1]), room.seen, room.context)
        return room

    def _backward_pass(self, room: _Room) -> list[Tensor]:
        """After a forward pass on some rows."""
        gradient = torch.empty(len(self._weights), dtype=torch.float32)
        network = self._weights, self._layout, gradient.numpy(), room.transposed
        layers.backward(network, room.observations.reshape(-1, room.observations.shape[-1]), room.seen, room.context)
        return [gradient]


def _empty(*shape: int) -> np.ndarray:
    return torch.empty(shape, dtype=torch.float32).numpy()  # Unlike NumPy, torch starts it on a cache line.


@kernel
def _pick(table: np.ndarray, actions: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(actions)):
        for slot in range(actions.shape[1]):
            out[game, slot] = table[game, max(actions[game, slot], 0)]
