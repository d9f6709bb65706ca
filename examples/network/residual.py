"""A network of your own, for any game: residual layers, with one trunk for the actor and the critic.

From this folder: cardlab train --config-dir conf game=lostcities network=residual
"""

import math

from torch import Tensor, nn

from cardlab.agents import register_network


@register_network("residual")
class Residual(nn.Module):
    def __init__(self, encoding, width: int, layers: int) -> None:
        super().__init__()
        groups = math.prod(encoding.shape[:-1])  # such as Lost Cities' colours, each with its own outputs
        self.embed = nn.Linear(math.prod(encoding.shape), width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(layers - 1))
        self.policy, self.value = nn.Linear(width, groups * encoding.outputs), nn.Linear(width, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Every output's logit, and the position's value. cardlab masks the illegal actions."""
        hidden = self.embed(observations.flatten(1)).relu()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu()
        return self.policy(hidden), self.value(hidden)
