"""The opponents that a player can choose from."""

from typing import NamedTuple

import numpy as np

from cardlab.agents.base import Agent, Baseline
from cardlab.games.base import Game, States
from cardlab.games.lostcities.cards import DECK, DISCARD, make_move, split_move
from cardlab.games.streams import integers
from cardlab.lostcities.search.agent import Search


class Level(NamedTuple):
    title: str
    agent: Agent


class Careless(Agent):
    """The heuristic, except that one turn in four it throws away a card at random."""

    name = "careless"

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        careful, random = (Baseline(name).choose(game, states, streams) for name in ("heuristic", "random"))
        thrown = [make_move(*split_move(move)[:2], DISCARD, DECK) for move in random]
        return np.where(integers(streams, 4) == 0, thrown, careful).astype(np.int32)


def levels(agent: Agent) -> dict[str, Level]:
    """From easy to `agent` itself. A saved game names only a level, never a file or a program."""
    found = {
        "easy": Level("Easy: careless at times", Careless()),
        "medium": Level("Medium: rules of thumb", Baseline("heuristic")),
    }
    if isinstance(agent, Search):
        found["hard"] = Level(f"Hard: {agent.policy.name}", agent.policy)
    return found | {"full": Level(f"Full strength: {agent.name}", agent)}
