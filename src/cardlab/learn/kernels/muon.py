"""Muon's step of ppo/optimizer.py, as one compiled call for all the matrices of a shape."""

import numpy as np
from torch import Tensor

from cardlab.core.jit import inline, kernel
from cardlab.learn.kernels.products import PLAIN, product
from cardlab.learn.ppo.optimizer import MOMENTUM, NEWTON_SCHULZ


def step(weights: Tensor, momentum: Tensor, gradient: Tensor, size: float, precision: object) -> None:
    """`muon_step` for float32 on the CPU. It overwrites `gradient`."""
    _, inputs, outputs = weights.shape
    room = np.empty((2, inputs, outputs), np.float32), np.empty((2, outputs, outputs), np.float32)
    _step(weights.numpy(), momentum.numpy(), gradient.numpy(), MOMENTUM, size, NEWTON_SCHULZ, *room)


@inline
def _combine(x: np.ndarray, own: float, y: np.ndarray, other: float) -> None:
    """x = own × x + other × y"""
    for i in range(len(x)):
        for j in range(x.shape[1]):
            x[i, j] = np.float32(own) * x[i, j] + np.float32(other) * y[i, j]


@kernel
def _step(
    weights: np.ndarray,
    momentum: np.ndarray,
    gradient: np.ndarray,
    beta: float,
    size: float,
    polynomial: tuple,
    estimates: np.ndarray,
    squares: np.ndarray,
) -> None:
    iterations, a, b, c = polynomial
    gram, factor, zero = squares[0], squares[1], squares[0][:0]
    for n in range(len(weights)):
        x, norm = gradient[n], 0.0
        _combine(momentum[n], beta, x, 1 - beta)
        _combine(x, 1 - beta, momentum[n], beta)
        for value in x.flat:
            norm += value * value
        _combine(x, 1 / (np.sqrt(norm) + 1e-12), x, 0.0)
        for iteration in range(iterations):
            product(x.T, x, zero, gram, PLAIN)
            product(gram, gram, zero, factor, PLAIN)
            _combine(factor, c, gram, b)
            for i in range(len(factor)):
                factor[i, i] += a
            product(x, factor, zero, estimates[iteration % 2], PLAIN)
            x = estimates[iteration % 2]
        _combine(weights[n], 1.0, x, -size)
