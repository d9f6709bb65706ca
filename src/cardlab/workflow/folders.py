"""Run folders: naming them, claiming them, and refusing to mix two runs in one."""

import contextlib
import hashlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import yaml

from cardlab import runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.settings import flatten
from cardlab.workflow.schema import Config

_LOCK = ".lock"


class FolderBusy(CardlabError):
    pass


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def folder_name(label: str, config: Config) -> str:
    """A name that says what the run is, and that only the same configuration shares."""
    return f"{re.sub(r'[^A-Za-z0-9_.=]+', '-', label)[:100]}-{digest(config.identity())}"


@contextlib.contextmanager
def claim(folder: Path, keys: Mapping[str, Any]) -> Iterator[Path]:
    """Hold `folder` for the run that `keys` describe. The system frees the lock if the process dies."""
    check(folder, keys)
    lock = filelock.FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise FolderBusy(f"{folder} is in use by another run; wait for it, or give another out=") from None
    except OSError as error:
        raise CardlabError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        check(folder, keys)  # Another run may have come and gone since the first look.
        for draft in folder.glob(".*.tmp"):
            draft.unlink()
        if not (folder / runs.CONFIG).exists():
            write_config(folder, keys)
        yield folder
    finally:
        lock.release()


@contextlib.contextmanager
def claim_fresh(base: Path, keys: Mapping[str, Any]) -> Iterator[Path]:
    """The first of `base`, `base-2`, ... that is new or unfinished, so that the same command resumes."""
    with contextlib.ExitStack() as stack:
        for number in itertools.count(1):
            folder = base if number == 1 else base.with_name(f"{base.name}-{number}")
            with contextlib.suppress(FolderBusy):
                if not is_finished(folder):
                    stack.enter_context(claim(folder, keys))
                    break
        yield folder


def is_finished(folder: Path) -> bool:
    """The checkpoint goes last, when everything else has been written and logged."""
    return (folder / runs.METRICS).exists() and not (folder / runs.CHECKPOINT).exists()


def write_config(folder: Path, keys: Mapping[str, Any]) -> None:
    storage.write_atomic(folder / runs.CONFIG, yaml.safe_dump(runs.FORMAT.stamp(keys), sort_keys=False))


def check(folder: Path, keys: Mapping[str, Any]) -> None:
    """Refuse a folder that holds another run, or files that a run would overwrite."""
    if folder.exists() and not folder.is_dir():
        raise CardlabError(f"out={folder} is a file, not a folder")
    taken = [name for name in runs.FILES if (folder / name).exists()]
    if not (folder / runs.CONFIG).exists():
        if taken:
            raise CardlabError(f"{folder} holds {taken[0]} but no {runs.CONFIG}; give another out=")
        return
    stored, wanted = flatten(Config(runs.read_config(folder)).identity()), flatten(keys)
    changed = [
        f"{key} is {stored.get(key)} there, {value} here" for key, value in wanted.items() if stored.get(key) != value
    ]
    if changed:
        raise CardlabError(
            f"{folder} holds a run with a different configuration ({'; '.join(changed[:3])}); give another out="
        )
