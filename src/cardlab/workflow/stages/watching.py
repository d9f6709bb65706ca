"""Files that a configuration names: other agents, and the user's modules.

dvc.yaml cannot list them, since they come and go with params.yaml. So a pipeline's first stage
notes them in inputs/named.yaml. While that names any, dvc.yaml has one more stage, which always
runs and writes their hashes beside it. The first stage depends on that folder.
"""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path

import yaml

from cardlab.agents.loading import BASELINES
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import input_hashes, named_agents

_NAMED, _HASHES = "named.yaml", "hashes.json"
_HEADER = "# Written by the pipeline: the agents and modules that its configurations name.\n"


def agents_of(config: Config, outputs: Collection[Path] = ()) -> dict[str, str]:
    """By key. `outputs` are other stages' own, which dvc.yaml declares."""
    named = {f"agent.{key}": name for key, name in config.agent.named_agents().items()}
    return {
        key: name for key, name in named.items() if name not in ("opponent", *BASELINES) and Path(name) not in outputs
    }


def hashes_of(config: Config, outputs: Collection[Path] = ()) -> dict[str, str]:
    loaded = {key: named_agents.load_named(key, name) for key, name in agents_of(config, outputs).items()}
    agents = {key: digest for key, agent in loaded.items() if (digest := input_hashes.agent_hash(agent))}
    return agents | input_hashes.module_hashes(input_hashes.user_modules(config))


def check_declared(config: Config, pipeline: Path) -> None:
    """A built-in game's code is not watched, so the pipeline's dvc.yaml must name it."""
    folder = f"games/{config.game.name}"
    if (
        type(config.game).__module__.startswith("cardlab.")
        and pipeline.exists()
        and folder not in pipeline.read_text("utf-8")
    ):
        raise CardlabError(
            f"{pipeline} would not see a change to game={config.game.name}; add src/cardlab/{folder} to its deps"
        )


def note(folder: Path, configs: Iterable[Config], outputs: Collection[Path] = ()) -> None:
    agents, modules = set[str](), set[str]()
    for config in configs:
        agents.update(agents_of(config, outputs).values())
        modules.update(input_hashes.user_modules(config))
    named = {"watch": ["files"] if agents or modules else [], "agents": sorted(agents), "modules": sorted(modules)}
    storage.write_atomic(folder / _NAMED, _HEADER + yaml.safe_dump(named, sort_keys=False))
    if named["watch"]:
        inputs(folder)
    else:
        (folder / _HASHES).unlink(missing_ok=True)


def inputs(folder: Path) -> None:
    """A file that is gone is no error here: params.yaml may have stopped naming it."""
    named = storage.read_yaml(folder / _NAMED)
    user_code.search(Path.cwd())
    hashes: dict[str, str | None] = dict(input_hashes.module_hashes(named["modules"]))
    for name in named["agents"]:
        with contextlib.suppress(CardlabError):
            hashes[name] = input_hashes.named_agent_hash(name)
    storage.write_json(folder / _HASHES, hashes)
