"""Training that starts from an agent's weights is gentle, unless the user has said how to train."""

import shlex
import shutil
from pathlib import Path

import pytest
import yaml

import cardlab
from cardlab.workflow.config.compose import compose
from cardlab.workflow.launch import planning
from cardlab.workflow.launch.records import Record
from cardlab.workflow.stages.configuring import _overrides
from cardlab.workflow.sweeps import sweep
from tests.helpers import DATA, QUICK, ROOT

WARM = ["game=lostcities", "agent.init=champion"]
GENTLE = (0.00033, 0.005)


def rates(config):
    assert {"learning_rate": config.agent.learning_rate, "entropy": config.agent.entropy}.items() <= config.values[
        "agent"
    ].items()
    return config.agent.learning_rate, config.agent.entropy


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("game=lostcities", (0.01, 0.15)),
        ("game=lostcities agent.init=champion", GENTLE),
        ("game=lostcities agent.init=champion experiment=smoke", GENTLE),
        ("game=lostcities agent.opponent=champion agent.init=opponent", GENTLE),
        ("game=lostcities agent.opponent=heuristic agent.init=opponent", (0.01, 0.15)),
        ("game=lostcities agent.init=champion ~tuning", (0.00017, 0.0033)),
        ("game=blackjack agent=ppo agent.init=runs/mine", (0.0001, 0.00067)),
        ("game=lostcities agent.init=champion agent.learning_rate=0.01", (0.01, 0.005)),
        ("game=lostcities agent.init=champion ++agent.entropy=0.15", (0.00033, 0.15)),
        ("game=lostcities agent={init:champion,entropy:0.15}", (0.00033, 0.15)),
        ("experiment=exploit", (0.0005, 0.02)),
    ],
)
def test_a_warm_start_is_gentle_in_the_keys_that_are_not_given(overrides, expected):
    assert rates(compose(overrides.split())) == expected


def test_a_users_game_is_gentle_too_and_their_experiment_wins():
    assert rates(compose(["game=nim", "agent.init=x"], ROOT / "examples/nim/conf")) == (0.00017, 0.0033)
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/base.yaml").write_text("# @package _global_\nagent: {learning_rate: 0.01}\n")
    Path("mine/experiment/child.yaml").write_text("# @package _global_\ndefaults: [base]\nagent: {clip: 0.1}\n")
    for name in ("base", "child"):
        assert rates(compose([*WARM, f"experiment={name}"], Path("mine"))) == (0.01, 0.005)


def test_sweeps_and_params_are_gentle_and_the_champion_keeps_its_recipe():
    assert [rates(trial.config) for trial in sweep.plan(["game=lostcities", "agent.init=null,champion"])] == [
        (0.01, 0.15),
        GENTLE,
    ]
    section = {"agent": {"init": "champion", "learning_rate": None}}
    assert rates(compose(_overrides("lostcities", section, None))) == GENTLE
    match = yaml.safe_load((ROOT / "pipelines/champion/params.yaml").read_text())["match"]
    assert rates(compose(_overrides("match", match, None))) == (0.0028, 0.09)


def test_a_record_keeps_its_values_and_the_command_to_go_on_is_gentle(cli):
    shutil.copytree(DATA / "v1/lostcities", "run")
    assert rates(planning.configure(["seed=2"], record=Record.open("run"))) == (0.005, 0.1)
    warm = planning.configure(["agent.init=run", "agent.entropy=0.1"], record=Record.open("run"))
    assert rates(warm) == (0.00017, 0.1)
    assert rates(Record("a warm start", warm.values, None).compose(["seed=2"])) == (0.00017, 0.1)
    command = shlex.split(cli("train", "--from", "run", "agent.steps=9000", "out=run")[2].splitlines()[-1])
    assert command[:4] == ["cardlab", "train", "--from", "run"]
    assert rates(planning.configure(command[4:], record=Record.open("run"))) == (0.00017, 0.0033)


@pytest.mark.slow
def test_a_warm_start_does_not_weaken_the_champion():
    """The from-scratch recipe loses 4 points a round here. The interval is about ±0.5."""
    run = cardlab.train(*WARM, "agent.steps=100000", "evaluation.deals=10", QUICK[1])
    (match,) = cardlab.compare(run, "champion", deals=2000, seed=5)["matches"]
    assert match["margin"]["low"] > -1.5
