import numpy as np
import pytest
import torch

import cardlab
from cardlab.agents.trained import files
from cardlab.games import rewards
from cardlab.games.base import take
from cardlab.games.lostcities import LostCities, Rules, engine
from cardlab.learn.ppo import advantages
from cardlab.learn.ppo.config import PPOConfig
from tests.helpers import midgame, streams
from tests.learn.test_ppo import SMALL, finish, ppo

REFEREED = PPOConfig(**SMALL, referee=8, forecast_weight=0.25, optimizer="muon")


def chance_residuals(game, before):
    after = before.copy()
    game.step(after, game.baselines()["heuristic"](before, streams(len(before))))
    return game.open_view().chance_residuals(before, after)


@pytest.mark.parametrize("suits", [5, 6])
def test_a_draws_chance_residuals_cancel_over_the_cards_that_could_be_on_top(suits):
    game, draws = LostCities(Rules(suits=suits)), 0
    for state in midgame(game, 20, 25, "heuristic")[:, None]:
        size = state["deck_size"][0]
        orders = take(state, np.zeros(size, int))
        orders["deck"][:, :size] = [np.roll(state["deck"][0, :size], shift) for shift in range(size)]
        found = chance_residuals(game, orders)
        assert np.abs(found.mean(axis=0)).max() < 1e-6
        draws += found.max() > 0.8
    assert draws > 10


def test_a_new_deals_chance_residuals_favour_neither_seat():
    game = LostCities(Rules(rounds=3))
    state = game.new(streams(1))
    while state["deck_size"][0] > 1:
        game.step(state, game.baselines()["heuristic"](state, streams(1)))
    deals = take(state, np.zeros(4000, int))
    deals["stream"] = streams(4000)
    found = chance_residuals(game, deals)
    assert found.std(axis=0).min() > 0.4 and np.abs(found.mean(axis=0)).max() < 0.05


def test_the_open_view_shows_the_hands_and_not_the_decks_order():
    game = LostCities()
    states, view = midgame(game, 20, 10, "heuristic"), game.open_view()
    shuffled, redealt = states.copy(), states.copy()
    for deck, size in zip(shuffled["deck"], states["deck_size"], strict=True):
        deck[:size] = np.roll(deck[:size], 1)
    engine.redeal_unseen(redealt)
    assert (view.observe(shuffled) == view.observe(states)).all()
    assert (view.observe(redealt) != view.observe(states)).any(axis=(1, 2)).all()


def test_a_trained_referee_takes_most_of_the_noise_out_of_the_advantages():
    champion = cardlab.load("champion-0.1")

    def noise(referee):
        config = PPOConfig(
            envs=64, rollout=128, shards=1, width=champion.width, layers=champion.layers, referee=referee
        )
        learner = ppo(LostCities(), lambda turn: (rewards.diff(turn) + 120 * turn.result) / 110, config, init=champion)
        batch, rows, metrics, _ = learner.collect()[0]
        return (1 - metrics["explained_variance"]) * batch.targets[rows, 0].var()

    assert noise(len(champion.referee["value.weight"])) < noise(0) / 5


def test_the_other_seats_share_of_a_control_variate_is_what_its_own_reward_shows():
    dice, shares = np.random.default_rng(0), np.array([-1, 0, 0.4], np.float32)
    controls, noise = dice.normal(size=(2, 40, 200, 3)).astype(np.float32)
    movers = np.tile(np.arange(40, dtype=np.int8)[:, None] % 2, 200)
    paid = (movers[..., None] != np.arange(2))[..., None] * (shares * controls + 0.3 * noise)[:, :, None]
    found = advantages.other_seats_share(
        controls, paid, np.zeros_like(controls), movers, np.zeros(movers.shape, bool), 1.0
    )
    np.testing.assert_allclose(found, shares, atol=0.02)


def test_a_seat_that_is_paid_for_its_own_score_is_not_charged_for_the_others_draws():
    """The referee here prices cards at random, so its control variates say nothing about anyone's reward."""

    def noise(reward):
        learner = ppo(LostCities(), reward, PPOConfig(envs=64, rollout=128, shards=1, referee=8, gae_lambda=0))
        learner.referee.network.policy.bias.data.normal_(0, 100, generator=torch.Generator().manual_seed(0))
        return learner.collect()[0].metrics["advantage_spread"] ** 2

    assert noise(rewards.score) < 0.6 * noise(rewards.diff)


def test_a_resumed_run_and_its_agent_file_keep_the_referee(tmp_path):
    unbroken, first, second = (ppo(LostCities(), rewards.win, REFEREED, threads=threads) for threads in (1, 2, 2))
    start = unbroken.agent().referee
    finish(unbroken)
    first.advance()
    second.load_state_dict(first.state_dict())
    finish(second)
    files.save(second.agent(), tmp_path / "agent.npz")
    stored = ppo(LostCities(), rewards.win, REFEREED, init=files.load(tmp_path)).agent()
    np.testing.assert_equal(stored.weights, unbroken.agent().weights)
    np.testing.assert_equal(stored.referee, unbroken.agent().referee)
    assert all((start[name] != value).any() for name, value in stored.referee.items())
