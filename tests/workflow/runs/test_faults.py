"""Each fault is injected for real: signals, a file-size limit, torn files, dead servers, NaN."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cardlab.core import storage
from cardlab.learn.loop import CHECKPOINT
from tests.helpers import DATA, POSITION, QUICK, ROOT, mlflow_runs, start, start_on_a_full_disk, wait_for

pytestmark = pytest.mark.slow

LEARNERS = {
    "qlearning": ["game.state=total_soft_dealer", "agent.games=30_000_000"],
    "ppo": ["game=lostcities", "agent.steps=100_000", "agent.width=16"],
}
RESULTS = ("agent.npz", "metrics.json", "curves.json", "config.yaml")


def results(folder):
    return [Path(folder, name).read_bytes() for name in RESULTS]


def stop_at_a_checkpoint(arguments, name="SIGKILL"):
    """Start training, and signal it once it has saved something new."""

    def stamps():
        return [path.stat().st_mtime_ns for path in Path().glob("**/checkpoint.npz")]

    before, process = stamps(), start("train", *arguments, "checkpoint_seconds=0")
    wait_for(lambda: stamps() != before, process)
    process.send_signal(signal.Signals[name])
    return process.communicate()[1], process.returncode


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.posix
def test_a_killed_run_ends_with_the_same_bytes_in_the_same_mlflow_run(cli, store, learner):
    arguments = ["experiment=smoke", *LEARNERS[learner]]
    assert stop_at_a_checkpoint(arguments)[1] == -signal.SIGKILL
    status, _, err = cli("train", *arguments)
    assert status == 0 and "Resuming" in err
    (folder,) = Path("runs").iterdir()
    cli("train", *arguments, "tracking.enabled=false", "out=unbroken")
    assert results(folder) == results("unbroken") and not list(folder.glob(".*.tmp"))
    client, (run,) = mlflow_runs()
    logged = sorted(metric.step for metric in client.get_metric_history(run.info.run_id, "train/step"))
    assert run.info.status == "FINISHED" and logged == [row["step"] for row in json.loads(results(folder)[2])]


@pytest.mark.posix
def test_ctrl_c_saves_and_says_how_to_go_on(cli):
    arguments = [*QUICK, *LEARNERS["qlearning"], "out=run"]
    err, status = stop_at_a_checkpoint(arguments, "SIGINT")
    assert status == 130 and "same command again" in err and "Traceback" not in err
    assert "Resuming" in cli("train", *arguments)[2]


@pytest.mark.parametrize("game", ["blackjack", "lostcities"])
def test_a_version_1_checkpoint_resumes(cli, game):
    from cardlab import runs
    from cardlab.workflow.config.schema import Config
    from cardlab.workflow.launch import single_run

    shutil.copytree(DATA / "v1" / f"{game}-unfinished", "run")
    saved_rows = storage.read_archive(Path("run/checkpoint.npz"), CHECKPOINT)[0]["rows"]
    single_run.run(Config(runs.read_config(Path("run")) | {"tracking": {"enabled": False}}), "old", Path("run"))
    curves = runs.Run.load(Path("run")).curves
    assert 0 < len(saved_rows) < len(curves) and curves[: len(saved_rows)] == saved_rows


@pytest.mark.posix
def test_a_full_disk_or_a_bad_checkpoint_loses_nothing(cli):
    arguments = [*QUICK, *LEARNERS["qlearning"], "out=run"]
    stop_at_a_checkpoint(arguments)
    checkpoint = Path("run/checkpoint.npz")
    good = checkpoint.read_bytes()

    process = start_on_a_full_disk(len(good) // 2, "train", *arguments, "checkpoint_seconds=0")
    err = process.communicate()[1]
    assert process.returncode == 1 and "cannot write run/checkpoint.npz" in err and "Traceback" not in err
    assert checkpoint.read_bytes() == good and not list(Path("run").glob(".*.tmp"))

    meta, arrays = storage.read_archive(checkpoint, CHECKPOINT)
    storage.write_archive(Path("newer.npz"), CHECKPOINT, meta | {"version": 99}, arrays)
    for content, message in (
        (good[: len(good) // 2], "damaged"),
        ((DATA / "v1/blackjack/agent.npz").read_bytes(), "not a cardlab checkpoint"),
        ((DATA / "v1/lostcities-unfinished/checkpoint.npz").read_bytes(), "another configuration"),
        (Path("newer.npz").read_bytes(), "newer"),
    ):
        checkpoint.write_bytes(content)
        status, _, err = cli("train", *arguments)
        assert status == 1 and message in err and checkpoint.read_bytes() == content
    checkpoint.write_bytes(good)
    assert cli("train", *arguments)[0] == 0


def test_a_second_run_cannot_enter_a_folder_in_use(cli):
    arguments = [*QUICK, *LEARNERS["qlearning"]]
    first = start("train", *arguments, "out=run")
    wait_for(Path("run/config.yaml").exists, first)
    first.send_signal(signal.SIGSTOP)
    status, _, err = cli("train", *arguments, "out=run")
    first.send_signal(signal.SIGCONT)
    first.communicate()
    cli("train", *arguments, "out=alone")
    assert status == 1 and "in use by another run" in err and results("run") == results("alone")


def test_eight_runs_start_together_on_a_new_store():
    processes = [start("train", "experiment=smoke", "game.state=total", f"seed={seed}") for seed in range(8)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8 and "warning" not in "".join(errors)
    runs = mlflow_runs()[1]
    assert len(runs) == 8 and all(run.info.status == "FINISHED" and "cardlab.model" in run.data.tags for run in runs)


@pytest.mark.parametrize("listening", [False, True])
def test_a_refusing_or_silent_server_is_reported_before_any_work(cli, monkeypatch, listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{server.getsockname()[1]}")
        status, _, err = cli("train", "experiment=smoke")
    assert status == 1 and "cannot reach the MLflow store" in err and "secret" not in err
    assert ("no answer in 4 seconds" in err) == listening and not Path("runs").exists()


def test_a_nan_loss_stops_and_keeps_the_last_good_checkpoint(cli):
    Path("poison.py").write_text(
        "import itertools\ncalls = itertools.count()\ndef reward(turn):\n"
        "    return turn.gain * (float('nan') if next(calls) > 5 else 1)\n"
    )
    status, _, err = cli(
        "train", "game=lostcities", *QUICK, "reward_options.function=poison.reward", "checkpoint_seconds=0", "out=run"
    )
    _, arrays = storage.read_archive(Path("run/checkpoint.npz"), CHECKPOINT)
    assert status == 1 and "NaN" in err and "last good checkpoint" in err and not Path("run/agent.npz").exists()
    assert arrays["counters"][0] > 0 and np.isfinite(arrays["weights"]).all()


def test_a_collapse_into_stalling_stops_and_keeps_a_checkpoint_from_before_it(cli):
    paid_to_stall = "agent.stall_penalty=-20 game.turn_limit=70 agent.steps=2e6 agent.width=16 agent.gae_lambda=1"
    status, _, err = cli("train", "game=lostcities", *QUICK, *paid_to_stall.split(), "checkpoint_seconds=0", "out=run")
    meta, arrays = storage.read_archive(Path("run/checkpoint.npz"), CHECKPOINT)
    assert status == 1 and "collapsed into stalling" in err and "last good checkpoint" in err
    assert arrays["counters"][1] == 0 and meta["pending"]["stalls"][0] / meta["pending"]["stalls"][1] <= 0.5


def test_kernels_are_cached_outside_the_install_and_never_stale(tmp_path):
    shutil.copytree(ROOT / "src" / "cardlab", "site/cardlab", ignore=shutil.ignore_patterns("__pycache__"))
    environment = os.environ | {
        "PYTHONPATH": "site",
        "PYTHONDONTWRITEBYTECODE": "1",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    script = f"""
import cardlab
from cardlab.games.lostcities import engine
cardlab.load("random").act({POSITION})
print(len(engine.redeal_unseen.stats.cache_hits))
"""

    def cache_hits():
        return int(subprocess.check_output([sys.executable, "-c", script], env=environment))

    installed = sorted(Path("site").rglob("*"))
    assert cache_hits() == 0 and sorted(Path("site").rglob("*")) == installed
    environment["PYTHONPATH"] = str(Path("site").rename("moved"))
    assert cache_hits() == 1
    with Path("moved/cardlab/games/streams.py").open("a") as helper:
        helper.write("# A helper that the kernel inlines has changed.\n")
    assert cache_hits() == 0
