"""Seeded results that must not change when the code is rearranged.

The champion and the studies take hours, so these quick tests stand guard in their place. If a result is meant to
change, write the new values with `python -m tests.golden.test_golden`, and say why in the commit.
"""

import functools
import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import games
from cardlab.games import rewards

EXPECTED = Path(__file__).with_name("expected.json")
TABLES = {
    "blackjack": ("blackjack", {}),
    "blackjack, infinite deck": ("blackjack", {"decks": "infinite", "natural": "pays", "state": "total_soft_dealer"}),
    "casino": ("casino", {}),
    "casino, one deck": ("casino", {"decks": 1, "hits_soft_17": True, "surrender": True}),
    "lostcities, ranked": ("lostcities", {"observation": "ranked"}),
    "lostcities, symmetric match": ("lostcities", {"observation": "symmetric", "suits": 6, "rounds": 3}),
    "lostcities, flat901": ("lostcities", {"observation": "flat901"}),
    "lostcities, flat_top": ("lostcities", {"observation": "flat_top"}),
}
CHAMPIONS = {"five colours": {}, "a six-colour match": {"suits": 6, "rounds": 3}}
_PPO = "agent.steps=12288 agent.envs=64 agent.rollout=64 agent.minibatch=2048"
RECIPES = {
    "qlearning": "game=blackjack agent.games=20000",
    "sarsa": "game=blackjack agent=sarsa agent.games=20000",
    "montecarlo": "game=casino agent=montecarlo agent.games=20000 game.decks=1",
    "ppo on blackjack": f"game=blackjack agent=ppo {_PPO}",
    "ppo, the default recipe": f"game=lostcities {_PPO}",
    "ppo through autograd": f"game=lostcities agent.fused=false reward=score_bonus {_PPO}",
    "ppo on 901 inputs": f"experiment=post {_PPO}",
    "ppo against an opponent": f"game=lostcities agent.opponent=heuristic {_PPO}",
}


def digest(arrays):
    """Values are rounded to thousandths, so that the last bit of a float does not count."""
    whole = np.concatenate([np.rint(np.ravel(array).astype(float) * 1000) for array in arrays])
    return hashlib.sha256(whole.astype("<i8").tobytes()).hexdigest()[:16]


def seeded(count, seed):
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


def table(case):
    """Digests of 32 games in which `heuristic` and `random` take turns."""
    name, rules = TABLES[case]
    game = games.find(name).from_options(rules)
    states, dice, encoding = game.new(seeded(32, 0)), seeded(32, 1), game.encoding()
    found = {"engine": [], "observations": [], "actions": [], "rewards": []}
    for turn in range(240):
        observations = np.zeros((len(states), *encoding.shape), np.float32)
        actions = np.zeros((len(states), encoding.max_actions), np.int16)
        encoding.observe(states, observations)
        encoding.actions(states, np.zeros((len(states), encoding.stages), np.int16), 0, actions)
        before, moves = states.copy(), game.baselines()["heuristic" if turn % 3 else "random"](states, dice)
        game.step(states, moves)
        paid = rewards.Turn(before, states)
        found["engine"] += [moves, *(states[field].copy() for field in ("score", "result", "mover", "done", "turns"))]
        found["observations"].append(observations)
        found["actions"].append(actions)
        found["rewards"] += [pay(paid, 10) for pay in (rewards.score, rewards.diff, rewards.end_diff)]
        found["rewards"].append(rewards.win(paid))
        game.restart(states)
    return {part: digest(arrays) for part, arrays in found.items()}


def champion(case):
    """The champion's moves against itself on 16 deals."""
    game, agent = games.find("lostcities").from_options(CHAMPIONS[case]), cardlab.load("champion")
    states, moves = game.new(seeded(16, 2)), []
    while not states["done"].all():
        going, move = ~states["done"], np.zeros(len(states), np.int32)
        move[going] = agent.choose(game, states[going], seeded(int(going.sum()), 3))
        game.step(states, move)
        moves.append(move)
    return {"moves": digest(moves), "scores": states["score"].sum(axis=0).tolist()}


def training(case):
    """The last row of a short run's curves, and the size of each array that it learned."""
    with tempfile.TemporaryDirectory() as folder:
        quiet = "tracking.enabled=false", "evaluation.deals=2", "device=cpu", f"out='{folder}/run'"
        run = cardlab.train(*RECIPES[case].split(), *quiet)
        with np.load(Path(run.folder, "agent.npz")) as arrays:
            sizes = {name: float(np.abs(arrays[name]).mean()) for name in arrays.files if name != "meta"}
    watched = ("epsilon", "winnings", "regret") if "values" in sizes else ("entropy", "value_loss", "referee_loss")
    return {name: value for name, value in run.curves[-1].items() if name in ("step", *watched)} | sizes


@functools.cache
def expected():
    return json.loads(EXPECTED.read_text("utf-8"))


@pytest.mark.parametrize("case", TABLES)
def test_engines_observations_and_rewards(case):
    assert table(case) == expected()["table"][case]


@pytest.mark.parametrize("case", CHAMPIONS)
def test_the_champions_moves(case):
    assert champion(case) == expected()["champion"][case]


@pytest.mark.parametrize("case", RECIPES)
def test_a_few_training_iterations(case):
    """A table is the same everywhere. A network's sums are rounded differently by each processor."""
    tolerance = {"rel": 0.01, "abs": 1e-4} if case.startswith("ppo") else {"rel": 1e-9}
    assert training(case) == pytest.approx(expected()["training"][case], **tolerance)


if __name__ == "__main__":
    measures = {table: TABLES, champion: CHAMPIONS, training: RECIPES}
    values = {measure.__name__: {case: measure(case) for case in cases} for measure, cases in measures.items()}
    EXPECTED.write_text(json.dumps(values, indent=1) + "\n", "utf-8")
