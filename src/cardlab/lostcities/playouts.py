"""Playing candidate moves out on sampled deals, for search."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from cardlab.agents.base import Agent
from cardlab.agents.network import MARGIN, MARGIN_UNIT, RESULT, NetworkAgent
from cardlab.games.base import Game, States, as_bytes, take

ROUND_SPREAD = 45.0  # the standard deviation of one round's margin between good players, in points
HORIZON = 12  # turns that a playout lasts if a referee can forecast the rest
DECAY = 0.93  # the share of a turn's news that counts, compared with the turn before: λ of a λ-return
ENDGAME = 12  # With this few cards in the deck, forecasts are no better than playing to the end.

_FORECASTS = [MARGIN, RESULT]
_UNITS = np.array([MARGIN_UNIT, 0.5])  # from those heads to points, and to a chance


class Playouts(NamedTuple):
    """Outcomes for the mover, each [moves, deals]."""

    margins: np.ndarray  # of this round
    chances: np.ndarray  # to win the game or match; a draw is half a win. Less its luck, one may lie outside 0 to 1.
    turns: int  # the work done


def play_out(game: Game, agent: Agent, deals: States, moves: np.ndarray) -> Playouts:
    """Make each move in each deal of one position, and let `agent` play on in both seats."""
    states = take(deals, np.tile(np.arange(len(deals)), len(moves)))
    states["round_turns"] = 0  # A position does not say how long the round has been.
    me, first = int(deals["mover"][0]), np.repeat(moves, len(deals))
    if isinstance(agent, NetworkAgent) and agent.referee and agent.forecasts and deals["deck_size"][0] > ENDGAME:
        leads, chances, turns = _to_the_horizon(game, agent, states, first)
    else:
        leads, chances, turns = _to_the_end(game, agent, states, first)
    margins = leads - (deals["banked"][0, me] - deals["banked"][0, 1 - me])
    return Playouts(margins.reshape(len(moves), -1).astype(float), chances.reshape(len(moves), -1).astype(float), turns)


def _leads(states: States, seat: int) -> np.ndarray:
    return states["score"][:, seat] - states["score"][:, 1 - seat]


def _to_the_end(game: Game, agent: Agent, states: States, first: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The mover's lead and winning chance when the round is over, and the turns played."""
    me, this_round = int(states["mover"][0]), int(states["round"][0])
    dice, turns = ~states["stream"], len(states)
    game.step(states, first)
    while len(rows := np.flatnonzero(~states["done"] & (states["round"] == this_round))):
        going = take(states, rows)
        game.step(going, agent.choose_at(game, states, dice, rows))
        as_bytes(states)[rows] = as_bytes(going)
        turns += len(rows)
    leads, rounds_left = _leads(states, me), int(states["rounds"][0]) - this_round
    chances = ndtr(leads / (ROUND_SPREAD * rounds_left**0.5)) if rounds_left else (np.sign(leads) + 1) / 2
    return leads, chances, turns


def _to_the_horizon(
    game: Game, agent: NetworkAgent, states: States, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """The same from the referee, which sees the sampled hands and never the real ones.

    Each turn brings *news*: the change in the referee's forecast, less the luck of the card drawn.
    What is left says how good the moves were, with a fraction of the noise of a game played out.
    """
    me, view, dice = int(states["mover"][0]), game.open_view(), ~states["stream"]
    states["turn_limit"] = HORIZON + 1  # With more than HORIZON cards in the deck too, no round can end.

    def judge() -> tuple[np.ndarray, np.ndarray]:
        """Forecasts [games, 2] and the cards' prices [games, cards, 2], both for the searching seat."""
        prices, values = agent.ask_referee(view, states)
        units = _UNITS if states["mover"][0] == me else -_UNITS
        so_far = np.stack([_leads(states, me), np.full(len(states), 0.5)], axis=1)
        return so_far + units * values[:, _FORECASTS], units * prices[..., _FORECASTS]

    forecast, prices = judge()
    total = forecast.copy()
    for depth in range(HORIZON):
        before = as_bytes(states).copy().view(states.dtype)[:, 0]
        game.step(states, agent.choose(game, states, dice) if depth else first)
        expected = forecast + (view.surprises(before, states).reshape(len(states), 1, -1) @ prices)[:, 0]
        forecast, prices = judge()
        total += DECAY**depth * (forecast - expected)
    return total[:, 0], total[:, 1], HORIZON * len(states)
