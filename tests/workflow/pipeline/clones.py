"""The project in a temporary repository, and a record of the files that each of its stages touches."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cardlab.workflow.runs.folders import digest
from tests.helpers import ROOT

# Python imports this at start-up. Worker processes inherit the variable, and so report under their stage.
WATCHER = """
import atexit, json, os, sys

if len(sys.orig_argv) > 2 and sys.orig_argv[1].endswith("stage.py"):
    os.environ["WATCHED_STAGE"] = json.dumps([os.getcwd(), " ".join(sys.orig_argv[1:])])
if stage := os.environ.get("WATCHED_STAGE"):
    log = os.open(os.path.join(os.path.dirname(__file__), "touched"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    project = os.path.join(os.path.dirname(os.path.dirname(__file__)), "clone")

    def note(path):
        if isinstance(path, (str, os.PathLike)) and os.path.abspath(path).startswith(project):
            os.write(log, (json.dumps([*json.loads(stage), os.path.abspath(path)]) + "\\n").encode())

    def hear(event, arguments):
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            note(arguments[0])
        elif event == "exec":
            note(getattr(arguments[0], "co_filename", None))

    sys.addaudithook(hear)
"""
NOT_INPUTS = re.compile(r"^(runs|mlartifacts|\.git)/|__pycache__/|mlflow\.db|provenance\.json")
# Every command imports each game's plugin to learn the names of its agents. Another game's decides nothing.
PLUGINS = re.compile(r"src/cardlab/\w+/(plugin|__init__)\.py")


def run(command, status=0, **options):
    done = subprocess.run(command.split(), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def stages_run(command):
    return set(re.findall(r"Running stage '(?:.*:)?(.+)'", run(command)))


def check(status):
    done = subprocess.run([sys.executable, "pipelines/check.py"], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout, done.stderr


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def commit():
    run("git add -A")
    run("git commit -qm step")
    return run("git rev-parse HEAD").strip()


@pytest.fixture
def checkout(monkeypatch, tmp_path):
    """The working tree's files in a new repository."""
    for name in run("git ls-files --cached --others --exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    (tmp_path / "watcher").mkdir()
    (tmp_path / "watcher" / "sitecustomize.py").write_text(WATCHER)
    monkeypatch.chdir("clone")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path / 'watcher'}{os.pathsep}{tmp_path / 'clone' / 'src'}")
    for command in ("init -q", "config user.name test", "config user.email test@example.com"):
        run(f"git {command}")
    commit()


@pytest.fixture
def clone(checkout):
    """The same with `experiment: smoke`."""
    Path("dvc.lock").unlink()
    edit("params.yaml", "experiment: null", "experiment: smoke")
    commit()


def touched(folder, stage):
    """The files that a stage imported or read."""
    commands = [stage["cmd"]] if isinstance(stage["cmd"], str) else stage["cmd"]
    rows = map(json.loads, Path("../watcher/touched").read_text().splitlines())
    paths = {path for home, command, path in rows if home == str(folder) and f"python {command}" in commands}
    return {Path(path) for path in paths if not NOT_INPUTS.search(os.path.relpath(path)) and Path(path).is_file()}


def declared(folder, stage):
    """The files that DVC hashes for a stage, and those whose hashes are in a file or key that it depends on."""
    from dvc.repo import Repo

    params = stage.get("params", {})
    paths = [(folder / entry["path"]).resolve() for entry in (*stage.get("deps", ()), *stage.get("outs", ()))]
    files = {folder / path for path in params} | {path for path in paths if path.is_file()}
    with Repo() as repo:
        files |= {Path(file) for path in paths if path.is_dir() for file in repo.dvcignore.find(repo.fs, str(path))}
    for hashes in (file for file in list(files) if file.parent == folder / "outputs" / "evaluated"):
        files |= {folder / "outputs" / hashes.stem / name for name in json.loads(hashes.read_text())}
    hashed = [keys for keys in params.values() if "code" in keys]
    if (resolved := folder / "pipelines" / "resolved") in paths:
        hashed += (yaml.safe_load(path.read_text()) for path in resolved.glob("*.yaml"))
    if folder / "trials.jsonl" in paths:
        hashed += map(json.loads, (folder / "trials.jsonl").read_text().splitlines())
    for copy in [file for file in files if file.parent.name == "code"]:  # A run folder keeps the user's modules.
        files |= {file.resolve() for file in Path().rglob(copy.name) if file.read_bytes() == copy.read_bytes()}
    for record in (json.loads(path.read_text()) for path in folder.glob("outputs/**/provenance.json")):
        for keys in hashed:
            if (keys["code"], keys["inputs"]) == (digest(record["code"]), record["inputs"]):
                files |= {Path("src", name).resolve() for name in record["code"]}
                files |= {file.resolve() for name in record["inputs"] for file in Path().rglob(name)}
    return files


def undeclared(pipeline):
    """By stage, the files that it touched although an edit to them would not rerun it."""
    folder, missing = Path(pipeline).resolve(), {}
    stages = yaml.safe_load((folder / "dvc.lock").read_text())["stages"]
    written = yaml.safe_load((folder / "dvc.yaml").read_text())["stages"]
    for name, stage in stages.items():
        files, own = touched(folder, stage), written[name.partition("@")[0]]
        assert len(files) > 10, f"{name} was not watched"
        if own.get("do", own).get("always_changed"):
            continue
        if name == "configure" and "inputs@files" in stages:  # It depends on that stage's hashes.
            files -= touched(folder, stages["inputs@files"])
        paths = (Path(os.path.relpath(file)).as_posix() for file in files - declared(folder, stage))
        if left := sorted(path for path in paths if not _is_a_plugin(path)):
            missing[name] = left
    return missing


def _is_a_plugin(path):
    return PLUGINS.fullmatch(path) and Path(path).with_name("plugin.py").exists()
