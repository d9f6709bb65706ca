"""The plain MLP's passes: autograd, over compiled layers that skip the inputs that are 0 and the illegal outputs."""

from typing import Any

import torch
from torch import Tensor

from cardlab.learn.kernels import sparse
from cardlab.learn.kernels.products import PLAIN, RELU, product
from cardlab.learn.kernels.sparse import transposed
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.networks import FlatNetwork
from cardlab.learn.ppo.optimizer import Optimizer
from cardlab.learn.ppo.passes import ActorCritic, Passes


class MLPPasses(Passes):
    def __init__(self, network: FlatNetwork, config: PPOConfig, optimizer: type[Optimizer]) -> None:
        super().__init__(network, config, optimizer)
        self._mlp = network
        self._forward = CompiledMLP(network, network.policy.weight)

    def player(self) -> ActorCritic:
        """The sparse head reads its weights by rows, so they are transposed once for the whole rollout."""
        mlp = self._mlp
        return CompiledMLP(mlp, transposed(mlp.policy.weight.data).T) if mlp.sparse else self._forward


class CompiledMLP:
    """What `FlatNetwork` computes, from the same parameters. `head` is its policy's weight, in either layout."""

    def __init__(self, network: FlatNetwork, head: Tensor) -> None:
        self._network, self._head = network, head

    def __call__(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        network = self._network
        actor = critic = observations
        for i, (actor_layer, critic_layer) in enumerate(zip(network.actor, network.critic, strict=True)):
            if i == 0 and network.sparse:
                inputs = sparse.non_zeros(observations)
                actor = sparse.linear(inputs, *actor_layer.parameters()).relu_()
                critic = sparse.linear(inputs, *critic_layer.parameters()).relu_()
            else:
                actor = _ReluLayer.apply(actor.contiguous(), *actor_layer.parameters())
                critic = _ReluLayer.apply(critic.contiguous(), *critic_layer.parameters())
        return actor, network.value(critic)

    def logits(self, hidden: Tensor, actions: Tensor) -> Tensor:
        if self._network.sparse:
            return sparse.some_outputs(hidden, self._head, self._network.policy.bias, actions)
        return self._network.logits(hidden, actions)


def _product(a: Tensor, b: Tensor, plus: Tensor, ending: int = PLAIN) -> Tensor:
    out = torch.empty(len(a), b.shape[1])
    product(a.detach().numpy(), b.detach().numpy(), plus.detach().numpy(), out.numpy(), ending)
    return out


class _ReluLayer(torch.autograd.Function):
    """relu(x @ weight + bias), in float32."""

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
