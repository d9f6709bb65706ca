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
NOT_INPUTS = re.compile(r"(^|/)(runs|mlartifacts|__pycache__|\.git)/|mlflow\.db|provenance\.json|dvc\.yaml")


def run(command, status=0, **options):
    done = subprocess.run(command.split(), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def stages_run(command):
    return set(re.findall(r"Running stage '(?:.*:)?(.+)'", run(command)))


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
    edit("params.yaml", "experiment: null", "experiment: smoke")
    commit()


def touched(pipeline):
    """For each stage of a pipeline that has run: its entry in the lock, and the files that it imported or read."""
    folder = Path(pipeline).resolve()
    rows = [json.loads(line) for line in Path("../watcher/touched").read_text().splitlines()]
    for name, stage in yaml.safe_load((folder / "dvc.lock").read_text())["stages"].items():
        paths = {path for home, command, path in rows if home == str(folder) and stage["cmd"] == f"python {command}"}
        files = {Path(path) for path in paths if not NOT_INPUTS.search(os.path.relpath(path)) and Path(path).is_file()}
        yield name, stage, files


def undeclared(pipeline):
    """By stage, the files that it touched and that dvc.yaml does not name."""
    missing = {}
    for name, stage, files in touched(pipeline):
        assert len(files) > 10, f"{name} was not watched"
        named = [
            *(entry["path"] for entry in (*stage.get("deps", ()), *stage.get("outs", ()))),
            *stage.get("params", ()),
        ]
        declared = [(Path(pipeline) / path).resolve() for path in named]
        if own := sorted(os.path.relpath(file) for file in files if not any(map(file.is_relative_to, declared))):
            missing[name] = own
    return missing
