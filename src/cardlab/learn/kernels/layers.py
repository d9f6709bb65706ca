"""`SymmetricNetwork`'s forward and backward passes, each one compiled call.

The weights are the optimizer's flat vector, and so is the gradient. Row n of a `layout` says where
layer n's weight and bias start in it, and gives the weight's shape.

Activations are a tuple of `hidden` [layers, games * groups, width], of `pooled` and `heard`
[layers, games, width], and of `outputs` [games * groups, outputs] and `values` [games, HEADS].
`heard` is what `gather`, or at the last layer `critic`, makes of the pool.
"""

import numpy as np

from cardlab.agents.trained.network import POOLING
from cardlab.core.jit import inline, kernel
from cardlab.learn.kernels.products import PLAIN, RELU, RELU_BACKWARD, labels, product, sum_runs, transpose

Arrays = tuple[np.ndarray, ...]

# Places in a layout. Each further layer of the network adds three rows.
_EMBED, _POLICY, _CRITIC, _VALUE, _GATHER, _SPREAD, _MIX = labels(7)


def names(layers: int) -> list[str]:
    """The layers in a layout's order."""
    inner = (f"{name}.{i}" for i in range(layers - 1) for name in ("gather", "spread", "mix"))
    return ["embed", "policy", "critic", "value", *inner]


@kernel
def _layer(flat: np.ndarray, layout: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Views of a layer's weight and its bias, which has one row, or none if it starts at -1."""
    weight, bias, inputs, outputs = layout[n, 0], layout[n, 1], layout[n, 2], layout[n, 3]
    biases = np.int64(bias >= 0)
    return (
        flat[weight : weight + inputs * outputs].reshape(inputs, outputs),
        flat[bias : bias + biases * outputs].reshape(biases, outputs),
    )


@inline
def _linear(weights: np.ndarray, layout: np.ndarray, n: int, x: np.ndarray, out: np.ndarray, ending: int) -> None:
    weight, bias = _layer(weights, layout, n)
    product(x, weight, bias, out, ending)


@kernel
def forward(weights: np.ndarray, layout: np.ndarray, inputs: np.ndarray, seen: Arrays, context: np.ndarray) -> None:
    """Fill `seen` from `inputs`, [games * groups, inputs]. `context` is room for [games, width]."""
    hidden, pooled, heard, outputs, values = seen
    _linear(weights, layout, _EMBED, inputs, hidden[0], RELU)
    for i in range(len(hidden) - 1):
        sum_runs(hidden[i], POOLING, pooled[i])
        _linear(weights, layout, _GATHER + 3 * i, pooled[i], heard[i], RELU)
        _linear(weights, layout, _SPREAD + 3 * i, heard[i], context, PLAIN)
        product(hidden[i], _layer(weights, layout, _MIX + 3 * i)[0], context, hidden[i + 1], RELU)
    sum_runs(hidden[-1], POOLING, pooled[-1])
    _linear(weights, layout, _CRITIC, pooled[-1], heard[-1], RELU)
    _linear(weights, layout, _VALUE, heard[-1], values, PLAIN)
    _linear(weights, layout, _POLICY, hidden[-1], outputs, PLAIN)


@inline
def _learn(network: Arrays, n: int, x: np.ndarray, d_y: np.ndarray) -> None:
    """The gradient of the layer y = x @ weight + bias."""
    _, layout, gradient, _ = network
    d_weight, d_bias = _layer(gradient, layout, n)
    product(x.T, d_y, d_y[:0], d_weight, PLAIN)
    if len(d_bias):
        sum_runs(d_y, 1.0, d_bias)


@kernel
def _back(network: Arrays, n: int, x: np.ndarray, d_y: np.ndarray, d_pooled: np.ndarray, ending: int) -> None:
    """Learn, then overwrite x with its derivative: d_y @ weightᵀ, plus what reaches it through the pool."""
    _learn(network, n, x, d_y)
    weights, layout, _, room = network
    weight = _layer(weights, layout, n)[0]
    transposed = room[: weight.size].reshape(weight.shape[1], weight.shape[0])
    transpose(weight, POOLING if ending == PLAIN else 1.0, transposed)  # Only a pool has no ReLU.
    product(d_y, transposed, d_pooled, x, ending)


@kernel
def backward(network: Arrays, inputs: np.ndarray, seen: Arrays, d_context: np.ndarray) -> None:
    """The gradient, given the loss's derivatives in place of the `outputs` and `values` in `seen`.

    `network` is the weights, the layout, the gradient, and room for the largest weight. Each activation
    is overwritten, once it has served, with the loss's derivative by what went into its ReLU or its sum.
    """
    hidden, pooled, heard, d_outputs, d_values = seen
    nothing = d_context[:0]
    _back(network, _VALUE, heard[-1], d_values, nothing, RELU_BACKWARD)
    _back(network, _CRITIC, pooled[-1], heard[-1], nothing, PLAIN)
    _back(network, _POLICY, hidden[-1], d_outputs, pooled[-1], RELU_BACKWARD)
    for i in range(len(hidden) - 2, -1, -1):
        sum_runs(hidden[i + 1], 1.0, d_context)
        _back(network, _SPREAD + 3 * i, heard[i], d_context, nothing, RELU_BACKWARD)
        _back(network, _GATHER + 3 * i, pooled[i], heard[i], nothing, PLAIN)
        _back(network, _MIX + 3 * i, hidden[i], hidden[i + 1], pooled[i], RELU_BACKWARD)
    _learn(network, _EMBED, inputs, hidden[0])
