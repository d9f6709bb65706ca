"""The gradient step of ppo/optimizer.py, in a few compiled calls."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from cardlab.core.jit import inline, kernel
from cardlab.learn.kernels.products import PLAIN, product
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.optimizer import EPSILON, MOMENTUM, NEWTON_SCHULZ, SQUARES_DECAY, Optimizer, muon_scale


class FusedOptimizer(Optimizer):
    """For float32 on the CPU. Its arrays are views of the tensors that a checkpoint stores."""

    def __init__(self, network: nn.Module, config: PPOConfig) -> None:
        super().__init__(network, config)
        weights, mean, square = (vector.numpy() for vector in (self.weights, self.mean, self.square))
        self._gradient, self._steps = np.empty_like(weights), self.steps.numpy()
        self._for_adam = [vector[self._adam] for vector in (weights, mean, square, self._gradient)]
        self._for_muon = [
            (
                *(vector[part].reshape(-1, inputs, outputs) for vector in (weights, mean, self._gradient)),
                np.empty((2, inputs, outputs), np.float32),
                np.empty((2, outputs, outputs), np.float32),
            )
            for part, (inputs, outputs) in self._muon
        ]

    def step(self, gradients: Sequence[Sequence[Tensor]], learning_rate: float | Tensor) -> None:
        gradient, rate = self._gradient, float(learning_rate)
        gradient.fill(0)
        for parts in gradients:
            start = 0
            for part in parts:
                gradient[start : start + part.numel()] += part.numpy().ravel()
                start += part.numel()
        _clip(gradient, float(self._max_norm))
        for (_, shape), arrays in zip(self._muon, self._for_muon, strict=True):
            _muon(arrays, rate * muon_scale(shape))
        self._steps += 1
        weights, mean, square, rest = self._for_adam
        _adam(weights, mean, square, rest, float(self._steps), rate)


@kernel
def _clip(gradient: np.ndarray, max_norm: float) -> None:
    scale = np.float32(min(1.0, max_norm / (_norm(gradient) + 1e-6)))
    for i in range(len(gradient)):
        gradient[i] *= scale


@inline
def _norm(x: np.ndarray) -> float:
    total = 0.0
    for value in x.flat:
        total += value * value
    return np.sqrt(total)


@kernel
def _adam(
    weights: np.ndarray, mean: np.ndarray, square: np.ndarray, gradient: np.ndarray, steps: float, rate: float
) -> None:
    size, correction = rate / (1 - MOMENTUM**steps), 1 / np.sqrt(1 - SQUARES_DECAY**steps)
    for i in range(len(weights)):
        mean[i] = MOMENTUM * mean[i] + (1 - MOMENTUM) * gradient[i]
        square[i] = SQUARES_DECAY * square[i] + (1 - SQUARES_DECAY) * gradient[i] * gradient[i]
        weights[i] -= size * mean[i] / (np.sqrt(square[i]) * correction + EPSILON)


@inline
def _combine(x: np.ndarray, own: float, y: np.ndarray, other: float) -> None:
    """x = own × x + other × y"""
    for i in range(len(x)):
        for j in range(x.shape[1]):
            x[i, j] = np.float32(own) * x[i, j] + np.float32(other) * y[i, j]


@kernel
def _muon(arrays: tuple[np.ndarray, ...], size: float) -> None:
    """`muon_step` for all the matrices of a shape. It overwrites `gradient`, and works in the last two arrays."""
    weights, momentum, gradient, estimates, squares = arrays
    iterations, a, b, c = NEWTON_SCHULZ
    gram, factor, zero = squares[0], squares[1], squares[0][:0]
    for n in range(len(weights)):
        x = gradient[n]
        _combine(momentum[n], MOMENTUM, x, 1 - MOMENTUM)
        _combine(x, 1 - MOMENTUM, momentum[n], MOMENTUM)
        _combine(x, 1 / (_norm(x) + 1e-12), x, 0.0)
        for iteration in range(iterations):
            product(x.T, x, zero, gram, PLAIN)
            product(gram, gram, zero, factor, PLAIN)
            _combine(factor, c, gram, b)
            for i in range(len(factor)):
                factor[i, i] += a
            product(x, factor, zero, estimates[iteration % 2], PLAIN)
            x = estimates[iteration % 2]
        _combine(weights[n], 1.0, x, -size)
