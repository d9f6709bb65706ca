"""The smoke pipeline in a temporary clone, and the wheel outside the checkout."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.helpers import DATA, mlflow_runs, wait_for
from tests.workflow.pipeline.clones import commit, edit, run, stages_run, undeclared

pytestmark = pytest.mark.slow
OUTPUTS = ("outputs/*/*.*", "outputs/simulated/*/*", "outputs/report.html", "metrics/*", "dvc.lock")


def outputs():
    paths = (path for pattern in OUTPUTS for path in Path().glob(pattern))
    return {str(path): path.read_bytes() for path in paths if path.name != "provenance.json"}


def test_the_smoke_pipeline(clone):
    assert len(stages_run("dvc repro")) == 8
    assert undeclared(".") == {}
    first, runs = outputs(), mlflow_runs()[1]
    assert len(runs) == 2 and all("cardlab.model" in logged.data.tags for logged in runs)
    assert not stages_run("dvc repro")
    assert len(stages_run("dvc repro --force")) == 8 and outputs() == first
    commit()

    run("dvc remote add --local -d folder ../remote")
    run("dvc push")
    for folder in ("outputs", ".dvc/cache"):
        shutil.rmtree(folder)
    run("dvc pull")
    assert outputs() == first
    assert "index.html" in run("dvc plots show") and "win_rate_vs_heuristic" in Path("dvc_plots/index.html").read_text()

    edit("conf/agent/qlearning.yaml", "gamma: 1.0", "gamma: 0.5")
    assert stages_run("dvc repro") == {"configure", "train_blackjack", "evaluate@blackjack", "report"}
    assert "regret" in run("dvc metrics diff")
    edit("params.yaml", "    deals: null", "    deals: 150")
    assert stages_run("dvc repro") == {"configure", "simulate@blackjack", "evaluate@blackjack", "report"}
    assert json.loads(Path("outputs/blackjack/metrics.json").read_text())["games"] == 150


def test_experiments_and_a_kill_under_dvc(clone):
    edit("params.yaml", "    games: null", "    games: 60000000")
    edit("conf/config.yaml", "checkpoint_seconds: 20", "checkpoint_seconds: 0.2")
    repro = subprocess.Popen(["dvc", "repro", "train_blackjack"], start_new_session=True)
    wait_for(lambda: list(Path("runs").glob(".pipeline/*/checkpoint.npz")), repro)
    os.killpg(repro.pid, signal.SIGKILL)
    repro.wait()
    assert "Resuming" in subprocess.run(["dvc", "repro"], capture_output=True, text=True, check=True).stderr
    run("cardlab train experiment=smoke agent.games=60000000 tracking.enabled=false out=../unbroken")
    assert Path("outputs/blackjack/agent.npz").read_bytes() == Path("../unbroken/agent.npz").read_bytes()
    assert len(mlflow_runs()[1]) == 2
    commit()

    assert stages_run("dvc exp run -S lostcities.reward=win") == {
        "configure",
        "train_lostcities",
        "evaluate@lostcities",
        "report",
    }
    assert "reward: win" in Path("outputs/lostcities/config.yaml").read_text()
    baseline = run("git rev-parse HEAD").strip()
    run("dvc exp run --queue -n queued -S blackjack.agent.games=1000")
    run("dvc exp run --run-all")
    run("dvc exp apply queued")
    assert "games: 1000\n" in Path("outputs/blackjack/config.yaml").read_text()
    (queued,) = [logged for logged in mlflow_runs()[1] if logged.data.params.get("agent.games") == "1000"]
    assert "regret" in queued.data.metrics and Path(queued.info.artifact_uri.removeprefix("file://")).exists()
    assert (queued.data.tags["dvc.experiment"], queued.data.tags["mlflow.source.git.commit"]) == ("queued", baseline)
    assert (
        "+    games: 1000\n" in Path(queued.info.artifact_uri.removeprefix("file://"), "uncommitted.diff").read_text()
    )

    # DVC has put the queued experiment's results beside the record of another training.
    known = len(mlflow_runs()[1])
    assert run("cardlab log outputs/blackjack").split()[-1] == queued.data.tags["cardlab.model"]
    assert json.loads(Path("outputs/blackjack/provenance.json").read_text())["dvc_experiment"] == "queued"
    assert len(mlflow_runs()[1]) == known


def test_a_named_agent_or_module_is_a_dependency(clone):
    shutil.copy(DATA / "v1/lostcities/agent.npz", "rival.npz")
    Path("mine.py").write_text("from weights import WEIGHT\ndef reward(turn):\n    return WEIGHT * turn.gain\n")
    Path("weights.py").write_text("WEIGHT = 1\n")
    own = {
        "agent": {"opponent": "rival.npz"},
        "reward_options": {"function": "mine.reward"},
        "tracking": {"enabled": False},
    }
    Path("params.yaml").write_text(yaml.safe_dump({"experiment": "smoke", "lostcities": own}))

    def trains():
        return "train_lostcities" in stages_run("dvc repro train_lostcities")

    assert trains() and not trains()
    shutil.copy("src/cardlab/lostcities/champion.npz", "rival.npz")
    assert trains()
    edit("weights.py", "1", "2")
    assert trains()
    Path("rival.npz").unlink()
    Path("params.yaml").write_text("experiment: smoke\n")
    assert "configure" in stages_run("dvc repro configure") and not stages_run("dvc repro configure")


def test_the_champions_pipeline_at_smoke_size(clone):
    params = Path("pipelines/champion/params.yaml")
    for key, value in {"steps": 8192, "envs": 32, "minibatch": 512, "width": 8, "snapshots": 1}.items():
        params.write_text(re.sub(rf"\b{key}: \S+", f"{key}: {value}", params.read_text()))
    assert stages_run("dvc repro pipelines/champion/dvc.yaml") == {"configure", "margin", "match", "select"}
    assert undeclared("pipelines/champion") == {}
    assert "wins" in run("cardlab arena pipelines/champion/outputs/champion.npz random --deals 5 --suits 6 --rounds 3")


def test_the_hands_pipeline_at_smoke_size(clone):
    settings = {"agents": ["champion"], "games": 300, "test_games": 60, "steps": 300}
    params = Path("pipelines/hands/params.yaml")
    params.write_text(yaml.safe_dump(yaml.safe_load(params.read_text()) | settings))
    assert stages_run("dvc repro pipelines/hands/dvc.yaml") == {"hands"}
    assert undeclared("pipelines/hands") == {}
    gains = json.loads(Path("pipelines/hands/gains.json").read_text())
    assert len(gains) == 2 and all(gain["low"] > 0 for gain in gains.values())


def test_an_install_from_git_trains_and_reports_outside_the_checkout(clone, tmp_path, monkeypatch):
    run(
        f"{sys.executable} -m pip install --no-deps --target ../site git+{Path.cwd().as_uri()}"
    )  # This builds the wheel.
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("clone")
    monkeypatch.setenv("PYTHONPATH", "site")
    script = "from cardlab.workflow.config.compose import conf_folder; print(conf_folder())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(
        tmp_path / "site/cardlab/conf"
    )
    for command in ("train experiment=smoke out=run", "report run", "arena champion random --deals 2"):
        run(f"site/bin/cardlab {command}")
    assert "regret" in Path("report.html").read_text() and Path("site/cardlab/web/templates/index.html").exists()
    assert not Path("site/src").exists()


@pytest.mark.parametrize("subject", ["blackjack", "lostcities", "inputs"])
def test_a_study_at_smoke_size(clone, subject):
    study = Path(f"pipelines/{subject}_study")
    shutil.rmtree(study / "results", ignore_errors=True)
    edit(study / "params.yaml", "experiment: null", "experiment: smoke")
    questions = len(yaml.safe_load((study / "params.yaml").read_text())["questions"])
    assert len(stages_run(f"dvc repro {study}/dvc.yaml")) == 2 + questions
    assert undeclared(study) == {}
    answers = [json.loads(path.read_text()) for path in study.glob("results/*.json")]
    assert len(answers) == len(list(study.glob("results/*.png"))) == questions and all(
        len(a["groups"]) > 2 for a in answers
    )
    runs = mlflow_runs()[1]
    (parent,) = [logged for logged in runs if "mlflow.parentRunId" not in logged.data.tags]
    children = [logged for logged in runs if logged.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
    assert len(children) == len({path.name for path in study.glob("outputs/*/*")})


def check(status):
    done = subprocess.run([sys.executable, "pipelines/check.py"], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout, done.stderr


def test_the_check_names_what_an_edit_makes_stale_and_nothing_else(checkout):
    assert "main pipeline is current" in check(0)[0]
    for path in ("games/blackjack/engine.py", "learn/qlearning.py", "lostcities/web/page.py", "casino/page.py"):
        edit(f"src/cardlab/{path}", "\n", "\n# An edit.\n")
    _, err = check(1)
    assert "train_blackjack: src/cardlab/games/blackjack is modified" in err and "lostcities:" not in err

    run("git checkout .")
    edit("src/cardlab/games/rewards.py", "\n", "\n# An edit.\n")
    stale = json.loads(run("dvc status --json -R ."))
    trainings = ["champion/dvc.yaml:margin", *(f"{game}_study/dvc.yaml:sweep" for game in ("blackjack", "lostcities"))]
    assert all("games/rewards.py" in str(stale[f"pipelines/{stage}"]) for stage in trainings)

    run("git checkout .")
    edit("metrics/blackjack.json", '"regret": ', '"regret": -')
    edit("pipelines/resolved/lostcities.yaml", "seed: 0", "seed: 1")
    shutil.copy(DATA / "v1/lostcities/agent.npz", "src/cardlab/lostcities/champion.npz")
    Path("pipelines/inputs_study/dvc.lock").unlink(missing_ok=True)
    out, err = check(1)
    assert "inputs_study has not been run" in out
    assert "evaluate@blackjack: metrics/blackjack.json is modified" in err and "champion.npz is not the file" in err
    assert "resolved/lostcities.yaml is not what conf/" in err and out.count("its results are from commit") == 4
