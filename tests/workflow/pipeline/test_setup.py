"""Setting up on ordinary machines: the pins, line ends, litter, and a stage that cannot run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.helpers import ROOT
from tests.workflow.pipeline.clones import commit, edit, run, stages_run

PIPELINES = [ROOT / "dvc.yaml", *sorted(ROOT.glob("pipelines/*/dvc.yaml"))]
LITTER = [".DS_Store", "._config.yaml", "Thumbs.db", "desktop.ini", ".x.py.swp", "x.py~", ".#x.py", "#x.py#"]


@pytest.mark.parametrize("path", PIPELINES, ids=lambda path: path.parent.relative_to(ROOT).as_posix())
def test_a_pipeline_runs_on_windows_and_deletes_no_tracked_file(path):
    text = path.read_text("utf-8")
    assert "python3" not in text
    stages = [stage.get("do", stage) for stage in yaml.safe_load(text)["stages"].values()]
    outputs = [output for stage in stages for output in (*stage.get("outs", ()), *stage.get("metrics", ()))]
    uncached = {name: options for output in outputs if isinstance(output, dict) for name, options in output.items()}
    tracked = [options for name, options in uncached.items() if not name.startswith("outputs")]
    assert tracked and all(options.get("persist") for options in tracked)


def test_every_study_has_the_same_stages():
    assert len({path.read_bytes() for path in ROOT.glob("pipelines/*_study/dvc.yaml")}) == 1


@pytest.mark.slow
def test_the_check_of_the_pins_fails_on_one_that_needs_a_later_python():
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, name)
    edit("constraints.txt", "soupsieve==2.10", "soupsieve==4.1.6")
    command = ["make", "--old-file=install", "pins", f"BIN={Path(sys.executable).parent}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and "soupsieve" in done.stderr and "3.11.5" in done.stderr


@pytest.mark.slow
def test_a_clone_that_converts_line_ends_has_the_same_bytes(checkout):
    Path("tests/data/windows.csv").write_bytes(b"a,b\r\n")
    run("git add tests/data")
    run("git commit -qm data")
    run("git clone -q --config core.autocrlf=true . ../windows")
    names = run("git ls-files").splitlines()
    assert not [name for name in names if Path(name).read_bytes() != Path("../windows", name).read_bytes()]


@pytest.mark.slow
def test_litter_makes_nothing_stale_and_a_failed_stage_leaves_the_tree_as_it_was(clone):
    assert stages_run("dvc repro configure") == {"configure"}
    commit()
    for folder in (
        "conf",
        "conf/agent",
        "pipelines/inputs",
        "pipelines/resolved",
        "src/cardlab/core",
        "src/cardlab/games",
    ):
        for name in LITTER:
            Path(folder, name).write_bytes(b"\0\xff")
    assert not stages_run("dvc repro configure") and not run("git status --porcelain")

    edit("params.yaml", "experiment: smoke", "experiment: smok")
    run("dvc repro configure", status=255)
    assert run("git status --porcelain") == " M params.yaml\n"


@pytest.mark.slow
def test_make_runs_dvc_in_a_download_without_git(checkout):
    shutil.rmtree(".git")
    Path("dvc.lock").unlink()
    Path("dvc.yaml").write_text("stages: {only: {cmd: touch done, outs: [done]}}")
    for study in Path("pipelines").glob("*/dvc.yaml"):
        study.write_text("stages: {long: {cmd: exit 1}}")  # `make` runs the main pipeline alone.
    subprocess.run(["make", "--old-file=install", f"BIN={Path(sys.executable).parent}"], check=True)
    assert Path("done").exists()


@pytest.mark.slow
def test_a_stage_that_the_systems_python_starts_runs_in_the_projects_environment(checkout):
    system = Path(sys.executable).resolve()
    command = [system, "-S", "pipelines/stage.py", "configure", "params.yaml", "fresh/resolved", "fresh"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "run `make install`" in done.stderr and len(done.stderr.splitlines()) == 1

    Path(".venv").symlink_to(sys.prefix)
    subprocess.run(command, check=True)
    assert Path("fresh/resolved/blackjack.yaml").exists()
    edit("params.yaml", "games: [blackjack", "games: [no-such-game")
    assert subprocess.run(command).returncode == 1
