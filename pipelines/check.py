"""`make check`: does what is committed match the tree? It trains nothing, and needs no outputs and no remote.

The main pipeline must be current. The others take hours, so what is stale in them is only named.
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
SHIPPED = {
    "pipelines/champion": ("outputs/champion.npz", "src/cardlab/lostcities/champion.npz"),
    "pipelines/hands": ("outputs/hands.npz", "src/cardlab/lostcities/search/hands.npz"),
}
MOST_NAMED = 3  # causes for a stage


def output_of(*command: str, folder: Path = PROJECT) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"error: {Path(command[0]).name} failed: {(done.stderr or done.stdout).strip()[-400:]}")
    return done.stdout


def locked(pipeline: str) -> dict[str, Any]:
    path = PROJECT / pipeline / "dvc.lock"
    return yaml.safe_load(path.read_text("utf-8"))["stages"] if path.exists() else {}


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


def unchained(pipeline: str) -> Iterator[tuple[str, str, str]]:
    """Stages whose locked input is not what the lock says that an earlier stage made."""
    stages = locked(pipeline)
    made = {path: md5 for stage in stages.values() for path, md5 in hashes(stage, "outs").items()}
    for name, stage in stages.items():
        for path, md5 in hashes(stage, "deps").items():
            if made.get(path, md5) != md5:
                yield pipeline, name, f"it ran on an earlier {path}"


def misresolved() -> Iterator[tuple[str, str, str]]:
    """The resolved configurations, composed again from conf/ and params.yaml."""
    with tempfile.TemporaryDirectory() as scratch:
        committed, fresh = sorted(PROJECT.glob("pipelines/resolved/*.yaml")), Path(scratch, "resolved")
        sections = [path.stem for path in committed]
        output_of(sys.executable, "pipelines/stage.py", "configure", "params.yaml", str(fresh), *sections)
        for path in committed:
            if path.read_text("utf-8") != (fresh / path.name).read_text("utf-8"):
                yield ".", "configure", f"{path.relative_to(PROJECT)} is not what conf/ and params.yaml give"


def misshipped() -> Iterator[str]:
    for pipeline, (made, shipped) in SHIPPED.items():
        md5 = hashlib.md5((PROJECT / shipped).read_bytes()).hexdigest() if (PROJECT / shipped).exists() else None
        if not any(hashes(stage, "outs").get(made, "") == md5 for stage in locked(pipeline).values()):
            yield f"{shipped} is not the file that {pipeline}/dvc.lock records"


def origin(pipeline: str) -> str:
    """The commit that holds a pipeline's results, with the code that made them."""
    command = ["git", "log", "-1", "--format=%h", "--abbrev=7", "--", f"{pipeline}/dvc.lock"]
    commit = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True).stdout.strip()
    return f"commit {commit}" if commit else "a commit that this copy does not have"


def describe(findings: list[tuple[str, str, str]], pipeline: str) -> list[str]:
    causes: dict[str, list[str]] = {}
    for own, stage, cause in sorted(findings, key=lambda finding: finding[2].endswith(" new")):
        if own == pipeline:
            causes.setdefault(stage, []).append(cause)
    more = {stage: f"; and {len(own) - MOST_NAMED} more" * (len(own) > MOST_NAMED) for stage, own in causes.items()}
    return [f"  {stage}: {'; '.join(own[:MOST_NAMED])}{more[stage]}" for stage, own in causes.items()]


def main() -> int:
    long = sorted(path.parent.relative_to(PROJECT).as_posix() for path in PROJECT.glob("pipelines/*/dvc.yaml"))
    findings = [*misresolved(), *drifted([".", *long]), *(found for own in (".", *long) for found in unchained(own))]
    for pipeline in long:
        if not locked(pipeline):
            print(f"{pipeline} has not been run.")
            continue
        stale = describe(findings, pipeline)
        print(
            f"{pipeline} is {'stale' if stale else 'current'}; its results are from {origin(pipeline)}.",
            *stale,
            sep="\n",
        )
    problems = list(misshipped())
    if stale := describe(findings, "."):
        problems.append(
            "\n".join(["the main pipeline does not match the tree; run `make`, and commit what it writes", *stale])
        )
    else:
        print("The main pipeline is current.")
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
