"""Playing a batch of whole games with exploration, and estimating what the policy itself would have won.

Moves are drawn from μ = (1 − ε) π + ε uniform, so that lines which the policy π avoids are still seen. Each
move's importance ratio π / μ takes that exploration out of the estimates again. No ratio exceeds 1 / (1 − ε).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cardlab.core.errors import TrainingError
from cardlab.core.jit import kernel
from cardlab.games import rewards
from cardlab.games.base import NO_ACTION, Encoding, States, as_bytes, take
from cardlab.games.streams import uniform
from cardlab.learn.base import Task
from cardlab.learn.mmd.config import MMDConfig
from cardlab.learn.mmd.decisions import Decisions

Evaluate = Callable[[Decisions], tuple[np.ndarray, np.ndarray]]
"""Gives log π [decisions, max_actions], which is -inf at the padding, and the mover's value [decisions]."""


class Turns(NamedTuple):
    """Every turn of a batch, in the order of play."""

    games: np.ndarray
    movers: np.ndarray
    values: np.ndarray
    rewards: np.ndarray  # [turns, seats]
    ratios: np.ndarray  # π / μ of the whole move
    rows: np.ndarray  # [turns, stages]: each stage's decision
    slots: np.ndarray  # [turns, stages]: where in the decision's actions the choice is


class Experience(NamedTuple):
    """A batch of games, summed up by distinct decision."""

    decisions: Decisions
    log_probs: np.ndarray  # [decisions, max_actions]: log π
    values: np.ndarray  # the critic's
    visits: np.ndarray  # how often the decision came up, weighted as if the opponent had not explored
    gains: np.ndarray  # [decisions, max_actions]: each action's advantage, summed over those visits
    reach: np.ndarray  # how often it came up, weighted as if the mover had not explored
    spread: float  # the root mean square of the turns' advantages
    turns: int


def explored(probabilities: np.ndarray, actions: np.ndarray, exploration: float) -> np.ndarray:
    """μ, for the policy's probabilities."""
    legal = actions != NO_ACTION
    return (1 - exploration) * probabilities + exploration * legal / legal.sum(axis=1, keepdims=True)


def play(
    task: Task[MMDConfig], encoding: Encoding, evaluate: Evaluate, states: States, streams: np.ndarray
) -> Experience:
    """Play `states` to their end, in place. Exploration draws from `streams`, one for each game."""
    config, games = task.settings, np.flatnonzero(~states["done"])
    going, steps, seen, answers, count = take(states, games), [], [], [], 0
    while len(games):
        encoding.observe(going, observations := np.empty((len(games), *encoding.shape), np.float32))
        chosen = np.zeros((len(games), encoding.stages), np.int16)
        rows, slots = np.empty((2, *chosen.shape), np.int64)
        ratios = np.ones(len(games))
        for stage in range(encoding.stages):
            encoding.actions(going, chosen, stage, actions := np.empty((len(games), encoding.max_actions), np.int16))
            decisions, own = Decisions.of(observations, actions).distinct()
            if (decisions.actions == NO_ACTION).all(axis=1).any():
                raise TrainingError("the game offered no legal move: its mask is empty")
            log_probs, values = evaluate(decisions)
            policy = np.exp(log_probs, dtype=float)
            behaviour = explored(policy, decisions.actions, config.exploration)
            _draw(policy, behaviour, decisions.actions, own, games, streams, stage, slots, chosen, ratios)
            rows[:, stage], count = count + own, count + len(values)
            seen.append(decisions)
            answers.append((log_probs, values))

        before = as_bytes(going).copy().view(going.dtype)[:, 0]
        task.game.step(going, encoding.moves_in(going, chosen))
        paid = task.reward(rewards.Turn(before[None], going[None]))[0].astype(np.float32)
        if going["stalls"].any():
            paid -= config.stall_penalty * (going["stalls"] != before["stalls"])[:, None]
        steps.append(Turns(games, before["mover"], values[own], paid, ratios, rows, slots))

        over, left = np.flatnonzero(going["done"]), np.flatnonzero(~going["done"])
        _put(take(going, over), games[over], states)
        games, going = games[left], take(going, left)

    turns = Turns(*map(np.concatenate, zip(*steps, strict=True)))
    log_probs, values = map(np.concatenate, zip(*answers, strict=True))
    return _summed_up(turns, Decisions.joined(seen), log_probs, values, len(states), config)


def _put(source: States, rows: np.ndarray, target: States) -> None:
    whole = f"V{source.dtype.itemsize}"
    target.view(whole)[rows] = source.view(whole)


def _summed_up(
    turns: Turns, seen: Decisions, log_probs: np.ndarray, values: np.ndarray, games: int, config: MMDConfig
) -> Experience:
    decisions, places = seen.distinct()
    kept = np.empty(len(decisions.keys), int)
    kept[places] = np.arange(len(places))
    log_probs, values = log_probs[kept], values[kept]

    advantages, seats = np.empty(len(turns.games)), turns.rewards.shape[1]
    _advantages(turns, config.gae_lambda, np.zeros((games, seats, 2)), advantages)
    visits, reach = np.zeros((2, len(values)))
    weighted = np.zeros(log_probs.shape)
    _add_up(turns, places, advantages, np.ones((games, 2)), visits, reach, weighted)
    # An action's sum is weighted by π / μ. Without π, it estimates the advantage times the decision's visits.
    gains = weighted / np.maximum(np.exp(log_probs, dtype=float), np.finfo(float).tiny)
    spread = float(np.sqrt(np.square(advantages).mean()))
    return Experience(decisions, log_probs, values, visits, gains, reach, spread, len(advantages))


@kernel
def _draw(
    policy: np.ndarray,
    behaviour: np.ndarray,
    actions: np.ndarray,
    rows: np.ndarray,
    games: np.ndarray,
    streams: np.ndarray,
    stage: int,
    slots: np.ndarray,
    chosen: np.ndarray,
    ratios: np.ndarray,
) -> None:
    for i in range(len(rows)):
        streams[games[i]], left = uniform(streams[games[i]])
        row, pick = rows[i], 0
        for slot in range(actions.shape[1]):  # the last legal slot that starts at or below the number drawn
            pick = slot if (left >= 0) & (actions[row, slot] != NO_ACTION) else pick
            left -= behaviour[row, slot]
        slots[i, stage], chosen[i, stage] = pick, actions[row, pick]
        ratios[i] *= policy[row, pick] / behaviour[row, pick]


@kernel
def _advantages(turns: Turns, lam: float, carried: np.ndarray, out: np.ndarray) -> None:
    """GAE along each seat's own turns, with per-decision importance ratios (Precup et al., 2000).

        A = c (r + V′ − V + λ ρ′ A′)

    A prime marks the seat's next turn, and ρ′ is the ratio of its move there. r is the reward
    up to that turn, and c is the product of the opponent's ratios up to it.
    """
    ahead, others = 0, 1  # in `carried`: r + V′ + λ ρ′ A′, and c
    carried[:, :, others] = 1
    for turn in range(len(out) - 1, -1, -1):
        game, mover, ratio = turns.games[turn], turns.movers[turn], turns.ratios[turn]
        for seat in range(carried.shape[1]):
            carried[game, seat, ahead] += turns.rewards[turn, seat]
        out[turn] = carried[game, mover, others] * (carried[game, mover, ahead] - turns.values[turn])
        for seat in range(carried.shape[1]):
            carried[game, seat, others] *= ratio
        carried[game, mover, ahead], carried[game, mover, others] = turns.values[turn] + lam * ratio * out[turn], 1


@kernel
def _add_up(
    turns: Turns,
    places: np.ndarray,
    advantages: np.ndarray,
    products: np.ndarray,
    visits: np.ndarray,
    reach: np.ndarray,
    weighted: np.ndarray,
) -> None:
    """`products` [games, 2] holds the product of each seat's ratios so far."""
    for turn in range(len(advantages)):
        game, mover, ratio = turns.games[turn], turns.movers[turn], turns.ratios[turn]
        for stage in range(turns.rows.shape[1]):
            row = places[turns.rows[turn, stage]]
            visits[row] += products[game, 1 - mover]
            reach[row] += products[game, mover]
            weighted[row, turns.slots[turn, stage]] += products[game, 1 - mover] * ratio * advantages[turn]
        products[game, mover] *= ratio
