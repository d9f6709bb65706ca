"""The self-play learner: its estimates against exact values, its memory, and that it converges without the tree."""

import numpy as np
import pytest

from cardlab.agents.base import Baseline
from cardlab.arena.duel import Duel
from cardlab.arena.exploitability import exploitability
from cardlab.games import equilibrium
from cardlab.games.base import NO_ACTION
from cardlab.games.lostcities import LostCities
from cardlab.games.poker import Kuhn, Leduc
from cardlab.games.tree import tree_of
from cardlab.learn.base import Task
from cardlab.learn.mmd import selfplay
from cardlab.learn.mmd.config import MMDConfig
from cardlab.learn.mmd.decisions import Decisions
from cardlab.learn.mmd.learner import MMD
from cardlab.learn.mmd.memory import DecisionMemory
from examples.nim.nim import Nim
from tests.agents import kuhn
from tests.helpers import streams
from tests.poker.test_exact import listed


def trained(game, **settings):
    learner = MMD(Task(game, MMDConfig(**settings)))
    while learner.progress < learner.budget:
        learner.advance()
    return learner


def decisions_of(game, states):
    encoding = game.encoding()
    encoding.observe(states, observations := np.empty((len(states), *encoding.shape), np.float32))
    encoding.actions(states, None, 0, actions := np.empty((len(states), encoding.max_actions), np.int16))
    return Decisions.of(observations, actions)


def test_decisions_are_grouped_exactly_when_they_are_equal():
    dice = np.random.default_rng(0)
    observations = dice.choice([0, 1, -1, 0.5], (20_000, 2, 3)).astype(np.float32)
    actions = dice.integers(-1, 1, (20_000, 2), np.int16)
    distinct, rows = Decisions.of(observations, actions).distinct()
    assert (distinct.observations[rows] == observations).all() and (distinct.actions[rows] == actions).all()
    assert len(distinct.keys) == len(np.unique(np.hstack([observations.reshape(-1, 6), actions]), axis=0))


def test_heavy_exploration_still_estimates_the_gradient_of_the_policy_itself():
    """A choice's counterfactual advantage is the slope of the exact value toward always making that choice."""
    game, tree, hands = Leduc(), tree_of(Leduc()), 250_000
    dice, known = np.random.default_rng(0), decisions_of(game, tree.positions)
    strategy, legal = tree.normalised(dice.random(len(tree.moves)) ** 2), known.actions != NO_ACTION
    log_probs, values = np.full(legal.shape, -np.inf), dice.normal(size=len(legal))
    log_probs[legal] = np.log(strategy)

    def rows_of(decisions):
        order = known.keys.argsort()
        return order[np.searchsorted(known.keys, decisions.keys, sorter=order)]

    def evaluate(decisions):
        return log_probs[rows_of(decisions)], values[rows_of(decisions)]

    task = Task(game, MMDConfig(exploration=0.6))
    batch = selfplay.play(task, game.encoding(), evaluate, game.new(streams(hands)), streams(hands, 1))
    gains = np.zeros(legal.shape)
    gains[rows_of(batch.decisions)] = batch.gains / hands
    gains = (gains - (np.exp(log_probs) * gains).sum(axis=1, keepdims=True))[legal]
    explored = selfplay.explored(np.exp(log_probs), known.actions, 0.6)[legal]
    own_ratio = (equilibrium.reach_of(tree, strategy) / equilibrium.reach_of(tree, explored))[tree.form.parents]

    exact = []
    for choice, state in enumerate(tree.owners):
        changed = np.where(tree.owners == state, np.arange(len(strategy)) == choice, strategy)
        seat = tree.positions["mover"][state]
        pair = (strategy, changed) if seat else (changed, strategy)
        gain = equilibrium.value(tree, *pair) - equilibrium.value(tree, strategy, strategy)
        exact.append((1 - 2 * seat) * gain / own_ratio[state])
    assert np.linalg.norm(gains - exact) < 0.08 * np.linalg.norm(exact)


def test_a_full_memory_keeps_the_heaviest_decisions_with_their_notes():
    game = Kuhn()
    memory, decisions = DecisionMemory(game.encoding(), 4), decisions_of(game, tree_of(game).positions)
    for part in (np.arange(8), np.arange(4, 12)):
        rows = memory.admit(decisions.at(part), np.full((8, 3), -1.0) * part[:, None])
        memory.notes.totals[rows] += part[:, None]
        memory.trim()
    assert (memory.decisions.keys == decisions.keys[[7, 6, 11, 5]]).all()
    assert memory.notes.targets[:, 0].tolist() == [-7, -6, -11, -5]


def test_it_nears_the_equilibrium_of_a_users_game_that_has_no_tree():
    agent = trained(kuhn.ChipsAsResult(), steps=500_000, envs=1024, width=32, layers=2).agent()
    agent.trained_on = game = listed(kuhn.ChipsAsResult)
    assert exploitability(agent, game) < 0.03  # No strategy that does not mix gets below 1/6.


def test_it_learns_a_game_of_perfect_information():
    agent = trained(Nim(), steps=200_000, envs=256, width=32, layers=2).agent().playing("greedy")
    assert Duel(Nim(), agent, Baseline("heuristic")).play(streams(200)).summary()["win_rate"]["mean"] == 0.5


@pytest.mark.parametrize("memory_size", [0, 64])
def test_it_trains_and_resumes_on_a_game_whose_moves_have_stages(memory_size):
    settings = {"steps": 1000, "envs": 4, "width": 8, "minibatch": 128, "memory_size": memory_size}
    first, second = (MMD(Task(LostCities(), MMDConfig(**settings))) for _ in range(2))
    first.advance()
    second.load_state_dict(first.state_dict())
    assert first.advance() == second.advance()
    assert all((own == second.agent().weights[name]).all() for name, own in first.agent().weights.items())


@pytest.mark.slow
def test_the_default_recipe_meets_its_target_on_leduc():
    assert exploitability(trained(Leduc()).agent(), Leduc()) < 0.1
