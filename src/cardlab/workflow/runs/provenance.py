"""Where a run came from, written down when it starts to train.

`provenance.json` holds times and commits, so DVC is told to ignore it, and may put other
results beside it. So a finished record carries a hash of the results that it describes, and
counts only while that hash holds.

The only text of a file that a new record holds is the project's diff, and `public` leaves that out.
"""

import contextlib
import dataclasses
import datetime
import hashlib
import importlib.metadata
import os
import platform
import shutil
import subprocess
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardlab import __version__, runs
from cardlab.core import settings, sources, storage
from cardlab.core.errors import CardlabError
from cardlab.store.client import project_root
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs.input_hashes import InputHashes, changed

FORMAT = storage.Format("cardlab provenance", 2)
_TICKET = storage.Format("cardlab tracking", 1)  # what a run folder of release 0.1 has in its place
_PACKAGES = ("numpy", "numba", "scipy", "torch", "hydra-core", "mlflow", "dvc")
_WRITTEN_BY_STAGES = (
    ":(exclude)metrics",
    *(f":(exclude,top,glob)**/{path}" for path in ("dvc.lock", "resolved/*", "pipelines/inputs/*", "trials.jsonl")),
)
_MAX_DIFF = 1 << 20  # characters
_TEXTS = ("diff", "modules")  # the fields that hold the text of files


@dataclass(frozen=True)
class Provenance:
    """None means that it is not known."""

    token: str  # names this training, and its one MLflow run
    name: str | None = None
    experiment: str | None = None  # MLflow's
    cardlab: str | None = None  # its version
    started: str | None = None
    commit: str | None = None
    dirty: bool | None = None
    diff: str = ""  # uncommitted changes to the project's tracked files
    diff_sha256: str | None = None  # of the uncommitted changes in the whole repository, if there are any
    send_diff: bool = False  # whether `tracking.diff` asked for the diff to go to MLflow
    dvc_experiment: str | None = None
    packages: dict[str, str] = field(default_factory=dict)
    device: str | None = None
    code: dict[str, str] | None = None  # as in `InputHashes`
    inputs: dict[str, str] | None = None
    modules: dict[str, str] = field(default_factory=dict)  # the user's source, if release 0.2 began the run
    resumed: tuple[dict[str, Any], ...] = ()  # the same facts for each resumption under other conditions
    results: str | None = None  # `results_hash`, once training has ended

    def content(self) -> dict[str, Any]:
        return FORMAT.stamp(dataclasses.asdict(self))

    def public(self) -> dict[str, Any]:
        """The content that may leave this machine: facts and hashes, without the text of any file."""

        def facts(fields: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in fields.items() if key not in _TEXTS}

        return facts(self.content()) | {"resumed": [facts(later) for later in self.resumed]}

    def save(self, folder: Path) -> None:
        storage.write_json(folder / runs.PROVENANCE, self.content())

    @property
    def latest(self) -> "Provenance":
        """With the conditions under which it last trained."""
        return dataclasses.replace(self, **self.resumed[-1]) if self.resumed else self

    def changed_inputs(self, now: InputHashes) -> str:
        """The inputs that differ from the recorded ones. Another release may have followed other imports."""
        if self.inputs is None:
            return ""
        if self.cardlab == __version__:
            return changed(self.inputs, now.inputs)
        both = self.inputs.keys() & now.inputs.keys()
        return changed({key: self.inputs[key] for key in both}, {key: now.inputs[key] for key in both})

    def differences(self, now: InputHashes) -> list[str]:
        latest = self.latest
        code = "" if latest.code is None else changed(latest.code, now.code)
        found = (("the code", code), ("an input", latest.changed_inputs(now)))
        return [f"{what} has changed ({names})" for what, names in found if names]


def experiment_name(config: Config) -> str:
    return config.tracking.experiment or f"cardlab-{config.game.name}"


def begin(config: Config, name: str, hashes: InputHashes, device: str) -> Provenance:
    return Provenance(uuid.uuid4().hex, name, experiment_name(config), **_conditions(hashes, device))


def at_present() -> Provenance:
    """The commit, the packages and the time, for work that is no run."""
    return Provenance(uuid.uuid4().hex, **_conditions(InputHashes({}, {}), "cpu"))


def resume(record: Provenance, hashes: InputHashes, device: str) -> Provenance:
    current, before = _conditions(hashes, device), record.latest
    same = all(current[key] == getattr(before, key) for key in ("cardlab", "packages", "device", "code", "inputs"))
    return record if same else dataclasses.replace(record, resumed=(*record.resumed, current))


def _conditions(hashes: InputHashes, device: str) -> dict[str, Any]:
    return {
        "cardlab": __version__,
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        **checkout(),
        "packages": packages(),
        "device": device,
        **hashes._asdict(),
    }


def packages() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def checkout() -> dict[str, Any]:
    """The state of the git repository around the current folder, if there is one. That folder is the project."""
    commit = _git("rev-parse", "HEAD").decode().strip() or None
    everywhere = _diff(":/") if commit else b""
    diff = _diff(".").decode(errors="replace") if everywhere else ""
    return {
        "commit": commit,
        "dirty": bool(everywhere) if commit else None,
        "diff": diff if len(diff) <= _MAX_DIFF else f"{diff[:_MAX_DIFF]}\n(The diff is cut short here.)\n",
        "diff_sha256": hashlib.sha256(everywhere).hexdigest() if everywhere else None,
        "dvc_experiment": os.environ.get("DVC_EXP_NAME"),
    }


def _diff(pathspec: str) -> bytes:
    """The changes as git would store them.

    Unlike `git diff`, `diff-index` ignores the user's settings for reading diffs. So it runs no
    `textconv` filter, which may decrypt a file, and does not look inside submodules.
    """
    return _git("diff-index", "--patch", "--full-index", "HEAD", "--", pathspec, *_WRITTEN_BY_STAGES)


def _git(*arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""


def results_hash(folder: Path) -> str:
    names = (runs.CONFIG, runs.AGENT, runs.CURVES)
    return hashlib.sha256(repr(sources.hashes({name: folder / name for name in names})).encode()).hexdigest()


def seal(record: Provenance, folder: Path) -> Provenance:
    """Tie the record to the results that the folder now holds."""
    record = dataclasses.replace(record, results=results_hash(folder))
    record.save(folder)
    return record


def archive(record: Provenance) -> None:
    """Keep a copy for results that DVC may bring back from its cache."""
    record.save(_archive(str(record.results)))


def copy_results(folder: Path, out: Path) -> None:
    """Copy a run whose training has ended into a stage's output, with its record if that is known."""
    record = of_results(folder)
    left_out = shutil.ignore_patterns(".*", "__pycache__", runs.CHECKPOINT, runs.PROVENANCE)
    shutil.copytree(folder, out, ignore=left_out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    if record.latest.code:
        archive(record)
        record.save(out)


def _archive(results: str) -> Path:
    return project_root() / "runs" / ".provenance" / results[:16]


def read(folder: Path) -> Provenance | None:
    """The record that lies in a folder, whatever it describes."""
    if (path := folder / runs.PROVENANCE).exists():
        fields = {
            k: v for k, v in FORMAT.check(storage.read_json(path), path).items() if k not in ("format", "version")
        }
    elif (path := folder / runs.TRACKING).exists():
        ticket = _TICKET.check(storage.read_json(path), path)
        tags = ticket["tags"] if isinstance(ticket.get("tags"), dict) else {}
        fields = {key: ticket.get(key) for key in ("token", "name", "experiment")}
        fields |= {"cardlab": tags.get("cardlab.version"), "commit": tags.get("mlflow.source.git.commit")}
        fields["dirty"] = {"true": True, "false": False}.get(str(tags.get("mlflow.source.git.dirty")))
    else:
        return None
    record = settings.parse(Provenance, fields, f"{path}: ")
    if not f"{record.token}{record.results}".isalnum():
        raise CardlabError(f"{path}: token and results must be letters and digits")
    return record


def of_results(folder: Path) -> Provenance:
    """The record of the training that made the folder's results. A misplaced one is put right."""
    results, record = results_hash(folder), read(folder)
    if record and record.results in (results, None):
        return record
    kept = read(_archive(results))
    with contextlib.suppress(OSError, CardlabError):  # The folder may be read-only.
        if record:
            if not _archive(str(record.results)).exists():
                archive(record)
            (folder / runs.PROVENANCE).unlink()
        if kept and record:
            kept.save(folder)
    return kept or unknown(results)


def unknown(results: str) -> Provenance:
    """Results that came without a record are still one training, however often they are logged."""
    return Provenance(results[:32], results=results)
