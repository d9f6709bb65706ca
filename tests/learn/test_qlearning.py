import numpy as np
import pytest

from cardlab.blackjack.strategy import policy_of
from cardlab.games.blackjack import Blackjack, Rules
from cardlab.games.blackjack.solver import solve
from cardlab.learn.config import QLearningConfig
from cardlab.learn.qlearning import STEP_SIZE, VALUE, QLearning, updated


def trained(game, **settings):
    learner = QLearning(game, QLearningConfig(**settings))
    while learner.progress < learner.budget:
        learner.advance()
    return learner


def test_the_update_rule():
    assert updated(0.0, alpha=0.1, reward=0.0, gamma=0.9, next_value=0.5) == pytest.approx(0.045)


def test_epsilon_shrinks_after_each_game():
    assert trained(Blackjack(), games=3, beta=0.5).epsilon == 0.125
    assert trained(Blackjack(), games=1000, epsilon_end=0.2).epsilon == pytest.approx(0.2)


def test_a_constant_step_stays_constant_and_a_last_step_uses_the_reward_alone():
    learner = QLearning(Blackjack(), QLearningConfig(games=1, alpha=0.25, gamma=0.5))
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
