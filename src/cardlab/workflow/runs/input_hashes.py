"""Input hashes: what decides a training's result besides its configuration, namely its code and its input files."""

import hashlib
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cardlab.agents import loading
from cardlab.agents.base import Agent
from cardlab.agents.trained import files
from cardlab.core import catalogue, sources, storage, user_code
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs.named_agents import NamedAgents

_TRAINING_LOOP = "cardlab.workflow.runs.learning"
_NAMED = 3  # files in a message


class InputHashes(NamedTuple):
    """SHA-256 hashes, by a file's relative path or by the key that names it."""

    code: dict[str, str]  # cardlab's own
    inputs: dict[str, str]  # the opponent and initial agents, and the user's modules

    @classmethod
    def of(cls, config: Config, agents: NamedAgents) -> "InputHashes":
        modules = [_TRAINING_LOOP, type(config.game).__module__, *catalogue.plugin(config.game.name).training_modules]
        code = sources.closure(filter(_is_ours, [*modules, reward_module(config)]))
        digests = {f"agent.{key}": agent_hash(agent) for key, agent in agents._asdict().items()}
        inputs = {key: digest for key, digest in digests.items() if digest} | module_hashes(user_modules(config))
        return cls(sources.hashes(code), inputs)


def user_modules(config: Config) -> list[str]:
    offers = (address.partition(":")[0] for address in config.game.offers.values())
    named = [*user_code.named_modules(config.values).values(), type(config.game).__module__, reward_module(config)]
    return [module for module in dict.fromkeys([*named, *offers]) if not _is_ours(module)]


def reward_module(config: Config) -> str:
    function = str(config.reward_options.get("function"))
    return function.partition(":")[0] if ":" in function else function.rpartition(".")[0]


def module_hashes(modules: Iterable[str]) -> dict[str, str]:
    return sources.hashes(sources.closure(modules))


def agent_hash(agent: Agent | None) -> str | None:
    """The hash of the agent's file, wherever that file is. A built-in policy has none."""
    if not isinstance(agent, files.Trained):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files.save(agent, path := Path(folder, files.FILE_NAME))
        return hashlib.sha256(path.read_bytes()).hexdigest()


def named_agent_hash(name: str) -> str | None:
    """The `agent_hash` of a name. A file is hashed unopened, since it may need modules that are not imported."""
    if name in loading.BASELINES or name.startswith(loading.MODEL_SCHEMES):
        return agent_hash(loading.load_agent(name))
    path = loading.path_of(name)
    return hashlib.sha256(storage.read_bytes(path / files.FILE_NAME if path.is_dir() else path, 1 << 30)).hexdigest()


def changed(recorded: Mapping[str, Any], current: Mapping[str, Any]) -> str:
    """The names whose values differ, in a few words. Empty if there are none."""
    names = sorted(name for name in {*recorded, *current} if recorded.get(name) != current.get(name))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "cardlab"
