import dataclasses
from pathlib import Path

import pytest

from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.tabular.config import QLearningConfig
from cardlab.workflow.config.compose import compose
from cardlab.workflow.runs import learning, named_agents
from tests.helpers import ROOT


def choices(group):
    return sorted(path.stem for path in (ROOT / "conf" / group).glob("*.yaml"))


@pytest.mark.parametrize(
    "overrides",
    [
        *(f"game=lostcities reward={name}" for name in choices("reward")),
        *(f"experiment={name}" for name in choices("experiment")),
        "game=blackjack agent=ppo experiment=smoke",
        "game=lostcities experiment=smoke",
    ],
)
def test_every_configuration_builds_a_learner(overrides):
    config = compose(overrides.split())
    assert learning.prepare(config, named_agents.check(config)).budget > 0


def test_each_game_picks_its_agent_and_reward_and_python_has_the_same_defaults():
    assert (compose([]).agent, compose([]).reward) == (QLearningConfig(), "win")
    tuned, plain = compose(["game=lostcities"]), compose(["game=lostcities", "~tuning"])
    assert (tuned.agent_name, tuned.reward, tuned.agent.optimizer) == ("ppo", "end_diff", "muon")
    assert dataclasses.asdict(plain.agent) == dataclasses.asdict(PPOConfig())


@pytest.mark.parametrize(
    ("experiment", "changes"),
    [
        ("post", {"steps": 10_000_000, "width": 256, "rollout": 64, "learning_rate": 0.001, "entropy": 0.05}),
        ("exploit", {"opponent": "champion", "init": "opponent", "learning_rate": 0.0005, "entropy": 0.02}),
    ],
)
def test_a_games_tuning_leaves_these_experiments_alone(experiment, changes):
    for overrides in ([], ["game=lostcities", "agent=ppo"]):
        assert compose([*overrides, f"experiment={experiment}"]).agent == PPOConfig(**changes)


def test_post_shared_has_the_posts_game_and_reward():
    post, shared = compose(["experiment=post"]), compose(["experiment=post_shared"])
    assert (shared.game.rules, shared.reward_options) == (post.game.rules, post.reward_options)
    assert shared.agent.network == "shared"


def test_the_named_experiments_are_to_the_letter():
    assignment, post = compose(["experiment=assignment"]), compose(["experiment=post"])
    assert assignment.game.rules.state == "total" and assignment.agent.alpha
    assert 0.99 < assignment.agent.beta < 1 and assignment.agent.gamma <= 0.99
    assert (post.game.encoding().shape, post.game.encoding().outputs, post.reward) == ((901,), 720, "end_diff")
    assert (post.agent.width, post.agent.layers, post.agent.epochs) == (256, 2, 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("agent.gmaes=5", "did you mean agent.games"),
        ("+agent.gmaes=5", "unknown key agent.gmaes"),
        ("+sede=1", "did you mean seed"),
        ("experiment=null", "leave it out for the default"),
        ("game=5", "game takes the name of a file"),
        ("game=poker", "unknown game 'poker'"),
        ("game=lostcities reward=enddiff", "did you mean end_diff"),
        ("game=lostcities reward.bonus=5", "reward_options.bonus"),
        ("game=lostcities +reward_options.bonsu=5", "bonsu"),
        ("game=lostcities reward=diff_bonus reward_options.bonus=lots", "lots"),
        ("game.decks=9", "game.decks must be"),
        ("game.decks=true", "game.decks must be"),
        ("agent.games=0", "agent.games must be greater than or equal to 1"),
        ("agent.alpha=nan", "agent.alpha"),
        ("seed=-1", "seed must"),
        ("device=tpu", "device must"),
        ("game=lostcities agent=qlearning", "agent=ppo needs no table"),
        ("game=blackjack reward=diff", "reward=diff"),
        ("game=blackjack agent=ppo reward=diff", "needs two players"),
        ("game=blackjack agent=ppo agent.referee=8", "agent.referee needs a view with the hands face up"),
        ("game=blackjack game.suits=6", "unknown key game.suits for game=blackjack"),
        ("experiment=post game.suits=6", "has five colours"),
        ("game=lostcities agent.envs=33", "multiple of agent.shards"),
        ("game=lostcities agent.opponent=optimal", "does not play lostcities"),
        ("seed=0,1", "add -m"),
        ("lostcities", "key=value"),
        ("-m seed=0,-1", "seed must"),
    ],
)
def test_a_mistake_is_refused_before_any_work(cli, overrides, message):
    status, out, err = cli("train", *overrides.split())
    assert status == 1 and message in err and len(err.splitlines()) <= 2 and not out
    assert not list(Path().iterdir())
