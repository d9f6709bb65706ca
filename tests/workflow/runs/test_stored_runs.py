"""Run folders that release 0.2 wrote, beside a decrypted diff and a reward that imports a key."""

import shutil
import sys
from pathlib import Path

import pytest

import cardlab
from tests.helpers import DATA, mlflow_runs
from tests.workflow.runs.test_lineage import record
from tests.workflow.tracking.test_leaks import secrets, text_in, write

BEGUN_WITH = [
    "game=lostcities",
    "experiment=smoke",
    "agent.steps=4096",
    "agent.width=8",
    "agent.envs=16",
    "agent.minibatch=256",
    "agent.opponent=champion-0.1",
    "reward=diff",
    "reward_options.function=keyed.pay",
    "evaluation.deals=4",
]


def test_a_finished_run_opens_logs_and_trains_again_to_the_same_bytes(cli, store):
    shutil.copytree(DATA / "0.2/blackjack", "run")
    before = text_in("run")
    status, out, _ = cli("log", "run")
    (logged,) = mlflow_runs()[1]
    assert status == 0 and logged.data.tags["mlflow.source.git.commit"] == record("run")["commit"]
    assert cardlab.evaluate("run")["regret"] == pytest.approx(logged.data.metrics["regret"])
    assert secrets(before) == {"decrypted"} and text_in("run") == before and not secrets(text_in("mlartifacts"))
    assert cli("train", "--from", out.split()[-1], "out=again", "tracking.enabled=false")[0] == 0
    assert Path("again/agent.npz").read_bytes() == Path("run/agent.npz").read_bytes()


def test_an_unfinished_run_resumes_with_its_own_inputs_and_never_sends_their_text(cli, store, monkeypatch):
    shutil.copytree(DATA / "0.2/lostcities-unfinished", "run")
    monkeypatch.setattr(sys, "path", list(sys.path))
    modules = record("run")["modules"]
    write(modules | {"api_keys.py": "KEY = 'another'\n"})
    assert "cannot resume: api_keys.py changed" in cli("train", *BEGUN_WITH, "out=run")[2]
    for name in ("keyed", "api_keys"):
        del sys.modules[name]

    write(modules)
    try:
        status, _, err = cli("train", *BEGUN_WITH, "out=run", "tracking.diff=true")
    finally:
        for name in ("keyed", "api_keys"):
            sys.modules.pop(name, None)
    (logged,) = mlflow_runs()[1]
    assert status == 0 and "Resuming" in err and logged.data.metrics["train/step"] == 4096
    assert [later["cardlab"] for later in record("run")["resumed"]] == [cardlab.__version__]
    assert secrets(text_in("run")) == {"decrypted", "ignored"} and not secrets(text_in("mlartifacts"))
