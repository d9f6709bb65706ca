"""Taking up a PPO run that an earlier release stored, as it was begun.

Such a run's `config.yaml` names `agent.cuda_scale`, which no longer exists, and its folder's name was derived
from that key too. The command that began it may have other defaults today, so the stored values take their place.
"""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.learn.loop import CHECKPOINT
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import provenance

# Release 0.1 had no recipe for Lost Cities, so these keys had their plain values.
_FIRST_LOSTCITIES_DEFAULTS = {
    "game.observation": "symmetric",
    "agent.steps": 30_000_000,
    "agent.referee": 0,
    "agent.optimizer": "adam",
    "agent.fused": None,
    "agent.minibatch": 2048,
    "agent.learning_rate": 0.005,
    "agent.gae_lambda": 0.9,
    "agent.entropy": 0.1,
    "agent.entropy_end": 0.2,
}


@dataclass(frozen=True)
class EarlierRun:
    folder: Path
    values: dict[str, Any]  # as stored

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        return Config(self.values, trusted=False).identity()

    def was_begun_by(self, config: Config) -> bool:
        """Whether this run differs from `config` only in defaults that have changed since."""
        try:
            stored, wanted = flatten(self.identity), flatten(config.identity())
        except CardlabError:  # The run needs a module of the user's that this configuration does not name.
            return False
        changed = {key for key in stored | wanted if stored.get(key) != wanted.get(key)}
        if changed & config.given:
            return False
        if config.is_warm_start:  # Warm starts had the values that training from scratch has.
            gentle = flatten({"agent": Config(self.values, trusted=False).agent.for_a_warm_start()})
            changed -= {key for key, value in gentle.items() if value == wanted[key]}
        if changed and config.game.name == "lostcities" and self._is_of_the_first_release():
            changed -= {key for key, value in _FIRST_LOSTCITIES_DEFAULTS.items() if value == stored.get(key)}
        return not changed

    def take_up(self, config: Config) -> Config:
        """`config` with this run's recipe and folder."""
        if self.identity != config.identity():
            say(f"{self.folder} keeps the recipe that an earlier release gave this command.")
        taken = Config(config.values | self.identity | {"out": str(self.folder)})
        taken.began_greedy = True
        if (scale := self._batch_scale()) > 1:
            taken.as_begun = {key: scale * self.identity["agent"][key] for key in ("envs", "minibatch")}
        return taken

    def _is_of_the_first_release(self) -> bool:
        record = provenance.read(self.folder)
        return record is None or record.code is None

    def _batch_scale(self) -> int:
        """On CUDA, release 0.1 multiplied the games and the minibatch by `cuda_scale`. Its checkpoint shows that."""
        envs = self.identity["agent"]["envs"]
        with contextlib.suppress(CardlabError, KeyError):  # Training reports a checkpoint that is damaged.
            games = storage.read_archive(self.folder / runs.CHECKPOINT, CHECKPOINT)[1]["streams"].size
            if games == envs * self.values["agent"]["cuda_scale"]:
                return games // envs
        return 1


def earlier_runs(folders: Iterable[Path]) -> Iterator[EarlierRun]:
    """Those of the folders in which an earlier release saved a PPO run."""
    for folder in folders:
        if any((folder / name).is_file() for name in (runs.CHECKPOINT, runs.METRICS)):
            with contextlib.suppress(CardlabError):  # A damaged run is reported when a command claims its folder.
                if _names_cuda_scale(values := runs.read_config(folder)):
                    yield EarlierRun(folder, values)


def _names_cuda_scale(values: Mapping[str, Any]) -> bool:
    return "cuda_scale" in values["agent"]
