"""A PPO run that an earlier release stored goes on as it was begun, under the command that began it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import cardlab
from cardlab.arena import evaluation
from cardlab.core import storage
from cardlab.learn.loop import CHECKPOINT
from cardlab.workflow.config.compose import compose
from cardlab.workflow.launch import planning
from cardlab.workflow.runs import folders
from cardlab.workflow.sweeps import sweep
from tests.helpers import DATA

FIRST = ["game=lostcities", "experiment=smoke", "agent.steps=4096", "agent.width=8", "agent.envs=16"]
FIRST += ["agent.minibatch=256", "tracking.enabled=false"]
FIRST_FOLDER = "lostcities-end_diff-smoke-steps=4096-width=8-envs=16-minibatch=256-seed=0-e54dc456"
SMALL = ["game=lostcities", "agent.steps=2048", "agent.fused=false", "evaluation.deals=4", "tracking.enabled=false"]


def stop_before_evaluating(monkeypatch, *overrides):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(evaluation, "evaluate", lambda *_: sys.exit())
        cardlab.train(*overrides, "out=run")


def date_back(folder, **agent):
    """Give a stopped run the files that release 0.2 would have written."""
    config, checkpoint, record = (Path(folder, name) for name in ("config.yaml", "checkpoint.npz", "provenance.json"))
    values = yaml.safe_load(config.read_text())
    meta, arrays = storage.read_archive(checkpoint, CHECKPOINT)
    for stored in (values, meta["identity"]):
        stored["agent"] |= {"cuda_scale": 4, **agent}
    config.write_text(yaml.safe_dump(values))
    storage.write_archive(checkpoint, CHECKPOINT, meta, arrays)
    record.write_text(json.dumps(json.loads(record.read_text()) | {"cardlab": "0.2.0"}))


@pytest.mark.parametrize("stored", ["lostcities", "lostcities-unfinished"])
def test_a_sweep_finds_the_trials_that_the_first_release_began(stored):
    shutil.copytree(DATA / "v1" / stored, Path("sweep", FIRST_FOLDER))
    old, new = sweep.plan([*FIRST, "seed=0,1", "out=sweep"])
    assert old.folder.name == FIRST_FOLDER and (old.config.agent.optimizer, new.config.agent.optimizer) == (
        "adam",
        "muon",
    )


@pytest.mark.parametrize("change", ["agent.optimizer=muon", "agent.clip=0.1", "seed=1", "game.suits=6"])
def test_another_command_does_not_take_up_a_stored_run(cli, change):
    shutil.copytree(DATA / "v1/lostcities-unfinished", "run")
    status, _, err = cli("train", *FIRST, change, "out=run")
    assert status == 1 and "different configuration" in err


def test_a_warm_start_of_release_0_2_keeps_its_rates(cli, monkeypatch):
    command = [*SMALL, "agent.envs=16", "agent.minibatch=256", "agent.init=champion"]
    stop_before_evaluating(monkeypatch, *command, "agent.learning_rate=0.01", "agent.entropy=0.15")
    assert "different configuration" in cli("train", *command, "out=run")[2]  # In this release, they were chosen.
    date_back("run")
    folder = Path("runs", f"{folders.stem(folders.label(compose(command), command))}-0123abcd")
    folder.parent.mkdir(exist_ok=True)
    shutil.move("run", folder)
    status, out, err = cli("train", *command)
    assert status == 0 and "keeps the recipe" in err and "Resuming" in err and str(folder) in out
    assert planning.configure(command).agent.learning_rate < 0.001  # It has finished, so the command starts anew.


def test_a_checkpoint_that_the_first_release_scaled_for_cuda_goes_on_with_its_games(cli, monkeypatch):
    from cardlab.learn.ppo.learner import PPO

    scaled, advance = [*SMALL, "agent.envs=32", "agent.minibatch=512"], PPO.advance
    whole = cardlab.train(*scaled)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(PPO, "advance", lambda self: sys.exit() if self.progress else advance(self))
        cardlab.train(*scaled, "checkpoint_seconds=0", "out=run")
    date_back("run", envs=8, minibatch=128)
    assert "from 1,024 of 2,048" in cli("train", *SMALL, "agent.envs=8", "agent.minibatch=128", "out=run")[2]
    assert Path("run/agent.npz").read_bytes() == (whole.folder / "agent.npz").read_bytes()


def test_a_record_loses_cuda_scale_and_a_command_cannot_add_it(cli):
    record = ["--from", DATA / "v1/lostcities"]
    status, out, _ = cli("train", *record, "--cfg", "job")
    assert status == 0 and "minibatch" in out and "cuda_scale" not in out
    for source in (record, ["game=lostcities"]):
        assert "unknown key agent.cuda_scale" in cli("train", *source, "+agent.cuda_scale=2")[2]


@pytest.mark.parametrize("is_earlier", [True, False])
def test_a_run_that_an_earlier_release_began_gives_a_greedy_agent(monkeypatch, is_earlier):
    import examples.nim.nim  # noqa: F401 - It registers the game.

    Path("mine/game").mkdir(parents=True)
    Path("mine/game/nim.yaml").write_text("name: nim\n")
    overrides = ["game=nim", "agent=ppo", "experiment=smoke", "agent.steps=4096", "tracking.enabled=false", "out=run"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(evaluation, "evaluate", lambda *_: sys.exit())
        cardlab.train(*overrides, config_dir="mine")
    if is_earlier:
        date_back("run")
    assert cardlab.train(*overrides, config_dir="mine").agent.play_mode == ("greedy" if is_earlier else "sample")
