"""The `agent.*` keys of `agent=mmd`. conf/agent/mmd.yaml holds and explains the defaults."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from cardlab.core.settings import bounded
from cardlab.games.base import Game
from cardlab.learn.base import Memory, Settings
from cardlab.learn.ppo.config import PPOConfig


@dataclass(frozen=True)
class MMDConfig(Settings):
    description = (
        "magnetic mirror descent, which improves a neural network in small, damped steps as it plays itself, and keeps "
        "the average of all the strategies on the way"
    )
    takes_reward = True

    steps: int = bounded(20_000_000, ge=1, le=10**13)
    network: str | None = None
    width: int = bounded(64, ge=1, le=2048)
    layers: int = bounded(3, ge=1, le=16)
    envs: int = bounded(4096, ge=1, le=2**18)
    exploration: float = bounded(0.2, gt=0, le=1)
    gae_lambda: float = bounded(1.0, ge=0, le=1)
    stall_penalty: float = bounded(1.0, ge=-1000, le=1000)
    step_size: float = bounded(0.5, gt=0, le=1000)
    magnet: float = bounded(0.9, ge=0, le=1000)
    magnet_rate: float = bounded(0.07, ge=0, le=1)
    entropy: float = bounded(0.01, ge=0, le=10)
    memory_size: int = bounded(16384, ge=0, le=2**24)
    optimizer: Literal["adam", "muon"] = "adam"
    learning_rate: float = bounded(0.01, gt=0, lt=1e38)
    minibatch: int = bounded(1024, ge=1, le=2**22)
    epochs: int = bounded(2, ge=1, le=100)

    def for_networks(self) -> PPOConfig:
        """The networks and their optimizers are PPO's."""
        return PPOConfig(network=self.network, optimizer=self.optimizer, max_grad_norm=1e9)

    def check(self, game: Game) -> None:
        self.for_networks().check(game)

    def for_a_smoke_test(self) -> dict[str, Any]:
        return {"steps": 16_384, "envs": 128}

    def memory(self, game: Game) -> Memory:
        """That of the average policy's memory, and of one turn in each game."""
        encoding = game.encoding()
        decision = 4 * math.prod(encoding.shape) + 26 * encoding.max_actions
        size = (2 * self.memory_size + self.envs) * decision
        return Memory(size, f"agent.memory_size={self.memory_size} and agent.envs={self.envs}")
