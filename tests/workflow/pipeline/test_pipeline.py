"""The smoke pipeline in a temporary clone, and the wheel outside the checkout."""

import csv
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import mlflow_runs, wait_for
from tests.workflow.pipeline.clones import check, commit, edit, run, stages_run, undeclared

pytestmark = pytest.mark.slow
OUTPUTS = ("outputs/*/*.*", "outputs/*/*/*", "outputs/report.html", "metrics/*", "dvc.lock")


def outputs():
    paths = (path for pattern in OUTPUTS for path in Path().glob(pattern))
    return {str(path): path.read_bytes() for path in paths if path.name != "provenance.json"}


def check_names_what_an_edit_makes_stale():
    assert "main pipeline is current" in check(0)[0]
    for path in ("docs/guides/pipeline.md", "src/cardlab/lostcities/web/page.py", "src/cardlab/casino/page.py"):
        edit(path, "\n", "\n# An edit.\n")
    assert run("dvc status --json dvc.yaml").strip() == "{}"

    for path in ("games/blackjack/engine.py", "blackjack/strategy.py", "blackjack/plugin.py", "report/plots.py"):
        edit(f"src/cardlab/{path}", "\n", "\n# An edit.\n")
    edit("metrics/blackjack.json", '"regret": ', '"regret": -')
    _, err = check(1)
    assert "resolved/blackjack.yaml is out of date in code" in err and "lostcities" not in err
    assert "evaluate@blackjack: metrics/blackjack.json is modified" in err
    run("git checkout .")


def test_the_smoke_pipeline(clone):
    assert len(stages_run("dvc repro")) == 8
    assert undeclared(".") == {}
    first, runs = outputs(), mlflow_runs()[1]
    assert len(runs) == 2 and all("cardlab.model" in logged.data.tags for logged in runs)
    assert not stages_run("dvc repro")
    assert len(stages_run("dvc repro --force")) == 8 and outputs() == first
    commit()
    check_names_what_an_edit_makes_stale()

    run("dvc remote add --local -d folder ../remote")
    run("dvc push")
    for folder in ("outputs", ".dvc/cache"):
        shutil.rmtree(folder)
    run("dvc pull")
    assert outputs() == first
    assert "index.html" in run("dvc plots show") and "win_rate_vs_heuristic" in Path("dvc_plots/index.html").read_text()

    edit("conf/agent/qlearning.yaml", "gamma: 1.0", "gamma: 0.5")
    assert stages_run("dvc repro") == {"configure", "train@blackjack", "evaluate@blackjack", "report"}
    assert "regret" in run("dvc metrics diff")
    edit("params.yaml", "    deals: null", "    deals: 150")
    assert stages_run("dvc repro") == {"configure", "simulate@blackjack", "evaluate@blackjack", "report"}
    assert json.loads(Path("outputs/blackjack/metrics.json").read_text())["games"] == 150


def short_forms():
    """The guide's two: of the settings that differ, and of each run's label."""
    return re.findall(r"^    (dvc exp show .*)", Path("docs/guides/pipeline.md").read_text(), re.MULTILINE)


def table(command):
    rows = list(csv.DictReader(subprocess.check_output([*shlex.split(command), "--csv"], text=True).splitlines()))
    assert len(rows[0]) < 16
    return {column: {row[column] for row in rows} for column in rows[0]}


def test_experiments_and_a_kill_under_dvc(clone):
    edit("params.yaml", "games: [blackjack, lostcities]", "games: [blackjack]")
    edit("params.yaml", "    games: null", "    games: 60000000")
    edit("conf/config.yaml", "checkpoint_seconds: 20", "checkpoint_seconds: 0.2")
    repro = subprocess.Popen(["dvc", "repro", "train@blackjack"], start_new_session=True)
    wait_for(lambda: list(Path("runs").glob(".pipeline/*/checkpoint.npz")), repro)
    os.killpg(repro.pid, signal.SIGKILL)
    repro.wait()
    assert "Resuming" in subprocess.run(["dvc", "repro"], capture_output=True, text=True, check=True).stderr
    run("cardlab train experiment=smoke agent.games=60000000 tracking.enabled=false out=../unbroken")
    assert Path("outputs/blackjack/agent.npz").read_bytes() == Path("../unbroken/agent.npz").read_bytes()
    assert len(mlflow_runs()[1]) == 1
    commit()

    rerun = stages_run("dvc exp run -S blackjack.agent.gamma=0.5 -S blackjack.agent.games=2000")
    assert rerun == {"configure", "train@blackjack", "evaluate@blackjack", "report"}
    assert "gamma: 0.5" in Path("outputs/blackjack/config.yaml").read_text()
    command = short_forms()[0]
    assert command.removeprefix("dvc").replace("$", "$$") in Path("Makefile").read_text()
    shown = table(command)
    assert shown["pipelines/resolved/blackjack.yaml:agent.gamma"] == {"1.0", "0.5"}  # params.yaml has null for the 1.0.
    assert len(shown["regret"]) == 2
    baseline = run("git rev-parse HEAD").strip()
    run("dvc exp run --queue -n queued -S blackjack.agent.games=1000")
    run("dvc exp run --run-all")
    run("dvc exp apply queued")
    assert "games: 1000\n" in Path("outputs/blackjack/config.yaml").read_text()
    (queued,) = [logged for logged in mlflow_runs()[1] if logged.data.params.get("agent.games") == "1000"]
    assert "regret" in queued.data.metrics and Path(queued.info.artifact_uri.removeprefix("file://")).exists()
    assert (queued.data.tags["dvc.experiment"], queued.data.tags["mlflow.source.git.commit"]) == ("queued", baseline)
    assert not Path(queued.info.artifact_uri.removeprefix("file://"), "uncommitted.diff").exists()

    # DVC has put the queued experiment's results beside the record of another training.
    known = len(mlflow_runs()[1])
    assert run("cardlab log outputs/blackjack").split()[-1] == queued.data.tags["cardlab.model"]
    assert json.loads(Path("outputs/blackjack/provenance.json").read_text())["dvc_experiment"] == "queued"
    assert len(mlflow_runs()[1]) == known


def test_any_game_goes_through_under_its_own_name(clone):
    """The user's game comes from `config_dir`, and the user's learner from conf/ and the project's root."""
    shutil.copytree("examples/dqn/conf", "conf", dirs_exist_ok=True)
    shutil.copy("examples/dqn/dqn.py", "dqn.py")
    settings = ["games=[casino,kuhn,nim,blackjack]", "config_dir=examples/nim/conf", "blackjack.agent.name=dqn"]
    settings += ["blackjack.agent.steps=8192", "+kuhn.agent.steps=8192"]
    assert len(stages_run(f"dvc exp run -S {' -S '.join(settings)}")) == 14
    for game, metric in {"casino": "regret", "kuhn": "exploitability", "nim": "win_rate"}.items():
        assert metric in json.loads(Path(f"metrics/{game}.json").read_text())
    labels = table(short_forms()[1])["pipelines/resolved/blackjack.yaml:label"]
    assert "blackjack dqn smoke steps=8192 seed=0" in labels
    assert Path("outputs/casino/policy.csv").exists() and Path("outputs/nim/code/nim.py").exists()
    report = Path("outputs/report.html").read_text()
    assert all(word in report for word in ("Casino blackjack", "Kuhn", "heap", "dqn")) and "Lost Cities" not in report

    assert stages_run("dvc repro") == {"inputs@files"}
    assert undeclared(".") == {}
    edit("examples/nim/nim.py", "integers(streams, 6)", "integers(streams, 12)")
    assert stages_run("dvc repro simulate") == {"inputs@files", "configure", "simulate@nim"}
    edit("dqn.py", "TURNS_PER_REPORT = ", "TURNS_PER_REPORT = 2 * ")
    run("dvc repro configure")
    stale = json.loads(run("dvc status --json train"))
    assert stale.keys() == {"train@nim", "train@blackjack"}

    run("git checkout HEAD params.yaml")
    shutil.rmtree("examples/nim")
    assert "configure" in stages_run("dvc repro configure") and not stages_run("dvc repro configure")
    assert sorted(path.stem for path in Path("pipelines/resolved").iterdir()) == ["blackjack", "lostcities"]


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
