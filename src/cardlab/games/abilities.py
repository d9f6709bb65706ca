"""What a game may add to `Game`. It has an ability as soon as it has the methods, and need inherit nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.base import Game, States, Tabular

A = TypeVar("A")


def require(game: Game | type[Game], ability: type[A], purpose: str) -> A:
    """The game, seen as having this ability. Otherwise an error names what `purpose` lacks."""
    if isinstance(game, ability):
        return game
    missing = [name for name in vars(ability) if not name.startswith("_") and not hasattr(game, name)]
    raise CardlabError(f"{purpose}, and {game.name} has none: its class lacks {' and '.join(missing)}")


@runtime_checkable
class Notation(Protocol):
    """Positions as JSON, which the bot protocol, advice and MLflow models need."""

    @classmethod
    def read_position(cls, position: Mapping[str, Any]) -> tuple[Game, States]:
        """A position as a game and a batch of one."""

    def write_position(self, state: Any) -> dict[str, Any]:
        """What the mover knows of one game."""


@runtime_checkable
class ReadsMoves(Protocol):
    """An outside bot can play the game only if its answers can be read."""

    def read_move(self, state: Any, move: Any) -> int:
        """A move as `Game.write_move` writes it, checked to be legal."""


def notation(game: Game | type[Game]) -> Notation:
    return require(game, Notation, "bots and models need a notation for positions")


def move_reader(game: Game) -> ReadsMoves:
    return require(game, ReadsMoves, "reading a move needs a notation for moves")


@runtime_checkable
class Redeals(Protocol):
    """Search needs this, to play on from a position without seeing its hidden cards."""

    def redeal_unseen(self, states: States) -> None:
        """Deal again, from each game's stream, the cards that its mover cannot see."""


@runtime_checkable
class MayLoop(Protocol):
    """For a game in which two deterministic players could repeat their moves for ever."""

    def may_loop(self, states: States, moves: np.ndarray) -> np.ndarray:
        """Which of these legal moves a deterministic player must avoid: bool [games]."""


def may_loop(game: Game, states: States, moves: np.ndarray) -> np.ndarray:
    return game.may_loop(states, moves) if isinstance(game, MayLoop) else np.zeros(len(states), bool)


@runtime_checkable
class Enumerable(Protocol):
    """Exact exploitability and CFR+ need this, in a small zero-sum game for two."""

    def deals(self) -> Iterable[tuple[Mapping[str, Any], float]]:
        """Every way that `restart` can deal: the state's fields that chance sets, and the probability."""

    def information_states(self, states: States) -> np.ndarray:
        """An integer for each unfinished game, which stands for its mover and all that the mover has seen and done."""


@runtime_checkable
class DrawsInPlay(Protocol):
    """An enumerable game needs this too if its `step` draws from the stream."""

    def step_outcomes(self, states: States, moves: np.ndarray) -> tuple[np.ndarray, States, np.ndarray]:
        """Every way that `step` can turn out: the index of the game, its state afterwards, and the probability."""


def enumerable(game: Game) -> Enumerable:
    return require(game, Enumerable, "exact solving needs a list of deals and information states")


class OpenView(ABC):
    """A game with every hand face up, for a critic that judges moves. Nothing chooses a move from it."""

    shape: tuple[int, int]  # (groups, inputs)
    cards: int  # the kinds of card in each group

    @abstractmethod
    def observe(self, states: States) -> np.ndarray:
        """Each game from its mover's side, without the deck's order: float32 [games, *shape]."""

    @abstractmethod
    def chance_residuals(self, before: States, after: States) -> np.ndarray:
        """The cards that chance gave each mover in a turn, less their probabilities: float32 [games, groups, cards].

        Whatever the move, the mean of this over the deck's orders must be 0.
        """


@runtime_checkable
class HasOpenView(Protocol):
    """`agent.referee` needs this."""

    def open_view(self) -> OpenView: ...


def open_view(game: Game) -> OpenView:
    return require(game, HasOpenView, "agent.referee needs a view with the hands face up").open_view()


@runtime_checkable
class HasTable(Protocol):
    """The tabular learners need this."""

    def tabular(self) -> Tabular: ...

    def table_rows(self, states: States) -> np.ndarray:
        """Each game's row in the table."""


@runtime_checkable
class MasksTable(Protocol):
    """For a game with a table in which not every action is always legal."""

    def table_legal(self, states: States) -> np.ndarray:
        """Which of the table's actions each game allows: bool, broadcast to [games, actions]."""


def table_of(game: Game) -> HasTable:
    return require(game, HasTable, "a tabular agent needs a table of states")


def table_legal(game: Game, states: States) -> np.ndarray:
    return game.table_legal(states) if isinstance(game, MasksTable) else np.ones((1, 1), bool)
