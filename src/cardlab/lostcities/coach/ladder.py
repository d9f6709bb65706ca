"""The levels below full strength: a network that gives in to a beginner's temptations.

People lay wagers on too little, play their high cards too soon, and draw from the deck without a look at the piles.
A level adds a bonus for each of these to the network's log-probabilities, and makes the move that then leads.
The exported page follows the same rule.
"""

import functools
from typing import NamedTuple, cast

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.loading import load_agent
from cardlab.agents.trained.network import NetworkAgent
from cardlab.games import abilities
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities.cards import DECK, EXPEDITION, WAGER


class Rung(NamedTuple):
    title: str
    rashness: float  # how much the temptations count; at 0 the network plays as it was trained
    points_lost: int  # a round: its gap to hard in `benchmarks.levels`, plus hard's own in `benchmarks.calibration`


LADDER = {
    "easy": Rung("Easy", 1.6, 72),
    "novice": Rung("Novice", 1.29, 62),
    "casual": Rung("Casual", 1.06, 50),
    "steady": Rung("Steady", 0.87, 35),
    "medium": Rung("Medium", 0.68, 21),
    "strong": Rung("Strong", 0.5, 11),
    "hard": Rung("Hard", 0.0, 2),
}
TITLES = {level: rung.title for level, rung in LADDER.items()} | {"full": "Full strength"}
FIRST = "easy"  # the level of a first game


@functools.cache
def champion() -> NetworkAgent:
    return cast(NetworkAgent, load_agent("champion"))


def temptations(moves: np.ndarray) -> np.ndarray:
    """1 for drawing from the deck; and for playing a card, 1 if it is a wager and else a tenth of its number."""
    value, place, source = moves >> 4 & 15, moves >> 3 & 1, moves & 7
    return (source == DECK) + (place == EXPEDITION) * np.where(value == WAGER, 1.0, value / 10)


class Rash(Agent):
    """Makes the legal move with the highest log-probability plus bonus, of those that cannot loop."""

    game_name = "lostcities"

    def __init__(self, network: NetworkAgent, rashness: float) -> None:
        self.network, self.rashness, self.name = network, rashness, f"{network.name} at rashness {rashness}"

    def check(self, game: Game) -> None:
        self.network.check(game)

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        owners, moves, probabilities = self.network.mixed_strategy(game, states)
        log_probs, firsts = np.log(probabilities), np.searchsorted(owners, np.arange(len(states)))
        # Networks differ in how sure they are, so the bonus is in units of the best move's lead over the mean move.
        unit = np.maximum.reduceat(log_probs, firsts) - np.bincount(owners, log_probs) / np.bincount(owners)
        scores = log_probs + self.rashness * unit[owners] * temptations(moves)
        return moves[np.lexsort((-scores, abilities.may_loop(game, take(states, owners), moves), owners))[firsts]]


def rung_agent(network: NetworkAgent, level: str) -> Agent:
    rashness = LADDER[level].rashness
    return Rash(network, rashness) if rashness else network
