"""A game of your own, defined outside the package: take one to three sticks, and the last stick wins.

From this folder: cardlab train --config-dir conf game=nim
"""

from dataclasses import dataclass

import numpy as np

from cardlab import CardlabError
from cardlab.games import NO_ACTION, Encoding, Game, integers, register, state_dtype

TAKES = np.array([1, 2, 3])  # Move i takes TAKES[i] sticks.


@dataclass(frozen=True)
class Rules:
    sticks: int = 20  # A game starts with up to this many.


class Sticks(Encoding):
    outputs = max_actions = len(TAKES)

    def __init__(self, most: int) -> None:
        self.shape = (most + 1,)

    def observe(self, states: np.ndarray, out: np.ndarray) -> None:
        out[:] = np.eye(self.shape[0])[states["sticks"]]

    def actions(self, states: np.ndarray, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        out[:] = np.where(states["sticks"][:, None] >= TAKES, np.arange(len(TAKES)), NO_ACTION)


@register
class Nim(Game):
    """Two players take turns to take one to three sticks from a heap, and whoever takes the last one wins."""

    name = "nim"
    seats = 2
    dtype = state_dtype(2, ("sticks", np.int32))
    Rules = Rules
    payoff = "result"  # Only winning counts. A game for stakes says "margin".

    def restart(self, states: np.ndarray) -> None:
        fresh = np.zeros(states["done"].sum(), self.dtype)
        fresh["stream"] = states["stream"][states["done"]]
        fresh["sticks"] = 1 + integers(fresh["stream"], self.rules.sticks)
        states[states["done"].copy()] = fresh

    def step(self, states: np.ndarray, moves: np.ndarray) -> None:
        going = ~states["done"]
        if (going & ((moves < 0) | (moves >= np.minimum(len(TAKES), states["sticks"])))).any():
            raise CardlabError("illegal move")
        states["sticks"][going] -= TAKES[moves[going]]
        won = going & (states["sticks"] == 0)
        payoffs = np.where(states["mover"][won, None] == np.arange(2), 1, -1)
        states["score"][won] = states["result"][won] = payoffs
        states["done"] |= won
        states["mover"] ^= going
        states["turns"] += going

    def encoding(self) -> Encoding:
        return Sticks(self.rules.sticks)

    def baselines(self) -> dict:
        return {
            "random": lambda states, streams: integers(streams, 6) % np.minimum(states["sticks"], len(TAKES)),
            "heuristic": lambda states, streams: np.maximum(states["sticks"] % 4 - 1, 0),  # perfect play
        }

    # A notation is optional. With one, `cardlab bot`, `advise` and the MLflow model answer positions.

    @classmethod
    def read_position(cls, position: dict) -> tuple["Nim", np.ndarray]:
        sticks = position.get("sticks")
        if type(sticks) is not int or not 1 <= sticks <= Rules.sticks:
            raise CardlabError(f"sticks must be a whole number from 1 to {Rules.sticks}")
        states = np.zeros(1, cls.dtype)
        states["sticks"] = sticks
        return cls(), states

    def write_position(self, state) -> dict:
        return {"game": self.name, "sticks": int(state["sticks"])}

    def read_move(self, state, move) -> int:
        if type(move) is not int or not 1 <= move <= min(TAKES[-1], state["sticks"]):
            raise CardlabError("a move takes one to three of the sticks that are left")
        return move - 1

    def write_move(self, move: int) -> int:
        return int(TAKES[move])
