"""The long pipelines at smoke size, and the records of their results."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cardlab.workflow.sweeps import study
from tests.helpers import DATA, ROOT, mlflow_runs
from tests.workflow.pipeline.clones import check, commit, edit, run, stages_run, undeclared

STUDIES = sorted(ROOT.glob("pipelines/*_study"))
NIM_STUDY = """
name: nim study
config_dir: ../../examples/nim/conf
every_trial: game=nim seed=0 agent.steps=4096 evaluation.deals=10
questions:
  heap: [agent.width=8, agent.width=16]
"""


def record_of(pipeline):
    record = json.loads(Path(pipeline, "record.json").read_text())
    files = {name: hashlib.sha256(Path(pipeline, name).read_bytes()).hexdigest() for name in record["outputs"]}
    assert files == record["outputs"] and "numpy" in record["packages"]
    assert record["configuration"]["params.yaml"] == yaml.safe_load(Path(pipeline, "params.yaml").read_text())
    return record


@pytest.mark.parametrize("folder", STUDIES, ids=lambda folder: folder.name)
def test_a_studys_record_covers_its_answers(folder):
    questions = study.read_design(folder / "params.yaml").questions
    assert {f"results/{question}.json" for question in questions} <= record_of(folder)["outputs"].keys()


@pytest.mark.parametrize("path", sorted(ROOT.glob("pipelines/*/record.json")), ids=lambda path: path.parent.name)
def test_the_docs_name_the_recorded_commit(path):
    trained_at = json.loads(path.read_text())["commit"][:7]
    assert any(trained_at in page.read_text("utf-8") for page in ROOT.glob("docs/**/*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("folder", STUDIES, ids=lambda folder: folder.name)
def test_a_studys_questions_still_compose(folder):
    shutil.copy(folder / "params.yaml", "params.yaml")
    edit("params.yaml", "experiment: null", "experiment: smoke")
    assert all(len(trials) > 1 for trials in study.plan(study.read_design(Path("params.yaml"))).values())


@pytest.mark.slow
def test_a_study_of_the_users_game_needs_only_its_params(checkout):
    Path("pipelines/mine").mkdir()
    Path("pipelines/mine/params.yaml").write_text(NIM_STUDY)
    trained_at = commit()
    make = ["make", "--old-file=install", "study", "STUDY=pipelines/mine", f"BIN={Path(sys.executable).parent}"]
    subprocess.run(make, check=True)
    # From it they take only the study's name, its launcher, and where to look for modules whose hashes they depend on.
    assert undeclared("pipelines/mine") == {key: ["pipelines/mine/params.yaml"] for key in ["sweep", "compare@heap"]}
    assert len(json.loads(Path("pipelines/mine/results/heap.json").read_text())["groups"]) == 2
    parents = [logged.data.tags.get("mlflow.parentRunId") for logged in mlflow_runs()[1]]
    assert len(parents) == 3 and len(set(parents)) == 2

    commit()
    edit("src/cardlab/report/plots.py", "\n", "\n# An edit.\n")
    commit()
    assert stages_run("dvc repro pipelines/mine/dvc.yaml") == {"plan", "compare@heap", "record"}
    record = record_of("pipelines/mine")
    assert (record["commit"], record["dirty"]) == (trained_at, False)


@pytest.mark.slow
def test_the_champions_pipeline_at_smoke_size(checkout):
    params = Path("pipelines/champion/params.yaml")
    for key, value in {"steps": 8192, "envs": 32, "minibatch": 512, "width": 8, "snapshots": 1}.items():
        params.write_text(re.sub(rf"\b{key}: \S+", f"{key}: {value}", params.read_text()))
    trained_at = commit()
    assert stages_run("dvc repro pipelines/champion/dvc.yaml") == {"configure", "margin", "match", "select"}
    assert undeclared("pipelines/champion") == {}
    assert "wins" in run("cardlab arena pipelines/champion/outputs/champion.npz random --deals 5 --suits 6 --rounds 3")
    record = record_of("pipelines/champion")
    assert record["commit"] == trained_at and record["configuration"]["resolved/match.yaml"]["agent"]["width"] == 8


@pytest.mark.slow
def test_the_hands_pipeline_at_smoke_size(checkout):
    settings = {"agents": ["champion"], "games": 300, "test_games": 60, "steps": 300}
    params = Path("pipelines/hands/params.yaml")
    params.write_text(yaml.safe_dump(yaml.safe_load(params.read_text()) | settings))
    assert stages_run("dvc repro pipelines/hands/dvc.yaml") == {"hands"}
    assert undeclared("pipelines/hands") == {}
    gains = json.loads(Path("pipelines/hands/gains.json").read_text())
    assert len(gains) == 2 and all(gain["low"] > 0 for gain in gains.values())
    assert record_of("pipelines/hands")["dirty"]


@pytest.mark.slow
def test_the_check_names_the_recorded_commits_and_refuses_other_results(checkout):
    shutil.copy(DATA / "v1/lostcities/agent.npz", "src/cardlab/lostcities/champion.npz")
    edit("pipelines/blackjack_study/results/alpha.json", "0", "1")
    Path("pipelines/inputs_study/record.json").unlink()
    out, err = check(1)
    trained_at = json.loads(Path("pipelines/champion/record.json").read_text())["commit"][:7]
    assert re.search(f"champion: trained on .* at commit {trained_at}; stale since", out)
    assert "inputs_study: has not been run" in out
    assert re.findall(r"(\S+) is not the file", err) == [
        "pipelines/blackjack_study/results/alpha.json",
        "src/cardlab/lostcities/champion.npz",
    ]
