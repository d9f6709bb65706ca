"""PPO's settings: the `agent.*` configuration keys. conf/agent/ppo.yaml holds and explains the defaults."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from cardlab.agents.trained.layouts import BUILT_IN, arranged
from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded
from cardlab.games import abilities
from cardlab.games.base import Game
from cardlab.learn.base import Memory, Settings

# A recipe's learning rate and entropy bonus are for random weights. On trained ones they would undo what has been
# learned, so a warm start divides both by this. With 10, some seeds still weakened the champion.
_WARM_START_DIVISOR = 30


@dataclass(frozen=True)
class PPOConfig(Settings):
    description = "PPO (proximal policy optimisation), which trains a neural network to prefer the moves that went well"
    budget_key = "steps"
    unit = "turns"
    takes_reward = True
    takes_gpu = True
    named_by_reward = True
    implied: ClassVar = {"network": None, "fused": False}

    steps: int = bounded(30_000_000, ge=1, le=10**13)
    width: int = bounded(48, ge=1, le=2048)
    layers: int = bounded(2, ge=1, le=16)
    envs: int = bounded(512, ge=1, le=2**16)
    rollout: int = bounded(32, ge=4, le=4096)
    minibatch: int = bounded(2048, ge=2, le=2**22)
    epochs: int = bounded(1, ge=1, le=100)
    shards: int = bounded(2, ge=1, le=256)
    optimizer: Literal["adam", "muon"] = "adam"
    precision: Literal["float32", "tfloat32", "bfloat16"] = "float32"
    learning_rate: float = bounded(5e-3, gt=0, lt=1e38)
    gamma: float = bounded(1.0, ge=0, le=1)
    gae_lambda: float = bounded(0.9, ge=0, le=1)
    clip: float = bounded(0.2, gt=0, le=10)
    entropy: float = bounded(0.1, ge=0, le=10)
    entropy_end: float = bounded(0.2, ge=0, le=1)
    value_weight: float = bounded(0.5, ge=0, le=100)
    forecast_weight: float = bounded(0.0, ge=0, le=100)
    max_grad_norm: float = bounded(1.0, gt=0, le=1e9)
    stall_penalty: float = bounded(1.0, ge=-1000, le=1000)
    max_stalls: float = bounded(0.5, gt=0, le=1)
    mix: tuple[dict[str, Any], ...] = ()
    init: str | None = None
    opponent: str | None = None
    referee: int = bounded(0, ge=0, le=2048)
    network: str | None = None
    fused: bool = False

    def __post_init__(self) -> None:
        if self.network is not None and self.network not in (known := [*BUILT_IN, *user_code.NETWORKS]):
            raise user_code.unknown("agent.network", self.network, known)
        if self.network in BUILT_IN and self.network in user_code.NETWORKS:
            raise CardlabError(f"agent.network={self.network} is built in; register your own under another name")
        if self.network in user_code.NETWORKS and self.forecast_weight:
            raise CardlabError(f"agent.forecast_weight needs a built-in network, not agent.network={self.network}")
        if self.envs % self.shards:
            raise CardlabError(f"agent.envs={self.envs} must be a multiple of agent.shards={self.shards}")
        if not self.shards <= self.minibatch <= self.envs * self.rollout:
            raise CardlabError(
                f"agent.minibatch={self.minibatch} must lie between agent.shards={self.shards} "
                f"and agent.envs × agent.rollout = {self.envs * self.rollout}"
            )
        if self.mix and self.shards % len(self.mix):
            raise CardlabError(f"agent.shards={self.shards} must be a multiple of agent.mix's {len(self.mix)} entries")

    def check(self, game: Game) -> None:
        if game.seats == 1 and self.opponent:
            raise CardlabError(f"agent.opponent needs two players, and game={game.name} has one")
        inputs = arranged(game.encoding(), self.network).shape[-1]
        for rules, variant in zip(self.mix, self.variants(game), strict=False):
            if arranged(variant.encoding(), self.network).shape[-1] != inputs:
                raise CardlabError(
                    f"agent.mix: {rules} changes the size of the observation, so one network cannot play both"
                )
        if self.referee:
            abilities.open_view(game)

    def variants(self, game: Game) -> list[Game]:
        return [game.from_options(game.options() | rules, "agent.mix: ") for rules in self.mix] or [game]

    def named_agents(self) -> dict[str, str]:
        return {key: name for key, name in (("opponent", self.opponent), ("init", self.init)) if name}

    def for_a_warm_start(self) -> dict[str, float]:
        return {key: float(f"{getattr(self, key) / _WARM_START_DIVISOR:.2g}") for key in ("learning_rate", "entropy")}

    def memory(self, game: Game) -> Memory:
        """That of one rollout: for each turn two records, the legal actions, and what the networks observe."""
        encoding = game.encoding()
        turn = 2 * game.dtype.itemsize + 4 * math.prod(encoding.shape) + 2 * encoding.stages * encoding.max_actions
        turn += 4 * math.prod(abilities.open_view(game).shape) if self.referee else 0
        return Memory(self.envs * self.rollout * turn, f"agent.envs={self.envs} × agent.rollout={self.rollout}")
