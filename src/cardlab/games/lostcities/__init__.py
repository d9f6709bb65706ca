"""Lost Cities, Reiner Knizia's card game for two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded
from cardlab.games.abilities import OpenView
from cardlab.games.base import Encoding, Game, Policy, States
from cardlab.games.lostcities import baselines, engine, loops, notation, positions
from cardlab.games.lostcities.cards import SCORE, SUIT_SIZE, WAGER_BITS
from cardlab.games.lostcities.face_up import FaceUp
from cardlab.games.lostcities.flat import Flat
from cardlab.games.lostcities.ranked import Ranked
from cardlab.games.lostcities.symmetric import Symmetric

_BY_COLOUR = {"symmetric": Symmetric, "ranked": Ranked}
_PILE_DEPTHS = {"flat901": SUIT_SIZE, "flat_top": 1}


@dataclass(frozen=True)
class Rules:
    suits: int = bounded(5, ge=5, le=6)
    rounds: int = bounded(1, ge=1, le=positions.MAX_ROUNDS)
    turn_limit: int = bounded(200, ge=1, le=10_000)
    observation: str = "symmetric"

    def __post_init__(self) -> None:
        user_code.check_observation("lostcities", "observation", self.observation, (*_BY_COLOUR, *_PILE_DEPTHS))
        if self.observation in _PILE_DEPTHS and self.suits != 5:
            raise CardlabError(f"game.observation={self.observation} has five colours, not game.suits={self.suits}")


class LostCities(Game):
    name = "lostcities"
    seats = 2
    dtype = engine.STATE
    Rules = Rules
    payoff = "result"
    play_mode = "greedy"

    def restart(self, states: States) -> None:
        engine.restart(states, self.rules.suits, self.rules.rounds, self.rules.turn_limit)

    def step(self, states: States, moves: np.ndarray) -> None:
        if len(moves) != len(states):
            raise CardlabError(f"{len(moves)} moves for {len(states)} games")
        illegal = engine.first_illegal(states, moves)
        if illegal >= 0:
            raise CardlabError(f"illegal move {moves[illegal]} in game {illegal}")
        engine.step(states, moves)

    def step_legal(self, states: States, moves: np.ndarray) -> None:
        engine.step(states, moves)

    def is_portable(self) -> bool:
        """A subclass, or an observation of the user's own, may use NumPy."""
        return type(self) is LostCities and self.rules.observation in (*_BY_COLOUR, *_PILE_DEPTHS)

    def encoding(self) -> Encoding:
        if self.rules.observation in _BY_COLOUR:
            return _BY_COLOUR[self.rules.observation](self.rules.suits)
        if self.rules.observation in _PILE_DEPTHS:
            return Flat(depths=_PILE_DEPTHS[self.rules.observation])
        return user_code.OBSERVATIONS[self.name][self.rules.observation](self.rules)

    def open_view(self) -> OpenView:
        return FaceUp(self.rules.suits)

    def baselines(self) -> Mapping[str, Policy]:
        return {"random": baselines.random, "heuristic": baselines.heuristic}

    def legal_moves(self, state: States) -> np.ndarray:
        return Flat(self.rules.suits).legal_moves(state)

    def redeal_unseen(self, states: States) -> None:
        engine.redeal_unseen(states)

    def may_loop(self, states: States, moves: np.ndarray) -> np.ndarray:
        found = np.zeros(len(states), bool)
        loops.may_loop(states, moves, found)
        return found

    def statistics(self, states: States) -> dict[str, np.ndarray]:
        """Of each game's last round, whose cards are still on the table."""
        laid = states["laid"]
        return {
            "round_score": SCORE[laid].sum(axis=-1),
            "wagers": (laid & WAGER_BITS).sum(axis=-1),
            "expeditions": (laid != 0).sum(axis=-1),
            "round_length": np.repeat(states["round_turns"][:, None], 2, axis=1),
        }

    @classmethod
    def read_position(cls, position: Mapping[str, Any]) -> tuple[Self, States]:
        states = positions.read_position(position, Rules.turn_limit)
        return cls(Rules(suits=int(states["suits"][0]), rounds=int(states["rounds"][0]))), states

    def write_position(self, state: Any) -> dict[str, Any]:
        return positions.write_position(state)

    def read_move(self, state: Any, move: Any) -> int:
        return notation.read_move(state, move)

    def write_move(self, move: int) -> Any:
        return notation.write_move(move)
