"""`make check`: does what is committed match the tree? It trains nothing, and needs no outputs and no remote.

The main pipeline must be current. The others take hours, so their results only have to match their records.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

PROJECT = Path(__file__).resolve().parents[1]
SHIPPED = {  # outputs that are not in git, and their copies in the package
    "pipelines/champion/outputs/champion.npz": "src/cardlab/lostcities/champion.npz",
    "pipelines/hands/outputs/hands.npz": "src/cardlab/lostcities/search/hands.npz",
}
MOST_NAMED = 3  # causes for a stage


def output_of(*command: str, folder: Path = PROJECT) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"error: {Path(command[0]).name} failed: {(done.stderr or done.stdout).strip()[-400:]}")
    return done.stdout


def hashes(stage: dict[str, Any], kind: str) -> dict[str, str]:
    return {entry["path"]: entry["md5"] for entry in stage.get(kind, ())}


def drifted(pipelines: list[str]) -> Iterator[tuple[str, str, str]]:
    """(pipeline, stage, cause) for each difference between a lock and the files in git."""
    targets = [str(Path(pipeline, "dvc.yaml")) for pipeline in pipelines]
    for address, changes in json.loads(output_of(sys.executable, "-m", "dvc", "status", "--json", *targets)).items():
        file, _, stage = address.rpartition(":")
        for change in changes:
            for cause in _causes(change):
                yield Path(file).parent.as_posix(), stage, cause


def _causes(change: Any) -> Iterator[str]:
    if change == "changed command":
        yield "its command is not the locked one"
    for paths in change.values() if isinstance(change, dict) else ():
        for path, state in paths.items():
            if isinstance(state, dict):
                yield f"{path} differs in {', '.join(state)}"
            elif "outputs" not in Path(path).parts:  # Those are not in git. `unchained` checks them.
                yield f"{path} is {state}"


def unchained() -> Iterator[tuple[str, str]]:
    """Main stages whose locked input is not what the lock says that an earlier stage made."""
    lock = PROJECT / "dvc.lock"
    stages = yaml.safe_load(lock.read_text("utf-8"))["stages"] if lock.exists() else {}
    games = yaml.safe_load((PROJECT / "params.yaml").read_text("utf-8"))["games"]
    made = {path: md5 for stage in stages.values() for path, md5 in hashes(stage, "outs").items()}
    for name, stage in stages.items():
        if name.partition("@")[2] in ("", *games):  # DVC keeps the entries of games that are no longer listed.
            for path, md5 in hashes(stage, "deps").items():
                if made.get(path, md5) != md5:
                    yield name, f"it ran on an earlier {path}"


def misresolved() -> Iterator[tuple[str, str]]:
    """The resolved configurations, composed again. This shows which games an edit to the code reaches."""
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch, "resolved")
        output_of(sys.executable, "pipelines/stage.py", "configure", "params.yaml", str(fresh), scratch)
        for path in sorted(fresh.iterdir()):
            committed = PROJECT / "pipelines" / "resolved" / path.name
            old = yaml.safe_load(committed.read_text("utf-8")) if committed.exists() else {}
            if keys := [key for key, value in yaml.safe_load(path.read_text("utf-8")).items() if old.get(key) != value]:
                yield "configure", f"pipelines/resolved/{path.name} is out of date in {', '.join(keys)}"


def misrecorded(pipeline: str, record: dict[str, Any]) -> Iterator[str]:
    for output, digest in record["outputs"].items():
        name = SHIPPED.get(f"{pipeline}/{output}", f"{pipeline}/{output}")
        if not (PROJECT / name).exists() or hashlib.sha256((PROJECT / name).read_bytes()).hexdigest() != digest:
            yield f"{name} is not the file that {pipeline}/record.json describes"


def origin(record: dict[str, Any]) -> str:
    commit = f"at commit {record['commit'][:7]}" if record["commit"] else "outside git"
    return f"trained on {record['date']} {commit}{', with uncommitted changes' * bool(record['dirty'])}"


def describe(findings: list[tuple[str, str]]) -> list[str]:
    causes: dict[str, list[str]] = {}
    for stage, cause in findings:
        causes.setdefault(stage, []).append(cause)
    more = {stage: f"; and {len(own) - MOST_NAMED} more" * (len(own) > MOST_NAMED) for stage, own in causes.items()}
    return [f"  {stage}: {'; '.join(own[:MOST_NAMED])}{more[stage]}" for stage, own in causes.items()]


def main() -> int:
    long = sorted(path.parent.relative_to(PROJECT).as_posix() for path in PROJECT.glob("pipelines/*/dvc.yaml"))
    findings, drift, problems = list(misresolved()), list(drifted([".", *long])), list[str]()
    for pipeline in long:
        if not (path := PROJECT / pipeline / "record.json").exists():
            print(f"{pipeline}: has not been run.")
            continue
        record, stale = json.loads(path.read_text("utf-8")), any(own == pipeline for own, *_ in drift)
        print(f"{pipeline}: {origin(record)}{'; stale since, which is normal' * stale}.")
        problems += misrecorded(pipeline, record)
    findings += [*((stage, cause) for own, stage, cause in drift if own == "."), *unchained()]
    if findings:
        advice = "the main pipeline does not match the tree; run `make`, and commit what it writes"
        problems.append("\n".join([advice, *describe(findings)]))
    else:
        print("The main pipeline is current.")
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
