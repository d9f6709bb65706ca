"""What every game provides. `abilities.py` has what a game may add, such as a notation for bots.

A batch of games is one NumPy structured array, called `states`, with a record for each game.
Engines change it in place; indexing and copying it clones games, their random streams included.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from cardlab.core import settings
from cardlab.core.errors import CardlabError

States = np.ndarray
Policy = Callable[[States, np.ndarray], np.ndarray]
"""Maps unfinished games, and a random stream for each, to one move for each.

One that mixes its moves may state their chances in a method `probabilities(states)`, as an array [games, moves].
"""

NO_ACTION = -1
PAYOFFS = ("result", "margin")
PlayMode = Literal["sample", "greedy"]
PLAY_MODES: tuple[PlayMode, ...] = ("sample", "greedy")


def state_dtype(seats: int, *fields: tuple[Any, ...]) -> np.dtype:
    """A game's record: the fields that all games share, then its own."""
    shared: list[Any] = [
        ("stream", np.uint64),  # deals the cards
        ("score", np.float32, (seats,)),  # points so far, over the whole game
        ("result", np.float32, (seats,)),  # once done: +1 for a win and -1 for a loss, or the amount won
        ("turns", np.int32),
        ("mover", np.int8),
        ("done", np.bool_),
        ("stalls", np.int8),  # rounds that were stopped at the turn limit
    ]
    return np.dtype([*shared, *fields], align=True)


def as_bytes(states: States) -> np.ndarray:
    """A view with a last axis of bytes. NumPy copies that far faster than it copies records."""
    return states[..., None].view(np.uint8)


def take(states: States, rows: np.ndarray) -> States:
    """A copy of the games at `rows`."""
    return as_bytes(states)[rows].view(states.dtype)[:, 0]


class Encoding(ABC):
    """How a network sees a game and names its moves.

    A move is chosen in `stages` steps. At each, the game lists the legal *actions*, which are
    indices of the network's outputs. Only those are ever scored, so no caller can forget a mask.
    """

    shape: tuple[int, ...]  # (inputs,), or (groups, inputs) if the groups are interchangeable
    outputs: int  # for each group, if there are groups
    max_actions: int
    stages: int = 1
    sparse: bool = False  # whether few inputs are non-zero and few outputs legal
    prior: np.ndarray | None = None  # the outputs' logits before training

    @abstractmethod
    def observe(self, states: States, out: np.ndarray) -> None:
        """Write what each mover knows into `out`, float32 [games, *shape]."""

    @abstractmethod
    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        """Write the legal actions into `out`, int16 [games, max_actions], padded with NO_ACTION.

        `chosen`, int16 [games, stages], holds the actions taken at earlier stages.
        """

    def moves(self, chosen: np.ndarray) -> np.ndarray:
        """The engine's moves, int32 [games], for the actions chosen at all stages."""
        return chosen[:, 0].astype(np.int32)

    def moves_in(self, states: States, chosen: np.ndarray) -> np.ndarray:
        """What callers use. Override it in place of `moves` if an action's meaning depends on the position."""
        return self.moves(chosen)

    def grouped(self) -> "Encoding":
        """The same inputs and moves, sorted into interchangeable groups, for a network that shares its weights."""
        if len(self.shape) == 1:
            raise CardlabError("agent.network=shared needs an observation with interchangeable groups, such as colours")
        return self


def all_actions(encoding: Encoding, states: States) -> tuple[np.ndarray, np.ndarray]:
    """The legal moves of these unfinished games, in order: each move's row in `states`, and its actions by stage."""
    rows, chosen = np.arange(len(states)), np.zeros((len(states), encoding.stages), np.int16)
    for stage in range(encoding.stages):
        actions = np.empty((len(chosen), encoding.max_actions), np.int16)
        encoding.actions(take(states, rows), chosen, stage, actions)
        branch, slot = np.nonzero(actions != NO_ACTION)
        rows, chosen = rows[branch], chosen[branch]
        chosen[:, stage] = actions[branch, slot]
    return rows, chosen


def all_moves(encoding: Encoding, states: States) -> tuple[np.ndarray, np.ndarray]:
    """The same, with the engine's moves in place of the actions."""
    rows, chosen = all_actions(encoding, states)
    return rows, encoding.moves_in(take(states, rows), chosen)


class Tabular(NamedTuple):
    """A one-player game as the tabular learners play it. The functions are `jit.inline`; row -1 is the end.

    A game may fork into like parts, such as a split pair's hands, that are played one after another.
    Row -1 then ends a part, and `resume` starts the next one, or gives row -1 too.
    """

    rows: int
    actions: int
    final: tuple[bool, ...]  # for each action, whether it always ends the game
    model: Any  # the functions' first argument
    begin: Callable[..., Any]  # (model, stream) -> stream, position, row
    advance: Callable[..., Any]  # (model, stream, position, action) -> stream, position, row, reward
    legal: np.ndarray | None = None  # bool [rows, actions]; None if every action always is
    parts: tuple[int, ...] | None = None  # for each action, how many parts go on after it; None if always one
    resume: Callable[..., Any] | None = None  # (model, stream, position) -> stream, position, row


class Game(ABC):
    """A game for one or two seats, under one choice of its rules.

    A game for two sets `payoff` to what its players play for: "result" for the `result` field, as
    when only winning counts, or "margin" for a seat's `score` less the other's, as with stakes.
    Every verdict, rating and gate uses it. If it is not set, they need both to agree.

    `play_mode` says how an agent that is trained on the game plays: "sample" draws each move from its policy, as
    bluffing needs, and "greedy" takes the likeliest. If it is not set, two seats sample and one seat is greedy.
    """

    name: ClassVar[str]
    seats: ClassVar[int]
    dtype: ClassVar[np.dtype]
    Rules: ClassVar[type]  # a frozen dataclass: the `game.*` configuration keys
    payoff: ClassVar[str | None] = None
    play_mode: ClassVar[str | None] = None
    rules_version: ClassVar[int] = 1
    observed_by: ClassVar[str] = "observation"  # the rule, if it has one, that says only what an agent sees
    offers: ClassVar[Mapping[str, str]] = {}  # a user's game's plugin methods; see `core/catalogue.py`
    optional_fields: ClassVar[tuple[str, ...]] = ()  # fields of a position that `write_position` does not always write
    rules: Any

    def __init__(self, rules: Any = None) -> None:
        if isinstance(self.payoff, str) and self.payoff not in PAYOFFS:
            raise CardlabError(f'{type(self).__name__}.payoff must be "result" or "margin", not "{self.payoff}"')
        if self.play_mode not in (None, *PLAY_MODES):
            raise CardlabError(f'{type(self).__name__}.play_mode must be "sample" or "greedy", not {self.play_mode!r}')
        self.rules = self.Rules() if rules is None else rules

    @classmethod
    def from_options(cls, options: Mapping[str, Any], prefix: str = "game.") -> Self:
        if missing := sorted(cls.__abstractmethods__):
            raise CardlabError(f"{cls.__name__} lacks the method {' and '.join(missing)}")
        rules = getattr(cls, "Rules", None)
        if not (isinstance(rules, type) and dataclasses.is_dataclass(rules) and issubclass(rules, Hashable)):
            raise CardlabError(f"{cls.__name__} lacks Rules, a class of its options with @dataclass(frozen=True)")
        return cls(settings.parse(cls.Rules, options, prefix))

    def options(self) -> dict[str, Any]:
        return dataclasses.asdict(self.rules)

    def table_rules(self) -> dict[str, Any]:
        """The options that decide how the game is played, whoever plays it."""
        return {key: value for key, value in self.options().items() if key != self.observed_by}

    def new(self, streams: np.ndarray) -> States:
        """One freshly dealt game for each stream."""
        states = np.zeros(len(streams), self.dtype)
        states["stream"] = streams
        states["done"] = True
        self.restart(states)
        return states

    @abstractmethod
    def restart(self, states: States) -> None:
        """Deal the finished games again, from their own streams. Leave the others."""

    @abstractmethod
    def step(self, states: States, moves: np.ndarray) -> None:
        """Make one move in each unfinished game. An illegal move raises an error."""

    @abstractmethod
    def encoding(self) -> Encoding:
        """The network's view, as the rules select it."""

    @abstractmethod
    def baselines(self) -> Mapping[str, Policy]:
        """Fixed policies by name, with `random` and `heuristic` among them."""

    def legal_moves(self, state: States) -> np.ndarray:
        """Every legal move, for a batch of one game. By default they are read off the encoding."""
        return all_moves(self.encoding(), state)[1]

    def seen_as(self, trained: Self) -> Self:
        """This game, observed in the way of an agent that was trained on `trained`."""
        if self.observed_by not in self.options():
            return self
        return type(self)(dataclasses.replace(self.rules, **{self.observed_by: trained.options()[self.observed_by]}))

    def statistics(self, states: States) -> dict[str, np.ndarray]:
        """Metrics worth watching about finished games, each [games, seats]."""
        return {}

    def write_move(self, move: int) -> Any:
        """A move as JSON can hold it."""
        return int(move)


def wants_sampling(game: Game) -> bool:
    return game.seats == 2 if game.play_mode is None else game.play_mode == "sample"
