import shlex
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import cardlab
from cardlab.games.blackjack import views
from examples.nim.nim import Nim, Sticks
from tests.agents import kuhn
from tests.helpers import POSITION, ROOT

envs = cardlab.envs


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo warns of every dictionary observation but its own.
@pytest.mark.parametrize("rules", [{}, {"observation": "flat901", "reward": "score"}, {"suits": 6, "rounds": 3}])
def test_pettingzoo_checks(rules):
    api_test(envs.lostcities(**rules), num_cycles=400)
    seed_test(lambda: envs.lostcities(**rules), num_cycles=50)


@pytest.mark.parametrize("state", [*views.PARTS, "gymnasium"])
def test_gymnasium_checks_of_blackjack(state):
    tupled, flat = envs.blackjack(state=state), envs.blackjack(state=state, flat=True)
    check_env(tupled)
    check_env(flat)
    assert tuple(flat.reset(seed=1)[0]) == tupled.reset(seed=1)[0]


def test_the_gymnasium_state_sees_what_blackjack_v1_sees():
    def steps(env):
        """Every kind of step that hitting to the end makes, as its change of total and its two aces."""
        seen = set()
        for seed in range(600):
            before, done = env.reset(seed=seed)[0], False
            while not done:
                after, reward, done, _, _ = env.step(1)
                assert after in env.observation_space and after[1] == before[1] and done == (after[0] > 21) == -reward
                seen.add((after[0] - before[0], before[2], after[2], done))
                before = after
        return seen

    ours, theirs = envs.blackjack(state="gymnasium", decks="infinite"), gymnasium.make("Blackjack-v1")
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert {step for step in steps(ours) if not step[1]} == {step for step in steps(theirs) if not step[1]}


@pytest.mark.parametrize(("options", "most"), [({"natural": True, "sab": False}, 1.5), ({"natural": True}, 1)])
def test_blackjack_v1s_own_options_keep_their_meaning(options, most):
    env = envs.blackjack(state="gymnasium", **options)
    assert max(env.reset(seed=seed) and env.step(0)[1] for seed in range(200)) == most


@pytest.mark.slow
def test_stable_baselines_learns_on_the_flat_observation():
    sb3 = pytest.importorskip("stable_baselines3")
    env = envs.blackjack(state="gymnasium", flat=True)
    model = sb3.PPO("MlpPolicy", env, n_steps=64, device="cpu").learn(64)
    assert model.predict(env.reset(seed=0)[0])[0] in (0, 1)


@pytest.mark.parametrize(
    "options", [{}, {"opponent": "champion", "suits": 6}, {"opponent": "random", "observation": "flat901"}]
)
def test_gymnasium_checks_of_lost_cities(options):
    check_env(envs.lostcities_gym(**options))


@pytest.mark.parametrize("reward", ["end_diff", "diff"])
def test_both_seats_are_paid_the_margin(reward):
    env, dice, totals, scores = envs.lostcities(reward), np.random.default_rng(0), {"player_0": 0, "player_1": 0}, {}
    env.reset(seed=3)
    with pytest.raises(cardlab.CardlabError, match="illegal"):
        env.step(int(np.flatnonzero(env.last()[0]["action_mask"] == 0)[0]))
    for agent in env.agent_iter():
        observation, gain, terminated, truncated, info = env.last()
        totals[agent], scores[agent] = totals[agent] + gain, info.get("score")
        env.step(
            None if terminated or truncated else np.flatnonzero(observation["action_mask"][::6])[dice.integers(8)] * 6
        )
    assert totals["player_0"] == -totals["player_1"] == scores["player_0"] - scores["player_1"] != 0


def test_gymnasium_rewards_agree_and_an_illegal_action_forfeits():
    def total(reward, seed):
        env, gained, done = gymnasium.make("cardlab/LostCities-v0", reward=reward), 0, False
        info = env.reset(seed=seed)[1]
        while not done:
            _, gain, done, _, info = env.step(np.flatnonzero(info["action_mask"])[0])
            gained += gain
        return gained

    assert all(total("diff", seed) == total("end_diff", seed) < 0 for seed in range(4))
    env = envs.lostcities_gym(reward="win")
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(np.flatnonzero(~env.action_masks())[0])
    assert (reward, terminated) == (-1, True) and "illegal" in info["illegal_move"]


def test_blackjack_observations_are_the_states_parts():
    env = envs.blackjack(state="total_soft_dealer")
    for seed in range(50):
        (total, soft, dealer), info = env.reset(seed=seed)
        points = [1 if card == "A" else int(card) for card in [*info["position"]["hand"], info["position"]["dealer"]]]
        assert (total - 10 * soft, dealer) == (points[0] + points[1], points[2])


def test_positions_translate_to_and_from_actions():
    observation, mask = envs.encode_position(POSITION)
    moves = [envs.decode_action(POSITION, action) for action in np.flatnonzero(mask)]
    assert observation.shape == (5, 96) and len(moves) == 31 and cardlab.load("champion").act(POSITION)["move"] in moves


@pytest.mark.slow
def test_the_sb3_example_enters_the_arena(cli):
    pytest.importorskip("sb3_contrib")
    example = [sys.executable, str(ROOT / "examples" / "sb3_maskable_ppo.py")]
    subprocess.run([*example, "train", "sb3.zip", "--steps", "1024"], check=True)
    status, out, _ = cli(
        "arena", "cmd:" + shlex.join([*example, "bot", "sb3.zip"]), "heuristic", "--deals", 2, "--timeout", 200
    )
    assert status == 0 and "4 games" in out


class TwoStages(Sticks):
    """First whether to take more than one stick, then how many."""

    stages = 2

    def actions(self, states, chosen, stage, out):
        super().actions(states, chosen, stage, out)
        if stage == 0:
            out[:, 2] = -1
        else:
            out[:] = np.where(chosen[:, :1] == 0, [0, -1, -1], np.column_stack([out[:, 1:], np.full(len(out), -1)]))

    def moves(self, chosen):
        return chosen[:, 1].astype(np.int32)


class StagedNim(Nim):
    def encoding(self):
        return TwoStages(self.rules.sticks)


class Solitaire(Nim):
    """Nim alone, for 1 a move. A heap of one stick is won as it is dealt, for 5."""

    seats, dtype = 1, cardlab.games.state_dtype(1, ("sticks", np.int32))

    def restart(self, states):
        super().restart(states)
        lucky = (states["sticks"] == 1) & (states["turns"] == 0)
        states["done"] |= lucky
        states["result"][lucky] = 5

    def step(self, states, moves):
        going = ~states["done"]
        if (going & (moves >= states["sticks"])).any():
            raise cardlab.CardlabError("illegal move")
        states["sticks"] -= (moves + 1) * going
        states["turns"] += going
        states["done"] |= (ends := going & (states["sticks"] == 0))
        states["result"][ends, 0] = -states["turns"][ends]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", ["nim", StagedNim, kuhn.ForChips, "lostcities", "kuhn", "leduc"])
def test_make_passes_pettingzoos_checks(game):
    api_test(envs.make(game), num_cycles=100)
    seed_test(lambda: envs.make(game), num_cycles=20)


@pytest.mark.parametrize("game", ["blackjack", "casino", Solitaire])
def test_make_passes_gymnasiums_checks(game):
    check_env(envs.make(game))


def test_a_made_environment_pays_the_games_payoff_and_shows_only_what_a_seat_knows():
    for kind, won in ((kuhn.ForChips, 4), (kuhn.ForPots, 1), (kuhn.ChipsAsResult, 2), (kuhn.ChipsAsScoreAlone, 4)):
        env = envs.make(kind)
        env.reset(seed=0)
        first = env.observe("player_0")["observation"]
        assert not any(part.any() for part in env.observe("player_1").values())
        env.step(kuhn.BET)
        assert (env.observe("player_0")["observation"] == first).all() and set(env.rewards.values()) == {0}
        env.step(kuhn.BET)
        higher = first.argmax() % 3 > env.observe("player_1")["observation"].argmax() % 3
        assert list(env.rewards.values()) == ([won, -won] if higher else [-won, won])


def test_a_made_environment_numbers_staged_moves_and_keeps_a_payoff_that_is_dealt():
    staged = envs.make(StagedNim, sticks=1000)
    staged.reset(seed=0)
    assert np.flatnonzero(staged.last()[0]["action_mask"]).tolist() == [0, 1 * 3 + 1, 1 * 3 + 2]
    with pytest.raises(cardlab.CardlabError, match="illegal"):
        staged.step(1)
    env = envs.make(Solitaire, sticks=2)
    assert {(env.reset(seed=seed) and env.step(1))[1:3] for seed in range(20)} == {(5, True), (-1, True)}
    _, reward, ended, _, info = next(
        step for seed in range(20) if (step := env.reset(seed=seed) and env.step(2))[1] != 5
    )
    assert (reward, ended) == (-3, True) and "illegal" in info["illegal_move"]
