"""A game, an observation and a network from outside the package, each through every command."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.games import register_observation
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.views import HitOrStay
from tests.helpers import POSITION, QUICK, ROOT, mlflow_runs, start, wait_for
from tests.own_modules import TWENTY

EXAMPLES = {
    "nim": ("game=nim", {"game": "nim", "sticks": 7}),
    "observation": ("game=lostcities observation=own_side", POSITION),
    "network": ("game=lostcities network=residual agent.width=16", POSITION),
}


def command(*arguments):
    """In a process of its own, which has imported no example."""
    process = start(*arguments, stdin=subprocess.PIPE)
    out, err = process.communicate()
    return process.returncode, out, err


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_goes_all_the_way(store, example):
    shutil.copytree(ROOT / "examples" / example, "mine")
    (choice, position), own = EXAMPLES[example], ("--config-dir", "mine/conf")
    overrides = [*own, *choice.split(), "experiment=smoke", "agent.steps=50000", "checkpoint_seconds=0"]
    killed = start("train", *overrides, "out=run")
    wait_for(Path("run/checkpoint.npz").exists, killed)
    killed.kill()
    killed.communicate()
    status, out, err = command("train", *overrides, "out=run")
    assert status == 0 and "Resuming" in err, err
    assert command("train", "--from", "run", *own, "-m", "seed=0,1", "out=sweep", "tracking.enabled=false")[0] == 0
    assert Path("run/agent.npz").read_bytes() == next(Path("sweep").glob("*seed=0*/agent.npz")).read_bytes()

    for refused in (("evaluate", "run"), ("log", "run"), ("train", "--from", "run")):
        status, _, err = command(*refused)
        assert status == 1 and "--config-dir" in err and "Traceback" not in err
    assert json.loads(command("evaluate", "run", "--json", *own)[1]) == json.loads(Path("run/metrics.json").read_text())
    assert command("report", "sweep", *own)[0] == 0 and "2 seeds" in Path("report.html").read_text()
    uri = out.split()[-1]
    (match,) = json.loads(command("arena", uri, "run", "--deals", 20, "--json", *own)[1])["matches"]
    assert match["win_rate"]["mean"] == 0.5

    shutil.rmtree("mine")  # The model carries the module.
    script = f"import mlflow; print(mlflow.pyfunc.load_model({uri!r}).predict([{position}]))"
    assert "move" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.slow
def test_a_blackjack_state_of_ones_own_gets_a_table():
    @register_observation("blackjack", "high_or_low")
    class HighOrLow(HitOrStay):
        shape = (1,)

        def __init__(self, rules):
            pass

        def observe(self, states, out):
            out[:, 0] = hands.TOTAL[states["hand"]] >= 15

    run = cardlab.train(*QUICK, "game.state=high_or_low")
    assert run.agent.values.shape == (2, 2)
    assert (
        run.metrics["exact_value"]
        == pytest.approx(-0.074395194)
        == cardlab.grade(run.folder / "policy.csv")["exact_value"]
    )


def test_a_network_with_the_wrong_outputs_is_named():
    import torch

    from cardlab.agents import register_network

    @register_network("one_short")
    class OneShort(torch.nn.Module):
        def __init__(self, encoding, width, layers):
            super().__init__()

        def forward(self, observations):
            return observations[:, :1], observations[:, 0]

    with pytest.raises(cardlab.CardlabError, match=r"must return logits \[games, 2\]"):
        cardlab.train(*QUICK, "agent=ppo", "agent.network=one_short")


def test_an_agent_file_imports_nothing():
    from cardlab.agents.trained.files import FORMAT
    from cardlab.core import storage

    Path("trap.py").write_text("open('sprung', 'w')")
    storage.write_archive(Path("agent.npz"), FORMAT, {"game": "trap", "module": "trap"}, {"values": np.zeros(1)})
    with pytest.raises(cardlab.CardlabError, match="--config-dir"):
        cardlab.load("agent.npz")
    assert not Path("sprung").exists()


@pytest.mark.slow
def test_the_dqn_example_sweeps_into_mlflow_and_learns_blackjack(store, cli):
    own = ("--config-dir", ROOT / "examples" / "dqn" / "conf")
    status, _, err = cli("train", *own, "-m", "agent=dqn", "experiment=smoke", "agent.steps=5000,300000", "out=sweep")
    assert status == 0, err
    logged = {run.data.params.get("agent.steps"): run.data for run in mlflow_runs()[1]}
    assert logged["300000"].metrics["regret"] < min(0.01, logged["5000"].metrics["regret"])
    assert cardlab.load(logged["300000"].tags["cardlab.model"]).act(TWENTY)["move"] == "stay"
    assert cli("report", "sweep", *own)[0] == 0 and "dqn" in Path("report.html").read_text()


@pytest.mark.slow
def test_the_optuna_example_groups_its_trials(store, monkeypatch, capsys):
    pytest.importorskip("optuna")
    monkeypatch.setattr(sys, "argv", ["tune.py", "--trials", "3", "agent.games=1e5", "evaluation.deals=100"])
    runpy.run_path(str(ROOT / "examples" / "optuna" / "tune.py"), run_name="__main__")
    found = mlflow_runs()[1]
    (parent,) = (run.info for run in found if run.info.run_name == "optuna")
    trials = [run.data for run in found if run.data.tags.get("mlflow.parentRunId") == parent.run_id]
    assert parent.status == "FINISHED" and len({trial.params["agent.alpha_decay"] for trial in trials}) == 3
    assert f"with regret {min(trial.metrics['regret'] for trial in trials):.5f}" in capsys.readouterr().out


def test_the_refusal_of_a_hydra_sweeper_points_to_the_optuna_example(cli):
    status, _, err = cli("train", "-m", "hydra/sweeper=optuna")
    assert status == 1 and (ROOT / re.search(r"examples/\S+", err)[0]).is_file()
