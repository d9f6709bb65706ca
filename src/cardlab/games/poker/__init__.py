"""Kuhn and Leduc poker: small enough to solve, and lost by any player who does not mix its moves."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.base import Encoding, Game, Policy, States
from cardlab.games.equilibrium import Solved
from cardlab.games.poker import engine, notation, views
from cardlab.games.poker.betting import ILLEGAL, KUHN, LEDUC, MOVES, RANKS, Variant, betting
from cardlab.games.streams import integers


@dataclasses.dataclass(frozen=True)
class Rules:
    """Neither game has options."""


class Poker(Game):
    """`result` is the chips that a seat won or lost, and `score` is those that it won."""

    seats = 2
    dtype = engine.STATE
    Rules = Rules
    payoff = "result"
    play_mode = "sample"
    optional_fields = ("board",)
    variant: ClassVar[Variant]

    def restart(self, states: States) -> None:
        engine.restart(states, self.variant.copies)

    def step(self, states: States, moves: np.ndarray) -> None:
        if len(moves) != len(states) or not engine.step(states, moves, betting(self.variant)):
            raise CardlabError(
                "illegal move: 1 calls; 0 folds, only against a raise; 2 raises, up to the round's limit"
            )

    def encoding(self) -> Encoding:
        return views.encoding(self.variant)

    def baselines(self) -> Mapping[str, Policy]:
        return {
            "random": self._random,
            "heuristic": lambda states, streams: views.honest_moves(self.variant)[self.information_states(states)],
            "optimal": Solved(self),
        }

    def _random(self, states: States, streams: np.ndarray) -> np.ndarray:
        legal = betting(self.variant).following[states["history"]] != ILLEGAL
        picks = integers(streams, 6) % np.maximum(legal.sum(axis=1), 1)
        return (legal.cumsum(axis=1) > picks[:, None]).argmax(axis=1).astype(np.int32)

    def deals(self) -> Iterator[tuple[dict[str, Any], float]]:
        orders = list(itertools.permutations(list(range(len(RANKS))) * self.variant.copies, 3))
        return (({"cards": cards}, count / len(orders)) for cards, count in collections.Counter(orders).items())

    def information_states(self, states: States) -> np.ndarray:
        return views.information_states(self.variant, states)

    @classmethod
    def read_position(cls, position: Mapping[str, Any]) -> tuple[Self, States]:
        return cls(), notation.read_position(cls.variant, position)

    def write_position(self, state: Any) -> dict[str, Any]:
        return {"game": self.name, **notation.write_position(self.variant, state)}

    def read_move(self, state: Any, move: Any) -> int:
        return notation.read_move(self.variant, state["history"], move)

    def write_move(self, move: int) -> Any:
        return MOVES[move]


class Kuhn(Poker):
    name = "kuhn"
    variant = KUHN


class Leduc(Poker):
    name = "leduc"
    variant = LEDUC
