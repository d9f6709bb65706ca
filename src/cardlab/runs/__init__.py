"""Reading a run folder."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardlab.agents.trained import files
from cardlab.agents.trained.base import ListsValues
from cardlab.core import catalogue, storage
from cardlab.core.errors import CardlabError
from cardlab.core.storage import read_yaml
from cardlab.learn.base import Settings

FORMAT = storage.Format("cardlab run", 1)  # config.yaml carries the version of the whole folder
CONFIG, AGENT, METRICS, CURVES = "config.yaml", files.FILE_NAME, "metrics.json", "curves.json"
POLICY, CHECKPOINT, TRACKING = "policy.csv", "checkpoint.npz", "tracking.json"
PROVENANCE, SNAPSHOTS = "provenance.json", "snapshots"
FILES = (AGENT, METRICS, CURVES, POLICY, CHECKPOINT, TRACKING, PROVENANCE)


def read_config(folder: Path) -> dict[str, Any]:
    path = folder / CONFIG
    if not path.exists():
        raise CardlabError(f"{folder} is not a run folder: it has no {CONFIG}")
    return config_of(read_yaml(path), path)


def config_of(content: Any, path: Path) -> dict[str, Any]:
    config = {key: value for key, value in FORMAT.check(content, path).items() if key not in ("format", "version")}
    if not all(isinstance(config.get(key), dict) for key in ("game", "agent")):
        raise CardlabError(f"{path} does not hold a run's game and agent")
    return config


def read_metrics(folder: Path) -> dict[str, Any]:
    """A finished run's evaluation. Its agent is not opened."""
    if not (folder / METRICS).exists():
        raise CardlabError(f"the run in {folder} has not finished; give its command again to resume it")
    metrics = storage.read_json(folder / METRICS)
    if not isinstance(metrics, dict) or "baselines" not in metrics:
        raise CardlabError(f"{folder / METRICS} does not hold a run's metrics")
    return metrics


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: Path
    config: dict[str, Any]
    agent: files.Trained
    curves: list[dict[str, float]]
    metrics: dict[str, Any]

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def settings(self) -> type[Settings] | None:
        """What its learner says of itself. None for a user's learner whose module has not been imported."""
        from cardlab.learn.registry import LEARNERS  # It loads the learners, which most readers of a run do not need.

        entry = LEARNERS.get(self.config["agent"].get("name"))
        return entry.settings if entry else None

    @classmethod
    def load(cls, folder: Path) -> "Run":
        config, metrics, curves = read_config(folder), read_metrics(folder), storage.read_json(folder / CURVES)
        if not isinstance(curves, list) or not all(isinstance(row, dict) and "step" in row for row in curves):
            raise CardlabError(f"{folder / CURVES} does not hold a run's curves")
        return cls(folder, config, files.load(folder), curves, metrics)


def evaluation_of(folder: Path) -> dict[str, Any]:
    """The `evaluation.*` settings of a run's metrics. A pipeline notes any but the defaults in metrics.json."""
    settings = read_config(folder).get("evaluation")
    if (
        settings is None
        and (folder / METRICS).exists()
        and isinstance(metrics := storage.read_json(folder / METRICS), dict)
    ):
        settings = metrics.get("evaluation")
    return settings if isinstance(settings, dict) else {}


def results(folder: Path) -> list[Path]:
    """The files that training has written, with the one that marks a finished run last."""
    paths = [
        *sorted(folder.glob(f"{SNAPSHOTS}/[!.]*.npz")),
        *(folder / name for name in (AGENT, CURVES, POLICY, METRICS)),
    ]
    return [path for path in paths if path.exists()]


def is_unfinished(folder: Path) -> bool:
    return (folder / CONFIG).exists() and not (folder / METRICS).exists()


def find(paths: Iterable[str | Path], unfinished: bool = False) -> list[Path]:
    """The given run folders. A folder that is not a run stands for the finished runs inside it, or for all."""
    found: list[Path] = []
    for path in map(Path, paths):
        marks = [] if (path / CONFIG).exists() else path.glob(f"*/{CONFIG if unfinished else METRICS}")
        found += sorted(file.parent for file in marks) or [path]
    return list(dict.fromkeys(found))


def policy_csv(agent: files.Trained) -> str | None:
    """The agent's value for each move in each state, if its game can list them."""
    if not isinstance(plugin := catalogue.plugin(agent.game_name), ListsValues):
        return None
    columns, rows = plugin.table(agent)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue()
