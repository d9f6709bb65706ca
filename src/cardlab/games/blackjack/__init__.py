"""Blackjack with two actions, hit and stay."""

import functools
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from cardlab.core.errors import CardlabError, shown
from cardlab.games.abilities import Tabular
from cardlab.games.base import Encoding, Game, Policy, States
from cardlab.games.blackjack import engine, hands, notation, views
from cardlab.games.blackjack.rules import HIT, MOVES, STAY, Rules
from cardlab.games.blackjack.solver import solve
from cardlab.games.streams import integers

# Sutton and Barto's chart (example 5.3): the lowest total to stay on, against A, 2, ..., 10.
_STAY_FROM_HARD = np.array([17, 13, 13, 12, 12, 12, 17, 17, 17, 17])
_STAY_FROM_SOFT = np.array([19, 18, 18, 18, 18, 18, 18, 18, 19, 19])
TEXTBOOK = hands.TOTAL[:, None] < np.where(hands.SOFT[:, None], _STAY_FROM_SOFT, _STAY_FROM_HARD)


def _follow(policy: np.ndarray, states: States) -> np.ndarray:
    return policy[states["hand"], states["dealer"]].astype(np.int32)


class Blackjack(Game):
    name = "blackjack"
    seats = 1
    dtype = engine.STATE
    Rules = Rules
    observed_by = "state"

    @functools.cached_property
    def _model(self) -> engine.Model:
        return engine.model(self.rules)

    def restart(self, states: States) -> None:
        engine.restart(self._model, states)

    def step(self, states: States, moves: np.ndarray) -> None:
        if len(moves) != len(states) or ((moves != STAY) & (moves != HIT) & ~states["done"]).any():
            raise CardlabError("illegal move: each game needs 0 to stay or 1 to hit")
        engine.step(self._model, states, moves)

    def encoding(self) -> Encoding:
        return views.encoding(self.rules.state)

    def baselines(self) -> Mapping[str, Policy]:
        return {
            "random": lambda states, streams: integers(streams, 2),
            "heuristic": lambda states, streams: _follow(TEXTBOOK, states),
            "optimal": lambda states, streams: _follow(solve(self.rules).optimal_policy, states),
        }

    def legal_moves(self, state: States) -> np.ndarray:
        return np.array([STAY, HIT], np.int32)

    def statistics(self, states: States) -> dict[str, np.ndarray]:
        return {"winnings": states["result"], "busts": (states["hand"] == hands.BUST)[:, None]}

    def tabular(self) -> Tabular:
        rows = len(views.view(self.rules.state).keys)
        return Tabular(rows, len(MOVES), (True, False), self._model, engine.begin, engine.advance)

    def table_rows(self, states: States) -> np.ndarray:
        return views.view(self.rules.state).rows[states["hand"], states["dealer"]]

    def situations(self) -> States:
        """Every hand against every dealer's card, in the order of a flattened policy."""
        return views.situations()

    @classmethod
    def read_position(cls, position: Mapping[str, Any]) -> tuple[Self, States]:
        states = np.zeros(1, cls.dtype)
        states["hand"], states["dealer"] = notation.read_cards(position)
        return cls(), states

    def write_position(self, state: Any) -> dict[str, Any]:
        return {"game": self.name, **notation.write_cards(state)}

    def read_move(self, state: Any, move: Any) -> int:
        if move not in MOVES:
            raise CardlabError(f"a move must be hit or stay, not {shown(move)}")
        return MOVES.index(move)

    def write_move(self, move: int) -> Any:
        return MOVES[move]
