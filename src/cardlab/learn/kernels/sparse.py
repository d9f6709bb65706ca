"""Two linear layers for the CPU that skip work whose result is zero or unused.

Of `flat901`'s 901 inputs about 35 are non-zero, and of its 720 actions about 40 are legal, so the
first and last layers need about a twentieth of their multiplications.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.core.jit import inline, vectorised_kernel
from cardlab.games.base import NO_ACTION

_BAND = 16  # rows that are transposed together, to fill a cache line


class NonZeros(NamedTuple):
    """A batch of inputs, and the columns in which each row is non-zero."""

    inputs: np.ndarray
    columns: np.ndarray
    counts: np.ndarray


def non_zeros(inputs: Tensor) -> NonZeros:
    found = NonZeros(inputs.numpy(), np.empty(inputs.shape, np.uint16), np.empty(len(inputs), np.int64))
    _find(*found)
    return found


def linear(inputs: NonZeros, weight: Tensor, bias: Tensor) -> Tensor:
    """inputs @ weight + bias. No gradient flows to the inputs."""
    return _SparseInputs.apply(inputs, weight, bias)


def some_outputs(hidden: Tensor, weight: Tensor, bias: Tensor, actions: Tensor) -> Tensor:
    """The columns `actions` of hidden @ weight + bias, with 0 at the padding."""
    return _SomeOutputs.apply(hidden, weight, bias, actions.contiguous().numpy())


def transposed(matrix: Tensor) -> Tensor:
    """matrix.T.contiguous(), which torch is slow at."""
    if matrix.T.is_contiguous():
        return matrix.T
    out = torch.empty(matrix.shape[::-1])
    _transpose(*_arrays(matrix, out))
    return out


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


class _SparseInputs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: NonZeros, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.inputs = inputs
        out = torch.empty(len(inputs.inputs), len(bias))
        _add_rows(*inputs, *_arrays(weight, bias, out))
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,) = gradients
        weight_gradient = torch.zeros(ctx.inputs.inputs.shape[1], gradient.shape[1])
        _add_rows_backward(*ctx.inputs, *_arrays(gradient, weight_gradient))
        return None, weight_gradient, gradient.sum(0)


class _SomeOutputs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, actions: np.ndarray) -> Tensor:
        ctx.actions, rows = actions, transposed(weight)
        ctx.save_for_backward(hidden, rows, bias)
        out = torch.zeros(actions.shape)
        _dot_rows(actions, *_arrays(hidden, rows, bias, out))
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        hidden, rows, _ = ctx.saved_tensors
        results = [torch.zeros_like(tensor) for tensor in ctx.saved_tensors]
        _dot_rows_backward(ctx.actions, *_arrays(hidden, rows, *gradients, *results))
        return results[0], transposed(results[1]), results[2], None


@inline
def _add_scaled(target: np.ndarray, scale: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += scale * source[i]


@vectorised_kernel
def _transpose(matrix: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(matrix), _BAND):
        band = matrix[start : start + _BAND]
        for column in range(len(out)):
            target = out[column, start:]
            for row in range(len(band)):
                target[row] = band[row, column]


@vectorised_kernel
def _find(inputs: np.ndarray, columns: np.ndarray, counts: np.ndarray) -> None:
    for game in range(len(inputs)):
        count = np.uint64(0)
        for column in range(inputs.shape[1]):
            columns[game, count] = column
            count += np.uint64(inputs[game, column] != 0)
        counts[game] = count


@vectorised_kernel
def _add_rows(
    inputs: np.ndarray, columns: np.ndarray, counts: np.ndarray, weight: np.ndarray, bias: np.ndarray, out: np.ndarray
) -> None:
    for game in range(len(inputs)):
        for i in range(len(bias)):
            out[game, i] = bias[i]
        for column in columns[game, : counts[game]]:
            _add_scaled(out[game], inputs[game, column], weight[column])


@vectorised_kernel
def _add_rows_backward(
    inputs: np.ndarray, columns: np.ndarray, counts: np.ndarray, gradient: np.ndarray, out: np.ndarray
) -> None:
    for game in range(len(inputs)):
        for column in columns[game, : counts[game]]:
            _add_scaled(out[column], inputs[game, column], gradient[game])


@vectorised_kernel
def _dot_rows(actions: np.ndarray, hidden: np.ndarray, rows: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    for game in range(len(actions)):
        for slot, action in enumerate(actions[game]):
            if action != NO_ACTION:
                total, row = bias[action], rows[action]
                for i in range(len(row)):
                    total += hidden[game, i] * row[i]
                out[game, slot] = total


@vectorised_kernel
def _dot_rows_backward(
    actions: np.ndarray,
    hidden: np.ndarray,
    rows: np.ndarray,
    gradient: np.ndarray,
    hidden_gradient: np.ndarray,
    rows_gradient: np.ndarray,
    bias_gradient: np.ndarray,
) -> None:
    for game in range(len(actions)):
        for slot, action in enumerate(actions[game]):
            if action != NO_ACTION:
                _add_scaled(hidden_gradient[game], gradient[game, slot], rows[action])
                _add_scaled(rows_gradient[action], gradient[game, slot], hidden[game])
                bias_gradient[action] += gradient[game, slot]
