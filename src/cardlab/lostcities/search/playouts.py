"""Playing candidate moves out on sampled deals, for search."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from cardlab.agents.base import Agent
from cardlab.agents.trained.network import MARGIN, MARGIN_UNIT, RESULT, NetworkAgent
from cardlab.games import abilities
from cardlab.games.base import Game, States, as_bytes, take

ROUND_SPREAD = 45.0  # the standard deviation of one round's margin between good players, in points
HORIZON = 12  # turns that a playout lasts if a referee can forecast the rest
DECAY = 0.93  # the weight of a turn's temporal-difference error, compared with the turn before: λ of a λ-return
ENDGAME = 6  # With this few cards in the deck, forecasts are no better than playing to the end.

_FORECASTS = [MARGIN, RESULT]
_UNITS = np.array([MARGIN_UNIT, 0.5])  # from those heads to points, and to a chance


class Playouts(NamedTuple):
    """Outcomes for the mover, each [moves, deals]."""

    margins: np.ndarray  # of this round
    chances: np.ndarray  # to win the game or match; a draw is half a win. An estimate may lie outside 0 to 1.
    turns: int  # the work done


def forecasts(agent: Agent, state: States) -> bool:
    """Whether playouts from this position end in a referee's forecast, and not with the round."""
    has_referee = isinstance(agent, NetworkAgent) and bool(agent.referee) and agent.forecasts
    return has_referee and state["deck_size"][0] > ENDGAME


def play_out(game: Game, agent: Agent, deals: States, moves: np.ndarray, horizon: int = HORIZON) -> Playouts:
    """Make each move in each deal of one position, and let `agent` play on in both seats."""
    states = take(deals, np.tile(np.arange(len(deals)), len(moves)))
    states["round_turns"] = 0  # A position does not say how long the round has been.
    me, first = int(deals["mover"][0]), np.repeat(moves, len(deals))
    if isinstance(agent, NetworkAgent) and forecasts(agent, deals):
        outcomes, turns = _to_the_horizon(game, agent, states, first, horizon)
    else:
        outcomes, turns = _to_the_end(game, agent, states, first)
    leads, chances = outcomes.T.reshape(2, len(moves), -1)
    return Playouts(leads - (deals["banked"][0, me] - deals["banked"][0, 1 - me]), chances, turns)


def _leads(states: States, seat: int) -> np.ndarray:
    return (states["score"][:, seat] - states["score"][:, 1 - seat]).astype(float)


def _outcomes(states: States, seat: int, this_round: int) -> np.ndarray:
    """[games, 2]: the seat's lead and winning chance, once this round is over."""
    leads, rounds_left = _leads(states, seat), states["rounds"] - this_round
    spread = ROUND_SPREAD * np.maximum(rounds_left, 1) ** 0.5
    return np.stack([leads, np.where(rounds_left, ndtr(leads / spread), (np.sign(leads) + 1) / 2)], axis=1)


def _to_the_end(game: Game, agent: Agent, states: States, first: np.ndarray) -> tuple[np.ndarray, int]:
    """The mover's `_outcomes`, and the turns played."""
    me, this_round = int(states["mover"][0]), int(states["round"][0])
    dice, turns = ~states["stream"], len(states)
    game.step(states, first)
    while len(rows := np.flatnonzero(~states["done"] & (states["round"] == this_round))):
        going = take(states, rows)
        game.step(going, agent.choose_at(game, states, dice, rows))
        as_bytes(states)[rows] = as_bytes(going)
        turns += len(rows)
    return _outcomes(states, me, this_round), turns


def _to_the_horizon(
    game: Game, agent: NetworkAgent, states: States, first: np.ndarray, horizon: int
) -> tuple[np.ndarray, int]:
    """The same from the referee, which sees the sampled hands and never the real ones.

    Each turn adds a temporal-difference error: the change in the referee's forecast, less the chance residual
    of the card drawn, which is a control variate. The sum says how good the moves were, with a fraction
    of the noise of a game played out.
    """
    me, this_round, dice = int(states["mover"][0]), int(states["round"][0]), ~states["stream"]
    view = abilities.open_view(game.seen_as(agent.trained_on))
    states["turn_limit"] = horizon + 1

    def evaluate(states: States) -> tuple[np.ndarray, np.ndarray]:
        """Forecasts [games, 2] and the cards' prices [games, cards, 2], both for the searching seat."""
        prices, values = agent.ask_referee(view, states)
        units = _UNITS if states["mover"][0] == me else -_UNITS
        so_far = np.stack([_leads(states, me), np.full(len(states), 0.5)], axis=1)
        return so_far + units * values[:, _FORECASTS], units * prices[..., _FORECASTS]

    total, rows, turns = np.zeros((len(states), 2)), np.arange(len(states)), 0
    expected = total.copy()
    for depth in range(horizon + 1):
        forecast, prices = evaluate(states)
        total[rows] += DECAY ** max(depth - 1, 0) * (forecast - expected)
        if depth == horizon:
            break
        before = take(states, np.arange(len(states)))
        game.step(states, agent.choose(game, states, dice[rows]) if depth else first)
        turns += len(rows)
        over = states["done"] | (states["round"] != this_round)
        total[rows[over]] += DECAY**depth * (_outcomes(states[over], me, this_round) - forecast[over])
        expected = (forecast + (view.chance_residuals(before, states).reshape(len(states), 1, -1) @ prices)[:, 0])[
            ~over
        ]
        rows, states = rows[~over], take(states, np.flatnonzero(~over))
        if not len(rows):
            break
    return total, turns
