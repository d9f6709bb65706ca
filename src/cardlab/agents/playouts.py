"""Playing candidate moves out on sampled deals, for search."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from cardlab.agents.base import Agent
from cardlab.agents.network import MARGIN, MARGIN_UNIT, RESULT, NetworkAgent
from cardlab.games.base import Game, States, as_bytes, take

ROUND_SPREAD = 45.0  # the standard deviation of one round's margin between good players, in points
# Turns played out before a network's forecasts take over. It must be even: forecasts from the
# opponent's seat do not know the mover's hand, and so cannot tell the moves apart.
HORIZON = 10
ENDGAME = 12  # With this few cards in the deck, forecasts are worse than playing to the end.


class Playouts(NamedTuple):
    """Outcomes for the mover, each [moves, deals]."""

    margins: np.ndarray  # of this round
    chances: np.ndarray  # to win the game or match; a draw is half a win
    turns: int  # the work done


def play_out(game: Game, agent: Agent, deals: States, moves: np.ndarray) -> Playouts:
    """Make each move in each deal of one position, and let `agent` play on in both seats."""
    me, this_round = int(deals["mover"][0]), int(deals["round"][0])
    states = take(deals, np.tile(np.arange(len(deals)), len(moves)))
    states["round_turns"] = 0  # A position does not say how long the round has been.
    dice = ~states["stream"]
    game.step(states, np.repeat(moves, len(deals)))

    early = deals["deck_size"][0] > ENDGAME
    forecaster = agent if early and isinstance(agent, NetworkAgent) and agent.forecasts else None
    depth, turns = 1, len(states)
    while len(rows := np.flatnonzero(~states["done"] & (states["round"] == this_round))):
        if forecaster and depth >= HORIZON:
            break
        going = take(states, rows)
        game.step(going, agent.choose_at(game, states, dice, rows))
        as_bytes(states)[rows] = as_bytes(going)
        depth, turns = depth + 1, turns + len(rows)

    lead = states["score"][:, me] - states["score"][:, 1 - me]
    rounds_left = int(deals["rounds"][0]) - this_round
    chances = ndtr(lead / (ROUND_SPREAD * rounds_left**0.5)) if rounds_left else (np.sign(lead) + 1) / 2
    if forecaster and len(rows):
        _, values = forecaster.evaluate(game, take(states, rows))
        lead[rows] += values[:, MARGIN] * MARGIN_UNIT
        chances[rows] = (1 + values[:, RESULT].clip(-1, 1)) / 2
    margins = lead - (deals["banked"][0, me] - deals["banked"][0, 1 - me])
    return Playouts(
        margins.reshape(len(moves), -1).astype(float), chances.reshape(len(moves), -1).astype(float), turns + len(rows)
    )
