import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cardlab
from tests.helpers import POSITION, QUICK, ROOT, mlflow_runs, start


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


@pytest.mark.slow
def test_a_run_logs_everything_and_its_model_plays_in_a_fresh_process_after_a_move(cli, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir("old")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    status, out, _ = cli("train", "game=lostcities", "experiment=smoke", "reward=diff", "out=run")
    client, (run,) = mlflow_runs()
    assert status == 0 and run.info.run_name == "diff smoke seed=0" and run.info.status == "FINISHED"
    assert run.data.params["game.suits"] == "5" and run.data.params["reward"] == "diff"
    assert run.data.tags["mlflow.source.git.commit"] == subprocess.getoutput("git rev-parse HEAD")
    assert run.data.metrics["vs_heuristic/win_rate"] == metrics("run")["vs_heuristic"]["win_rate"]["mean"]
    curves = "policy_loss value_loss entropy kl clip_fraction explained_variance round_length stalls wagers"
    for name in [*curves.split(), "win_rate_vs_heuristic"]:
        assert len(client.get_metric_history(run.info.run_id, f"train/{name}")) >= 2

    expected, uri = cardlab.load("run").act(POSITION), out.split()[-1]
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(Path("old").rename("new"))
    script = f"""
import cardlab, json, mlflow, pandas
first = cardlab.load({uri!r}).act({POSITION})
model = mlflow.pyfunc.load_model({uri!r})
print(json.dumps([first, *model.predict([{POSITION}]), *model.predict(pandas.DataFrame([{POSITION}]))]))
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == [expected] * 3


def test_the_tracking_uri_is_honoured(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///elsewhere/mlflow.db")
    assert cli("train", "experiment=assignment")[0] == 0
    _, (run,) = mlflow_runs("elsewhere")
    assert not Path("mlflow.db").exists() and 0.0319 < run.data.metrics["regret"] < 0.06
    assert {"exact_value", "optimal_value", "winnings_100"} <= run.data.metrics.keys()


def test_folders_are_fresh_by_default_and_never_mixed(cli):
    for _ in range(2):
        assert cli("train", *QUICK)[0] == 0
    first, second = sorted(Path("runs").iterdir())
    before = (first / "agent.npz").stat().st_mtime_ns
    assert (first / "agent.npz").read_bytes() == (second / "agent.npz").read_bytes()
    assert "finished already" in cli("train", *QUICK, f"out='{first}'", "threads=1")[2]
    status, _, err = cli("train", *QUICK, f"out={first}", "seed=1")
    assert status == 1 and "seed is 0 there, 1 here" in err and (first / "agent.npz").stat().st_mtime_ns == before


def test_a_folder_of_other_files_is_not_overwritten(cli):
    Path("metrics.json").write_text("mine")
    assert "give another out=" in cli("train", *QUICK, "out=.")[2] and Path("metrics.json").read_text() == "mine"


def test_a_sweep_is_one_parent_run_and_skips_finished_trials(cli, store):
    arguments = "train", "-m", "experiment=smoke", "game.state=total", "out=sweep"
    assert cli(*arguments, "seed=0,1")[0] == 0
    _, runs = mlflow_runs()
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    assert [run.data.tags.get("mlflow.parentRunId") for run in runs].count(parent.info.run_id) == 2
    status, out, err = cli(*arguments, "seed=0,1,2", "tracking.enabled=false")
    assert status == 0 and "Skipping 2 of 3" in err and out.count("regret") == 3


@pytest.mark.slow
def test_joblib_gives_the_bytes_of_a_serial_sweep(cli):
    arguments = "-m", "game=lostcities", *QUICK, "reward=diff,win"
    assert cli("train", *arguments, "out=serial")[0] == 0
    command = [sys.executable, "-m", "src.train", *arguments, "out=parallel", "hydra/launcher=joblib"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    agents = [[path.read_bytes() for path in sorted(Path(out).glob("*/agent.npz"))] for out in ("serial", "parallel")]
    assert len(set(agents[0])) == 2 and agents[0] == agents[1]


def test_simulate_writes_deals_and_baselines(cli):
    from cardlab.arena.evaluation import Simulation

    status, out, _ = cli("simulate", "game=blackjack", "out=deals")
    simulation = Simulation.load(Path("deals"))
    assert status == 0 and "-0.042806" in out and len(simulation.deals) == 4000
    assert simulation.baselines["optimal"]["regret"] == 0 < simulation.baselines["random"]["regret"]


def test_exploit_starts_from_its_opponent(cli):
    assert (
        cli(
            "train", "experiment=exploit", "agent.steps=1", "agent.envs=64", "evaluation.deals=50", QUICK[1], "out=run"
        )[0]
        == 0
    )
    start_weights, end_weights = (cardlab.load(name).weights["embed.weight"] for name in ("champion", "run"))
    assert 0 < np.abs(end_weights - start_weights).max() < 0.01
    assert 0.3 < metrics("run")["vs_opponent"]["win_rate"]["mean"] < 0.7


def test_a_reward_of_ones_own(cli):
    Path("my_rewards.py").write_text("def hinder(turn, weight):\n    return turn.gain - weight * turn.their_gain\n")
    Path("mine/reward").mkdir(parents=True)
    options = "{function: my_rewards.hinder, scale: 30, weight: 2}"
    Path("mine/reward/hinder.yaml").write_text(f"# @package _global_\nreward: hinder\nreward_options: {options}\n")
    for out, reward in (("a", "reward=hinder"), ("b", "reward=hinder reward_options.weight=1"), ("c", "reward=diff")):
        assert cli("train", "--config-dir", "mine", "game=lostcities", *QUICK, *reward.split(), f"out={out}")[0] == 0
    a, b, c = (Path(out, "agent.npz").read_bytes() for out in "abc")
    assert a != b == c


@pytest.mark.slow
def test_a_third_game_from_outside_the_package_is_learned():
    shutil.copytree(ROOT / "examples" / "nim", ".", dirs_exist_ok=True)
    process = start("train", "--config-dir", "conf", "game=nim", "tracking.enabled=false", "out=run", "threads=1")
    assert "against heuristic" in process.communicate()[0]
    # The heuristic plays perfectly. The agent samples its moves, and so slips once in a long while.
    assert 0.498 < metrics("run")["vs_heuristic"]["win_rate"]["mean"] <= 0.5


def test_a_finished_run_does_not_stand_in_for_edited_code(cli):
    """Otherwise a sweep that is given again after an edit would compare trials of two programs."""
    overrides = ["game=blackjack", *QUICK, "out=run"]
    assert cli("train", *overrides)[0] == 0
    record = json.loads(Path("run/provenance.json").read_text())
    record["code"]["cardlab/games/rewards.py"] = "as it was then"
    Path("run/provenance.json").write_text(json.dumps(record))
    status, _, err = cli("train", *overrides)
    assert status == 1 and "from before the code changed (cardlab/games/rewards.py)" in err
    assert "has finished already" in cli("train", *overrides, "resume=any_code")[2]
    Path("run/provenance.json").write_text(json.dumps(record | {"cardlab": "0.2.0"}))
    status, _, err = cli("train", *overrides)
    assert status == 0 and "was trained with cardlab 0.2.0" in err
