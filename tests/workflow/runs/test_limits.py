"""Set-up, limits and odd input."""

import errno
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import cardlab
from cardlab.agents.outside import split_command
from cardlab.workflow.config.compose import compose
from cardlab.workflow.runs import machine
from cardlab.workflow.sweeps import sweep
from tests.helpers import DATA, QUICK, ROOT, mlflow_runs, start, start_on_a_full_disk, wait_for

SMALL = [*QUICK, "game.state=total"]


@pytest.mark.posix
def test_make_checks_python_before_it_builds_anything():
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, name)
    Path("old").write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "import sys; sys.version_info = 3, 10; $2"\n')
    Path("old").chmod(0o755)
    done = subprocess.run(["make", "install", "PYTHON=./old"], capture_output=True, text=True)
    assert done.returncode and "needs Python 3.11 to 3.13" in done.stderr and not Path(".venv").exists()


def test_a_rollout_too_large_is_refused_with_its_size_and_the_retry_runs(cli):
    status, _, err = cli("train", "game=lostcities", *QUICK, "agent.envs=65536", "agent.rollout=4096", "out=run")
    assert status == 1 and "GB of memory" in err and len(err.splitlines()) == 1
    Path("run").mkdir()
    shutil.copy(DATA / "v1/lostcities/config.yaml", "run")  # as a run that died before its first checkpoint leaves it
    assert cli("train", *SMALL, "out=run")[0] == 0 and "blackjack" in Path("run/config.yaml").read_text()


@pytest.mark.parametrize(
    ("fault", "launcher"),
    [
        ("import torch; torch.empty(1 << 60, dtype=torch.uint8)", "basic"),
        ("import torch; raise torch.OutOfMemoryError('CUDA out of memory')", "basic"),
        pytest.param("import os; os.kill(os.getpid(), 9)", "joblib", marks=pytest.mark.slow),
    ],
)
def test_a_trial_out_of_memory_fails_alone(cli, store, fault, launcher):
    module = f"greedy_{abs(hash(fault))}"
    Path(f"{module}.py").write_text(
        f"def reward(turn, greed):\n    if greed and turn.gain.shape[0] > 1:\n        {fault}\n    return turn.result\n"
    )
    overrides = f"experiment=smoke agent=ppo agent.steps=1 game.state=total reward_options.function={module}.reward"
    status, out, err = cli("train", "-m", *overrides.split(), "+reward_options.greed=1,0", f"hydra/launcher={launcher}")
    statuses = {run.data.params.get("reward_options.greed"): run.info.status for run in mlflow_runs()[1]}
    assert status == 1 and "out of memory" in err and "regret" in out
    assert statuses == {"1": "FAILED", "0": "FINISHED", None: "FINISHED"}


def test_a_gpu_that_torch_cannot_use_gives_way_to_the_cpu(monkeypatch, capsys):
    import torch

    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(machine, "_gpu_works", machine._gpu_works.__wrapped__)
    assert machine.device_for(compose(["game=lostcities"])) == "cpu" and "no kernel image" in capsys.readouterr().err
    with pytest.raises(cardlab.CardlabError, match="device=cuda"):
        machine.device_for(compose(["game=lostcities", "device=cuda"]))


@pytest.mark.posix
def test_a_full_disk_under_the_store_or_the_kernel_cache_names_the_file(cli, store, monkeypatch):
    from mlflow import MlflowClient

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "database or disk is full")

    monkeypatch.setattr(MlflowClient, "create_run", full)
    status, _, err = cli("train", "-m", "experiment=smoke", "seed=0,1")
    assert status == 1 and "mlflow.db" in err and "disk is full" in err

    process = start_on_a_full_disk(100, "evaluate", "optimal", NUMBA_CACHE_DIR="cache")
    err = process.communicate()[1]
    assert process.returncode == 1 and "kernel cache" in err and "cache/cardlab" in err and "Traceback" not in err


@pytest.mark.parametrize("name", ["2024_01_05", "1e3", "run[1]", "true", "it's", "a b", "0x10", "1.50", "{x}", "é*"])
def test_a_name_is_taken_as_typed(name):
    assert compose([f"out={name}"]).out == Path(name)
    assert [trial.folder.parent for trial in sweep.plan([f"out={name}", "seed=0,1"])] == [Path(name)] * 2


@pytest.mark.parametrize(
    ("override", "message"),
    [("+hydra.sweeper.params={seed:1}", "plans its sweeps itself"), ("seed=range(0,100000)", "limit of 10,000")],
)
def test_a_sweep_that_cannot_be_planned_says_why(cli, override, message):
    assert message in cli("train", "-m", override)[2]


@pytest.mark.parametrize("command", ["--help", "train --cfg job"])
@pytest.mark.posix
def test_a_closed_pipe_is_quiet(command):
    process = start(*command.split(), env={k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"})
    process.stdout.close()
    assert process.stderr.read() == "" and process.wait() in (0, 141)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("extra", "message"), [("when: 2024-01-05\n", ""), ("a: &a [*a]\n", "Circular"), (BOMB, "aliases")]
)
def test_an_odd_config_is_reported_or_refused(cli, extra, message):
    for name in ("a", "b"):
        shutil.copytree(DATA / "v1/blackjack", name)
    Path("a/config.yaml").write_text(Path("a/config.yaml").read_text() + extra)
    status, _, err = cli("report", "a", "b")
    assert status == bool(message) and message in err


def test_a_null_metric_and_a_deep_position_get_messages(cli):
    shutil.copytree(DATA / "v1/blackjack", "run")
    Path("run/metrics.json").write_text(json.dumps(json.loads(Path("run/metrics.json").read_text()) | {"regret": None}))
    assert "lack a figure" in cli("report", "run")[2]
    for text in ('{"hand": ' + "[" * 900 + "]" * 900 + "}", "hand: " + "[" * 900 + "]" * 900):
        Path("deep.yaml").write_text(text)
        assert "nested too deeply" in cli("advise", "deep.yaml")[2]


@pytest.mark.posix
def test_escape_codes_in_a_name_are_shown_as_text(cli):
    name = "\x1b[31mred"
    shutil.copytree(DATA / "v1/blackjack", name)
    printed = "".join(part for command in ("evaluate", "promote") for part in cli(command, f"{name}/agent.npz")[1:])
    assert "\x1b" not in printed and printed.count("\\x1b[31mred") == 2


@pytest.mark.parametrize("ending", ["the bot exits", "SIGTERM"])
@pytest.mark.slow
def test_no_process_of_an_outside_bot_stays(ending):
    script = "read position; sleep 600 </dev/null >/dev/null 2>&1 & echo $! > child; " + (
        "exit" if "exits" in ending else "sleep 600"
    )
    arena = start("arena", "cmd:" + shlex.join(["sh", "-c", script]), "random", "--timeout", 500)
    wait_for(lambda: Path("child").exists() and Path("child").read_text())
    if ending == "SIGTERM":
        arena.send_signal(signal.SIGTERM)
    arena.communicate()

    def gone():
        try:
            return psutil.Process(int(Path("child").read_text())).status() == "zombie"
        except psutil.NoSuchProcess:
            return True

    wait_for(gone, patience=20)


def test_a_windows_command_keeps_its_backslashes():
    command = r'"C:\Program Files\python.exe" bots\my_bot.py'
    assert split_command(command, windows=True) == [r"C:\Program Files\python.exe", r"bots\my_bot.py"]


@pytest.mark.slow
def test_it_runs_when_asked_not_to_compile():
    process = start("train", *SMALL, "out=run", env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert "NUMBA_DISABLE_JIT is set aside" in process.communicate()[1] and process.returncode == 0
    assert (cardlab.load("run").values == cardlab.train(*SMALL).agent.values).all()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["blackjack", "lostcities"])
def test_figures_do_not_depend_on_the_processors_matrix_kernels(agent):
    def measure(processor):
        environment = os.environ | {"OPENBLAS_CORETYPE": processor}
        return start("evaluate", DATA / "v1" / agent, "--deals", 500, "--json", env=environment).communicate()[0]

    assert "baselines" in measure("Nehalem") == measure("Haswell")
