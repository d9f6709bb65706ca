"""The peers of the speed benchmark. Each function does its set-up, and returns a piece of work.

A piece of work takes a fraction of a second or a few seconds, and returns the hands or turns it did.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], int]
_HANDS = 5000


def gymnasium_q_learning() -> Work:
    import gymnasium

    env = gymnasium.make("Blackjack-v1")
    env.reset(seed=0)
    table: dict[Any, list[float]] = defaultdict(lambda: [0.0, 0.0])
    dice = random.Random(0)

    def work() -> int:
        for _ in range(_HANDS):
            state, _ = env.reset()
            over = False
            while not over:
                values = table[state]
                action = dice.getrandbits(1) if dice.random() < 0.3 else int(values[1] > values[0])
                state, reward, over, _, _ = env.step(action)
                values[action] += 0.01 * (float(reward) + (0 if over else max(table[state])) - values[action])
        return _HANDS

    return work


def openspiel_random() -> Work:
    import pyspiel

    game, dice = pyspiel.load_game("blackjack"), random.Random(0)

    def work() -> int:
        for _ in range(_HANDS):
            state = game.new_initial_state()
            while not state.is_terminal():  # Its chance outcomes are single cards, all equally likely.
                state.apply_action(dice.choice(state.legal_actions()))
        return _HANDS

    return work


def rlcard_random() -> Work:
    import rlcard

    env, dice = rlcard.make("blackjack", config={"seed": 0}), random.Random(0)

    def work() -> int:
        for _ in range(_HANDS):
            env.reset()
            while not env.is_over():
                env.step(dice.getrandbits(1))
        return _HANDS

    return work


def coolrl_random(checkout: Path) -> Work:
    """Random play on the Cython engine of a built checkout of sebastianrcnt/coolrl-lost-cities."""
    sys.path.insert(0, str(checkout / "src"))
    from coolrl_lost_cities.games.classic.game import GameState, classic_config

    config, dice = classic_config(), random.Random(0)

    def work() -> int:
        turns = 0
        for _ in range(1000):
            state = GameState.new_game(config, seed=dice.getrandbits(32))
            legal, apply, draw = state.legal_actions, state.apply_action, dice.random
            while not state.terminal:  # A turn is two of its actions: place, then draw.
                actions = legal()
                apply(actions[int(draw() * len(actions))])
            turns += state.turn_count
        return turns

    return work


def maskable_ppo() -> Work:
    """SB3's MaskablePPO, tuned for speed, on a vectorised 901/720 environment that does no work."""
    from gymnasium import spaces
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecEnv

    envs, turns = 256, 32
    dice = np.random.default_rng(0)
    observations = (dice.random((envs, 901)) < 0.04).astype(np.float32)
    masks = dice.random((envs, 720)) < 0.06
    masks[:, 0] = True
    step = observations, dice.random(envs).astype(np.float32), np.zeros(envs, bool), [{} for _ in range(envs)]

    class Free(VecEnv):
        def reset(self) -> Any:
            return observations

        def step_wait(self) -> Any:
            return step

        def env_method(self, *_: Any, **__: Any) -> Any:
            return masks

        def get_attr(self, *_: Any, **__: Any) -> Any:
            return [None] * envs

        step_async = close = set_attr = env_is_wrapped = get_attr

    env = Free(envs, spaces.Box(0, 1, (901,), np.float32), spaces.Discrete(720))
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=turns,
        batch_size=1024,
        n_epochs=1,
        policy_kwargs={"net_arch": [256, 256]},
        device="cpu",
    )

    def work() -> int:
        model.learn(envs * turns, reset_num_timesteps=False)
        return envs * turns

    return work
