import hashlib
from types import SimpleNamespace

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError
from cardlab.blackjack.strategy import policy_of
from cardlab.core.jit import inline
from cardlab.games.abilities import Tabular
from cardlab.games.blackjack import Blackjack, Rules
from cardlab.games.blackjack.solver import solve
from cardlab.games.casino import Casino
from cardlab.games.casino import Rules as CasinoRules
from cardlab.learn.base import Task
from cardlab.learn.tabular.config import OnPolicyConfig, QLearningConfig
from cardlab.learn.tabular.learner import STEP_SIZE, VALUE, updated
from cardlab.learn.tabular.montecarlo import MonteCarlo
from cardlab.learn.tabular.qlearning import QLearning
from cardlab.learn.tabular.sarsa import Sarsa


def trained(game, kind=QLearning, **settings):
    learner = kind(Task(game, QLearningConfig(**settings)))
    while learner.progress < learner.budget:
        learner.advance()
    return learner


def test_the_update_rule():
    assert updated(0.0, alpha=0.1, reward=0.0, gamma=0.9, next_value=0.5) == pytest.approx(0.045)


def test_epsilon_shrinks_after_each_game():
    assert trained(Blackjack(), games=3, beta=0.5).epsilon == 0.125
    assert trained(Blackjack(), games=1000, epsilon_end=0.2).epsilon == pytest.approx(0.2)


def test_a_constant_step_stays_constant_and_a_last_step_uses_the_reward_alone():
    learner = QLearning(Task(Blackjack(), QLearningConfig(games=1, alpha=0.25, gamma=0.5)))
    learner.table[..., VALUE] = 8.0
    learner.advance()
    assert (learner.table[..., STEP_SIZE] == 0.25).all()
    last, *earlier = sorted(learner.table[..., VALUE][learner.table[..., VALUE] != 8])
    assert last in (5.75, 6.0, 6.25) and set(earlier) <= {7.0}


@pytest.mark.parametrize(("state", "low", "high"), [("cards", 0, 0.002), ("total", 0.0319, 0.04)])
def test_regret_falls_as_far_as_the_state_allows(state, low, high):
    game = Blackjack(Rules(state=state))
    solution = solve(game.rules)
    agent = trained(game, games=10_000_000).agent()
    assert np.abs(agent.values).max() <= 1
    assert low < solution.optimal_value - solution.value(policy_of(agent, game)) < high


def test_the_releases_configuration_gives_the_releases_table():
    table = trained(Blackjack(), games=100_000).table
    assert hashlib.sha256(table.tobytes()).hexdigest()[:16] == "f61ccaaaecdfcf8f"


def test_a_rising_epsilon_is_refused():
    with pytest.raises(CardlabError, match="epsilon_start"):
        OnPolicyConfig(epsilon_end=0.5)


@inline
def _begin(model, stream):
    return stream, 0, 0


@inline
def _advance(model, stream, position, action):
    """Row 0 stops with 0.2, or goes on. Then action 0 wins 1, and action 1 loses 1."""
    if position == 0:
        return stream, 1, 2 * action - 1, 0.2 * (1 - action)
    return stream, 1, -1, 1.0 - 2 * action


TWO_STEPS = SimpleNamespace(
    name="two steps", table_rows=np.zeros_like, tabular=lambda: Tabular(2, 2, (False, False), 0, _begin, _advance)
)


@pytest.mark.parametrize(("kind", "going_on"), [(QLearning, 1.0), (Sarsa, 0.6), (MonteCarlo, 0.6)])
def test_only_the_on_policy_learners_value_their_own_exploring(kind, going_on):
    values = trained(TWO_STEPS, kind, games=100_000, epsilon_start=0.4, epsilon_end=0.4, gamma=0.5).agent().values
    assert values == pytest.approx(np.array([[0.2, 0.5 * going_on], [1, -1]]), abs=0.01)


@pytest.mark.parametrize(("kind", "first"), [(Sarsa, {0.2, 4.0}), (MonteCarlo, {0.2, 0.5, -0.5})])
def test_sarsa_looks_at_the_table_and_monte_carlo_at_the_return(kind, first):
    seen = set()
    for seed in range(20):
        learner = kind(Task(TWO_STEPS, QLearningConfig(games=1, gamma=0.5), seed=seed))
        learner.table[..., VALUE] = 8.0
        learner.advance()
        seen.add(learner.table[0, :, VALUE].min())
    assert seen == first


def test_a_split_is_worth_both_of_its_hands():
    game = Casino(CasinoRules(decks="infinite", state="total_soft_dealer"))
    frame = trained(game, games=10_000_000).agent().to_frame()
    for total, soft, pair in ((16, 0, "8 8"), (12, 1, "A A")):
        learned = frame.loc[total, soft, "6", "stay hit double split"]
        exact = cardlab.advise({"game": "casino", "decks": "infinite", "hand": pair, "dealer": "6"})["moves"][0]
        assert learned["split"] == pytest.approx(exact["value"], abs=0.1) and np.isnan(learned["surrender"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "most"),
    [
        ("game=casino", 0.0005),
        ("game=casino agent=montecarlo game.state=total_soft_dealer", 0.001),
        ("game=blackjack agent=sarsa game.state=total_soft_dealer", 0.001),
    ],
)
def test_the_defaults_reach_their_regret(overrides, most):
    assert cardlab.train(*overrides.split(), "tracking.enabled=false").metrics["regret"] <= most
