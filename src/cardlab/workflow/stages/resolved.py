"""What the configure stage hands on: a run's whole configuration, its name, and the hashes of its input files."""

from pathlib import Path
from typing import Any

from cardlab.core import storage
from cardlab.store.client import project_root
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import folders


def read(resolved: Path) -> tuple[Config, str]:
    values = storage.read_yaml(resolved)
    values.pop("inputs", None)
    name = values.pop("label")
    return Config(values), name


def work_folder(*inputs: Any) -> Path:
    """A place that DVC does not know, named after all that decides the work: only the very same work is reused."""
    return project_root() / "runs" / ".pipeline" / folders.digest(inputs)
