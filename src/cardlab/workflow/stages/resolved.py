"""What a pipeline's first stage hands on: a run's whole configuration, its name, and its input hashes."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from cardlab.core import storage, user_code
from cardlab.store.client import project_root
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import folders, named_agents
from cardlab.workflow.runs.input_hashes import InputHashes


def content(config: Config, label: str, config_dir: Path | None, outputs: Collection[Path] = ()) -> dict[str, Any]:
    """`outputs` are agents that earlier stages will make. DVC hashes those itself."""
    agents: dict[str, Any] = {
        key: named_agents.load_named(f"agent.{key}", name)
        for key, name in config.agent.named_agents().items()
        if name != "opponent" and Path(name) not in outputs
    }
    hashes = InputHashes.of(config, named_agents.NamedAgents(**agents))
    return {
        "label": label,
        **config.values,
        **config.identity(),
        "config_dir": config_dir and config_dir.as_posix(),
        "code": folders.digest(hashes.code),
        "inputs": hashes.inputs,
    }


def parse(content: Mapping[str, Any]) -> tuple[Config, str]:
    """The configuration and the run's name. The user's modules that it names are imported."""
    user_code.search_around(content["config_dir"])
    values = {key: value for key, value in content.items() if key not in ("label", "config_dir", "code", "inputs")}
    return Config(values), content["label"]


def read(resolved: Path) -> tuple[Config, str]:
    return parse(storage.read_yaml(resolved))


def work_folder(*inputs: Any) -> Path:
    """A place that DVC does not know, named after all that decides the work: only the very same work is reused."""
    return project_root() / "runs" / ".pipeline" / folders.digest(inputs)
