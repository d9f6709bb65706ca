"""The recipes of conf/ and the shipped agents, read without Hydra and pydantic."""

from typing import Any

import yaml

from benchmarks.gpu import ROOT
from cardlab.agents.loading import path_of
from cardlab.agents.trained import files
from cardlab.agents.trained.network import NetworkAgent, split_referee
from cardlab.core import storage
from cardlab.games import rewards
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.base import Task
from cardlab.learn.ppo.config import PPOConfig

SEED = 11  # No recipe was tuned on it.

# Between them, these observations and networks use every kernel.
VIEWS = ("ranked", None), ("symmetric", "mlp"), ("flat901", None), ("flat_top", "shared")


def _read(name: str) -> dict[str, Any]:
    return yaml.safe_load((ROOT / "conf" / f"{name}.yaml").read_text("utf-8"))


def task(
    experiment: str | None, device: str = "cpu", observation: str | None = None, **changes: Any
) -> Task[PPOConfig]:
    """What `cardlab train game=lostcities experiment=...` trains, with changes to its agent."""
    names = "game/lostcities", "tuning/lostcities_ppo", *([f"experiment/{experiment}"] if experiment else [])
    rules, agent = {}, _read("agent/ppo") | {"mix": ()}
    for layer in map(_read, names):
        rules, agent = rules | layer.get("game", {}), agent | layer.get("agent", {})
    del rules["name"], agent["name"]
    game = LostCities(Rules(**rules | {"observation": observation or rules["observation"]}))
    reward = rewards.Scaled(rewards.end_diff, _read("reward/end_diff")["reward_options"]["scale"])
    return Task(game, PPOConfig(**agent | changes), reward, SEED, device=device)


def shipped(name: str) -> NetworkAgent:
    meta, arrays = storage.read_archive(path_of(name), files.FORMAT)
    return NetworkAgent(LostCities(Rules(**meta["rules"])), split_referee(arrays)[0])
