"""The actor-critic networks in torch. `agents/trained/network.py` runs the same layers in NumPy.

Both networks split their work in two. `forward` reads the observation once, and `logits` scores
the legal actions of a stage from what `forward` returned.
"""

import torch
from torch import Tensor, nn

from cardlab.agents.trained.custom import CustomNetwork
from cardlab.agents.trained.network import HEADS, POOLING, Design
from cardlab.games.base import Encoding

_RELU_SCALE = 2**0.5
_POLICY_SCALE = 0.01  # The policy starts at its prior.


def _matrix(inputs: int, outputs: int, scale: float, generator: torch.Generator) -> nn.Parameter:
    weight = torch.empty(inputs, outputs)
    nn.init.orthogonal_(weight, scale, generator)
    return nn.Parameter(weight)


class Linear(nn.Module):
    """x @ weight + bias, initialised from an explicit generator."""

    def __init__(self, inputs: int, outputs: int, generator: torch.Generator, scale: float = _RELU_SCALE) -> None:
        super().__init__()
        self.weight = _matrix(inputs, outputs, scale, generator)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias, x, self.weight)


class SymmetricNetwork(nn.Module):
    """One small MLP shared by all groups (colours), which hear of each other through a pooled context.

    This is a Deep Sets layer (Zaheer et al., 2017): permuting the groups permutes the logits, and
    the same weights serve any number of groups.
    """

    def __init__(self, inputs: int, outputs: int, width: int, layers: int, generator: torch.Generator) -> None:
        super().__init__()
        self.embed = Linear(inputs, width, generator)
        self.gather = nn.ModuleList(Linear(width, width, generator) for _ in range(layers - 1))
        self.spread = nn.ModuleList(Linear(width, width, generator, 0.5) for _ in range(layers - 1))
        self.mix = nn.ParameterList(_matrix(width, width, _RELU_SCALE, generator) for _ in range(layers - 1))
        self.policy = Linear(width, outputs, generator, _POLICY_SCALE)
        self.critic = Linear(width, width, generator)
        self.value = Linear(width, HEADS, generator, 0.3)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """[games, groups, inputs] -> all logits [games, groups * outputs], values [games, HEADS]."""
        games, groups, _ = observations.shape
        hidden = self.embed(observations.flatten(0, 1)).relu_().view(games, groups, -1)
        for gather, spread, mix in zip(self.gather, self.spread, self.mix, strict=True):
            context = spread(gather(hidden.sum(1) * POOLING).relu_())
            hidden = (hidden @ mix).add_(context[:, None]).relu_()
        logits = self.policy(hidden.flatten(0, 1)).view(games, -1)
        return logits, self.value(self.critic(hidden.sum(1) * POOLING).relu_()).float()

    def logits(self, table: Tensor, actions: Tensor) -> Tensor:
        return table.gather(1, actions.clamp(min=0).long()).float()


class FlatNetwork(nn.Module):
    """The textbook pair of MLPs, one for the actor and one for the critic."""

    def __init__(self, encoding: Encoding, width: int, layers: int, generator: torch.Generator) -> None:
        super().__init__()
        sizes = [encoding.shape[0]] + [width] * (layers - 1)
        self.actor = nn.ModuleList(Linear(size, width, generator) for size in sizes)
        self.critic = nn.ModuleList(Linear(size, width, generator) for size in sizes)
        self.policy = Linear(width, encoding.outputs, generator, _POLICY_SCALE)
        self.value = Linear(width, HEADS, generator, 0.3)
        self.sparse = encoding.sparse  # It changes no result, but lets compiled passes skip most of the work.

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """[games, inputs] -> the actor's last hidden layer [games, width], values [games, HEADS]."""
        actor = critic = observations
        for actor_layer, critic_layer in zip(self.actor, self.critic, strict=True):
            actor, critic = actor_layer(actor).relu_(), critic_layer(critic).relu_()
        return actor, self.value(critic).float()

    def logits(self, hidden: Tensor, actions: Tensor) -> Tensor:
        return self.policy(hidden).gather(1, actions.clamp(min=0).long()).float()


Network = SymmetricNetwork | FlatNetwork | CustomNetwork


def _trainable(network: CustomNetwork) -> CustomNetwork:
    """A user's network is in evaluation mode, where cuDNN refuses a recurrent layer's backward pass.

    Without its dropout, such a layer computes the same in training mode.
    """
    for layer in network.modules():
        if isinstance(layer, nn.RNNBase):
            layer.train().dropout = 0.0
    return network


def build(encoding: Encoding, width: int, layers: int, seed: int, name: str | None = None) -> Network:
    if name:
        return _trainable(CustomNetwork(Design(name, width, layers), encoding, seed))
    generator = torch.Generator().manual_seed(seed)
    network: SymmetricNetwork | FlatNetwork
    if len(encoding.shape) == 2:
        network = SymmetricNetwork(encoding.shape[-1], encoding.outputs, width, layers, generator)
    else:
        network = FlatNetwork(encoding, width, layers, generator)
    if encoding.prior is not None:
        network.policy.bias.data += torch.from_numpy(encoding.prior)
    return network
