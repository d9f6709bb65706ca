"""A hidden layer of the plain MLP for the CPU, under autograd, by the product of products.py."""

from typing import Any

import torch
from torch import Tensor

from cardlab.learn.fused.products import PLAIN, RELU, product
from cardlab.learn.sparse import transposed


def relu_layer(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """relu(x @ weight + bias), in float32."""
    return _ReluLayer.apply(x.contiguous(), weight, bias)


def _product(a: Tensor, b: Tensor, plus: Tensor, ending: int = PLAIN) -> Tensor:
    out = torch.empty(len(a), b.shape[1])
    product(a.detach().numpy(), b.detach().numpy(), plus.detach().numpy(), out.numpy(), ending)
    return out


class _ReluLayer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        y = _product(x, weight, bias[None], RELU)
        ctx.save_for_backward(x, weight, y)
        return y

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, y = ctx.saved_tensors
        d_sum = torch.ops.aten.threshold_backward(gradients[0].contiguous(), y, 0)
        d_x = _product(d_sum, transposed(weight), d_sum[:0]) if ctx.needs_input_grad[0] else None
        return d_x, _product(x.T, d_sum, d_sum[:0]), d_sum.sum(0)
