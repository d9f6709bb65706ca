"""Sweeps on this machine: their names, their launcher's settings, and how they stop."""

import os
import signal
from pathlib import Path

import psutil
import pytest

from cardlab.workflow.launch import single_run
from cardlab.workflow.sweeps import launchers, sweep
from tests.helpers import QUICK, ROOT, mlflow_runs, start, wait_for


@pytest.mark.parametrize(
    ("overrides", "name"),
    [
        ("game.state=total seed=3,4 agent.games=20,30", "blackjack games=20 seed=3 qlearning state=total"),
        ("game=lostcities agent.width=8 reward=diff,win", "lostcities diff width=8 seed=0"),
        ("game=lostcities agent.width=8,16", "lostcities width=8 end_diff seed=0"),
        ("experiment=smoke agent=sarsa,qlearning", "blackjack sarsa smoke seed=0"),
        ("game=casino,blackjack", "game=casino qlearning seed=0"),
    ],
)
def test_a_trial_is_named_after_what_was_swept(overrides, name):
    assert sweep.plan(overrides.split())[0].name == name


def test_a_trials_folder_does_not_depend_on_what_else_is_swept():
    alone, among = sweep.plan(["agent.games=20", "seed=0,1"]), sweep.plan(["agent.games=20,30", "seed=0"])
    assert alone[0].folder == among[0].folder


def test_mlflow_lists_trials_by_what_was_swept(cli, store):
    assert cli("train", "-m", "experiment=smoke", "game.state=total", "agent.games=2000,3000")[0] == 0
    names = [run.info.run_name for run in mlflow_runs()[1] if "mlflow.parentRunId" in run.data.tags]
    assert sorted(name.split()[0] for name in names) == ["games=2000", "games=3000"]


def test_a_bug_in_one_trial_does_not_stop_the_others(cli, monkeypatch):
    def run(config, *arguments, real=single_run.run):
        return real(config, *arguments) if config.seed else 1 / 0

    monkeypatch.setattr(single_run, "run", run)
    status, out, err = cli("train", "-m", *QUICK, "game.state=total", "seed=0,1")
    assert status == 1 and "Traceback" in err and "seed=0" in err.splitlines()[-1] and "regret" in out


def test_a_sweep_can_leave_a_group_out():
    assert [t.config.agent.optimizer for t in sweep.plan(["game=lostcities", "~tuning", "seed=0,1"])] == ["adam"] * 2


def test_the_launchers_documented_settings():
    assert launchers.choose([]) == launchers.Basic()
    assert launchers.choose(["hydra.launcher.n_jobs=3", "hydra/launcher=joblib"]) == launchers.Joblib(3)
    given = ["hydra/launcher=ray", "hydra.launcher.ray.init.address=host:6379", "+hydra.launcher.ray.remote.memory=9"]
    assert launchers.choose(given).options == launchers.RayOptions({"address": "host:6379"}, {"memory": 9})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("-m hydra/launcher=jobib", "did you mean joblib"),
        ("-m hydra.launcher.n_jobs=2", "needs hydra/launcher=joblib"),
        ("-m hydra/launcher=joblib hydra.launcher.njobs=2", "did you mean n_jobs"),
        ("-m hydra/launcher=joblib hydra.launcher.n_jobs=0", "n_jobs must be at least 1"),
        ("-m hydra/launcher=joblib hydra.launcher.n_jobs=many", "n_jobs must be"),
        ("out=runs/a,b", "has a comma"),
        ("agent=ppo agent.init=runs/a,b", "\"agent.init='runs/a,b'\" for one name"),
        ("-m seed=range(0,1,0)", "cannot be 0"),
        ("-m seed=range(5,0)", "has no values"),
        ("-m reward=glob(*)", "a list of values or a range"),
        *(
            (f"{flag} {override}", message)
            for flag in ("", "-m", "--from run")
            for override, message in (
                ("seed=range(1000000000)", "limit of 10,000 trials"),
                ("seed=shuffle(range(0,1e9))", "limit of 10,000 trials"),
                ("seed=range(10**9)", "at most 10,000 trials"),
                ("seed=" + "[" * 500 + "]" * 500, "nested too deeply"),
                ("seed=" + "{a:" * 500 + "}" * 500, "nested too deeply"),
                ("out=" + "${" * 500 + "}" * 500, "nested too deeply"),
            )
        ),
    ],
    ids=lambda text: text[:40],
)
def test_an_override_that_cannot_work_gets_its_cause(cli, overrides, message):
    Path("run").mkdir()
    Path("run/config.yaml").write_bytes((ROOT / "tests/data/v1/blackjack/config.yaml").read_bytes())
    status, _, err = cli("train", *overrides.split())
    assert status == 1 and message in err and len(err.splitlines()) == 1


def test_a_quoted_name_may_hold_a_comma(cli):
    assert "out: runs/a,b\n" in cli("train", "out='runs/a,b'", "--cfg", "job")[1]


@pytest.mark.slow
def test_workers_import_the_users_own_modules(cli):
    own = "--config-dir", ROOT / "examples/network/conf", "network=residual", "game=lostcities", "agent.steps=1"
    process = start("train", "-m", *own, *QUICK, "evaluation.deals=4", "seed=0,1", "hydra/launcher=joblib")
    err = process.communicate()[1]
    assert process.returncode == 0 and len(list(Path("runs").glob("*/metrics.json"))) == 2, err


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGTERM", "SIGKILL"])
def test_a_parallel_sweep_stops_with_its_driver(store, ending):
    endless = "game.state=total", "agent.games=1e12", "seed=0,1,2", "checkpoint_seconds=1e6", "out=sweep"
    driver = start("train", "-m", *endless, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", start_new_session=True)
    try:
        said = ""
        while not all(f"seed={seed}" in said for seed in (0, 1)):  # Both progress bars show, so both are training.
            said += (piece := driver.stderr.read(1))
            assert piece, said
        children = psutil.Process(driver.pid).children(recursive=True)
        if ending == "Ctrl-C":
            os.killpg(driver.pid, signal.SIGINT)
        else:
            driver.send_signal(getattr(signal, ending))
        err = driver.communicate(timeout=120)[1]
        wait_for(lambda: all(map(has_ended, children)), patience=60)
    finally:
        if driver.returncode is None:
            os.killpg(driver.pid, signal.SIGKILL)
    assert "same command again" in err and "Traceback" not in err
    assert driver.returncode == (-signal.SIGKILL if ending == "SIGKILL" else 130)
    assert [run.info.status for run in mlflow_runs()[1]] == ["KILLED"] * 3  # two trials and the sweep
    assert len(list(Path("sweep").glob("*/checkpoint.npz"))) == 2


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
