"""The test suite's Kuhn poker under a name of its own, with a notation, and a network with a known mixed strategy."""

import numpy as np
import torch

from cardlab import CardlabError
from cardlab.learn import NetworkAgent
from tests.agents import kuhn

MOVES = ("pass", "bet")
BETS = np.linspace(0.1, 0.65, 12).reshape(4, 3)  # [history, card]
OPENING_KING = {"game": "bluff", "history": 0, "card": 2}


class Bluff(kuhn.ForChips):
    name = "bluff"

    @classmethod
    def read_position(cls, position):
        assert position.keys() <= {"id", "game", "history", "card"}
        states = np.zeros(1, cls.dtype)
        states["history"], states["cards"] = position["history"], position["card"]
        return cls(), states

    def write_position(self, state):
        return {"game": self.name, "history": int(state["history"]), "card": int(state["cards"][state["mover"]])}

    def read_move(self, state, move):
        if move not in MOVES:
            raise CardlabError(f"{move!r} is neither pass nor bet")
        return MOVES.index(move)

    def write_move(self, move):
        return MOVES[move]


def network(game, **options):
    layer = torch.nn.Linear(12, 2, bias=False)
    layer.weight.data = torch.tensor(np.log([1 - BETS.ravel(), BETS.ravel()]))
    return NetworkAgent.from_torch(game, torch.nn.Sequential(layer), **options)
