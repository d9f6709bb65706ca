"""Input hashes: what decides a training's result besides its configuration, namely its code and its input files.

A run's provenance, the check before a resume, and the pipelines' `code` and `inputs` keys all come from here.
"""

import inspect
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cardlab.agents.base import Agent
from cardlab.agents.trained import files
from cardlab.core import catalogue, sources, user_code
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
        plugin, own = catalogue.plugin(config.game.name), sources.closure(user_modules(config))
        borrowed = [name for path, file in own.items() for name in sources.imports(path, file.read_bytes())]
        modules = [_TRAINING_LOOP, type(config.game).__module__, *plugin.training_modules, reward_module(config)]
        code = sources.closure(filter(_is_ours, [*modules, *borrowed]))
        # The plugin's imports lead to the game's pages too, so they are not followed.
        code[f"{type(plugin).__module__.replace('.', '/')}.py"] = Path(inspect.getfile(type(plugin)))
        digests = {f"agent.{key}": agent_hash(agent) for key, agent in agents._asdict().items()}
        return cls(
            sources.hashes(code), {key: digest for key, digest in digests.items() if digest} | sources.hashes(own)
        )


def user_modules(config: Config) -> list[str]:
    offers = (address.partition(":")[0] for address in config.game.offers.values())
    named = [*user_code.named_modules(config.values).values(), type(config.game).__module__, reward_module(config)]
    return [module for module in dict.fromkeys([*named, *offers]) if not _is_ours(module)]


def reward_module(config: Config) -> str:
    function = str(config.reward_options.get("function"))
    return function.partition(":")[0] if ":" in function else function.rpartition(".")[0]


def agent_hash(agent: Agent | None) -> str | None:
    """The hash of the agent's file, wherever that file is. A built-in policy has none."""
    if not isinstance(agent, files.Trained):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files.save(agent, path := Path(folder, files.FILE_NAME))
        return sources.digest(path.read_bytes())


def changed(recorded: Mapping[str, Any], current: Mapping[str, Any]) -> str:
    """The names whose values differ, in a few words. Empty if there are none."""
    names = sorted(name for name in {*recorded, *current} if recorded.get(name) != current.get(name))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "cardlab"
