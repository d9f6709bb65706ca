"""The learners' settings: the `agent.*` configuration keys. `conf/agent/` holds and explains the defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from cardlab.agents.layouts import BUILT_IN
from cardlab.core import plugins
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded
from cardlab.learn import table_config
from cardlab.learn.table_config import QLearningConfig

# Keys that version 1 of a run folder lacks, with the values that such a run has. At these values a
# key is left out of a run's identity, so that the same command still names the same folder.
IMPLIED = {"network": None, "fused": False, **table_config.IMPLIED}

# A recipe's learning rate and entropy bonus are for random weights. On trained ones they would undo what has been
# learned, so a warm start divides both by this. With 10, some seeds still weakened the champion.
_WARM_START_DIVISOR = 30


def for_a_warm_start(agent: Mapping[str, Any]) -> dict[str, float]:
    """The values that replace those of a from-scratch recipe, to two significant digits."""
    return {key: float(f"{agent[key] / _WARM_START_DIVISOR:.2g}") for key in ("learning_rate", "entropy")}


def migrated(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored configuration in today's keys. Releases before 0.3 wrote `agent.cuda_scale`."""
    if not isinstance(agent := stored.get("agent"), Mapping):
        return dict(stored)
    return {**stored, "agent": {key: value for key, value in agent.items() if key != "cuda_scale"}}


@dataclass(frozen=True)
class PPOConfig:
    steps: int = bounded(30_000_000, ge=1, le=10**13)
    width: int = bounded(48, ge=1, le=2048)
    layers: int = bounded(2, ge=1, le=16)
    envs: int = bounded(512, ge=1, le=2**16)
    rollout: int = bounded(32, ge=4, le=4096)
    minibatch: int = bounded(2048, ge=2, le=2**22)
    epochs: int = bounded(1, ge=1, le=100)
    shards: int = bounded(2, ge=1, le=256)
    optimizer: Literal["adam", "muon"] = "adam"
    precision: Literal["float32", "bfloat16"] = "float32"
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
        if self.network is not None and self.network not in (known := [*BUILT_IN, *plugins.NETWORKS]):
            raise plugins.unknown("agent.network", self.network, known)
        if self.network in BUILT_IN and self.network in plugins.NETWORKS:
            raise CardlabError(f"agent.network={self.network} is built in; register your own under another name")
        if self.network in plugins.NETWORKS and self.forecast_weight:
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


# Each `agent.name` with its settings, and the class that learns by them.
LEARNERS: dict[str, tuple[type[PPOConfig | QLearningConfig], str]] = {
    **table_config.LEARNERS,
    "ppo": (PPOConfig, "cardlab.learn.ppo:PPO"),
}
