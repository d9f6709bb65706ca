"""Generalised advantage estimation (Schulman et al., 2016) along each seat's own turns."""

import numpy as np

from cardlab.core.jit import each, portable


def estimate(
    rewards: np.ndarray, values: np.ndarray, movers: np.ndarray, over: np.ndarray, gamma: float, lam: float
) -> tuple[np.ndarray, np.ndarray]:
    """Advantages [turns, games, heads], and which of them [turns, games] are complete.

    rewards: [turns, games, seats, heads], what each move gave each seat
    values:  [turns, games, heads], the mover's
    movers:  [turns, games]
    over:    [turns, games], whether the move ended its game

    A seat's step runs from one of its turns to its next and collects every reward in between, so
    the opponent's move is part of the environment and rewards need not sum to zero. A seat's last
    turn in an unfinished game has no next turn yet: it only lends its value to the turn before.
    """
    _, games, seats, heads = rewards.shape
    advantages = np.zeros(values.shape, np.float32, like=values)
    complete = np.zeros(movers.shape, np.bool_, like=values)
    carried = np.zeros((games, 3, seats, heads), np.float32, like=values)
    has_next = np.zeros((games, seats), np.bool_, like=values)
    _scan(carried, has_next, rewards, values, movers, over, gamma, lam, advantages, complete)
    return advantages, complete


def other_seats_share(
    controls: np.ndarray, rewards: np.ndarray, values: np.ndarray, movers: np.ndarray, over: np.ndarray, gamma: float
) -> np.ndarray:
    """[heads]: what the mover's good fortune in a draw is worth to the seat that moved before.

    The share is −1 if one seat's gain is the other's loss, and near 0 if each plays for its own score. It
    is the least-squares slope of that seat's one-step errors on the mover's control variates, `controls`
    [turns, games, heads]. The other arguments are `estimate`'s.
    """
    errors, complete = estimate(rewards, values, movers, over, gamma, 0.0)
    answered = complete[:-1] & ~over[:-1] & (movers[:-1] != movers[1:])
    x, y = controls[1:][answered], errors[:-1][answered]
    return np.clip((x * y).sum(0) / ((x * x).sum(0) + 1e-12), -1, 1)


@portable
def _scan(
    carried: np.ndarray,
    has_next: np.ndarray,
    rewards: np.ndarray,
    values: np.ndarray,
    movers: np.ndarray,
    over: np.ndarray,
    gamma: float,
    lam: float,
    advantages: np.ndarray,
    complete: np.ndarray,
) -> None:
    turns, games, seats, heads = rewards.shape
    for game in each(games):
        collected, next_value, next_advantage = carried[game, 0], carried[game, 1], carried[game, 2]
        for turn in range(turns - 1, -1, -1):
            for seat in range(seats):
                has_next[game, seat] |= over[turn, game]
                for head in range(heads):
                    if over[turn, game]:
                        collected[seat, head] = next_value[seat, head] = next_advantage[seat, head] = 0
                    collected[seat, head] += rewards[turn, game, seat, head]

            mover = movers[turn, game]
            complete[turn, game] = has_next[game, mover]
            has_next[game, mover] = True
            for head in range(heads):
                own, value = (mover, head), values[turn, game, head]
                if complete[turn, game]:
                    td_error = collected[own] + gamma * next_value[own] - value
                    advantages[turn, game, head] = td_error + gamma * lam * next_advantage[own]
                collected[own], next_value[own], next_advantage[own] = 0, value, advantages[turn, game, head]
