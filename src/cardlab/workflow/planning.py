"""From what a user typed to the runs that it stands for."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from cardlab import runs
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow import compose, folders, provenance
from cardlab.workflow.records import Record
from cardlab.workflow.schema import Config

_UNTUNED = "~tuning"  # Release 0.1 had no recipe in conf/tuning/ for any game that has a newer one.


def configure(
    overrides: Sequence[str],
    config_dir: Path | None = None,
    record: Record | None = None,
    place: Callable[[Config], Sequence[Path]] | None = None,
) -> Config:
    """One run's configuration. `place` gives the folders in which a run of some configuration would be taken up."""
    if record:
        return record.compose(overrides, config_dir)
    config = compose.compose(overrides, config_dir)
    if not _may_hold_runs(config.out or Path("runs")):
        return config
    place = place or (lambda own: [own.out] if own.out else _unfinished(folders.label(own, overrides), own))
    with contextlib.suppress(CardlabError):
        earlier = compose.compose([*overrides, _UNTUNED], config_dir)
        for folder in place(earlier) if earlier.identity() != config.identity() else ():
            if _is_released_run(folder, earlier):
                say(f"{folder} keeps the recipe that an earlier release gave this command.")
                return earlier
    return config


def _may_hold_runs(folder: Path) -> bool:
    return folder.is_dir() and ((folder / runs.CONFIG).exists() or any(folder.glob(f"[!.]*/{runs.CONFIG}")))


def _unfinished(name: str, config: Config) -> list[Path]:
    found = Path("runs").glob(f"{folders.folder_name(name, config)}*")
    return [folder for folder in found if not folders.is_finished(folder)]


def _is_released_run(folder: Path, config: Config) -> bool:
    if not (folder / runs.CONFIG).exists() or ((record := provenance.read(folder)) and record.code is not None):
        return False
    return Config(runs.read_config(folder), trusted=False).identity() == config.identity()
