"""Run folders: naming them, claiming them, and refusing to mix two runs in one."""

import contextlib
import hashlib
import itertools
import json
import re
import shlex
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import yaml

from cardlab import runs
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.core.settings import flatten
from cardlab.workflow.config.schema import Config

_LOCK = ".lock"
_GROUPS = ("agent", "reward", "experiment", "observation", "network")  # A label gives only their values.
_UNNAMED = ("game", "agent", "reward", "seed", "out", "threads", "device", "checkpoint_seconds", "snapshots", "resume")


class FolderBusy(CardlabError):
    pass


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def fresh_token() -> str:
    return uuid.uuid4().hex


def label(config: Config, overrides: Sequence[str], swept: Sequence[str] = ()) -> str:
    """A name to tell runs apart at a glance: the game, the learner and reward, what was overridden, the seed.

    The overrides that a sweep varies, `swept`, come right after the game, since MLflow's list cuts names short.
    """
    named = [o for o in overrides if _key(o) not in _UNNAMED and not _key(o).startswith(("hydra", "tracking."))]
    words = [config.game.name, *_method(config), *map(_word, named), f"seed={config.seed}"]
    varied = {_key(override): _word(override) for override in swept if _key(override) != "out"}
    seed = [words[-1]] if varied.pop("seed", None) else []
    game = f"game={words[0]}" if varied.pop("game", None) else words[0]
    first = [game, *varied.values(), *seed]
    return " ".join([*first, *(word for word in words[1:] if word not in first)])


def _method(config: Config) -> list[str]:
    """The learner, and its reward where there is a choice of them."""
    if config.game.seats == 1 or not config.agent.takes_reward:
        return [config.agent_name]
    return [config.reward] if config.agent.named_by_reward else [config.agent_name, config.reward]


def _key(override: str) -> str:
    return override.lstrip("+").partition("=")[0]


def _word(override: str) -> str:
    key, value = _key(override), override.partition("=")[2]
    return value if key in _GROUPS else f"{key.rpartition('.')[2]}={value}"


def stem(label: str) -> str:
    """The part of a folder's name that says what the run is."""
    return re.sub(r"[^A-Za-z0-9_.=]+", "-", label)[:100]


def folder_name(label: str, config: Config) -> str:
    """A name that only the same configuration shares."""
    return f"{stem(label)}-{digest(config.identity())}"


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
        if not (folder / runs.CONFIG).exists() or _differences(folder, keys):
            for name in (runs.PROVENANCE, runs.TRACKING):
                (folder / name).unlink(missing_ok=True)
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
    changed = _differences(folder, keys)
    if not changed or {*taken} <= {runs.PROVENANCE, runs.TRACKING}:  # Nothing was saved, so nothing can be lost.
        return
    if len(changed) == 1 and is_finished(folder):
        ((key, (there, here)),) = changed.items()
        config = _stored(folder)
        if key == f"agent.{config.agent.budget_key}" and here > there:
            raise CardlabError(_how_to_go_on(folder, config, key, there, here))
    listed = "; ".join(f"{key} is {there} there, {here} here" for key, (there, here) in list(changed.items())[:3])
    raise CardlabError(f"{folder} holds a run with a different configuration ({listed}); give another out=")


def _stored(folder: Path) -> Config:
    return Config(runs.read_config(folder), trusted=False)


def _differences(folder: Path, keys: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    recorded = _stored(folder).identity()
    stored, wanted = flatten({k: v for k, v in recorded.items() if k in keys or k != "evaluation"}), flatten(keys)
    compared = (key for key in wanted | stored if key != "device")  # A checkpoint moves between devices.
    return {key: (stored.get(key), wanted.get(key)) for key in compared if stored.get(key) != wanted.get(key)}


def _how_to_go_on(folder: Path, config: Config, key: str, spent: int, wanted: int) -> str:
    """The schedules of a finished run have run out, so going on is a new run."""
    command = ["cardlab", "train", "--from", str(folder)]
    if config.agent.for_a_warm_start():
        how = "To go on from its weights, on new deals"
        command += [f"agent.init={folder}", f"{key}={wanted - spent}", f"seed={config.seed + 1}"]
    else:
        how = (
            f"agent={config.agent_name} cannot go on from a finished agent, so train the larger budget from its recipe"
        )
        command += [f"{key}={wanted}"]
    command += [f"out={folder.resolve() if not folder.name else folder}-{wanted}"]
    how += ", with your --config-dir" * bool(user_code.named_modules(config.values))
    return f"{folder} has finished with {key}={spent}. {how}:\n{shlex.join(command)}"
