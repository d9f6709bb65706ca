"""What every learner provides. Shared code knows learners only through this file and the registry."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.trained.files import Trained
from cardlab.agents.trained.network import NetworkAgent
from cardlab.core.errors import CardlabError
from cardlab.games import rewards
from cardlab.games.base import Game

Metrics = dict[str, float]
Reward = Callable[[rewards.Turn], np.ndarray]


class Learner(Protocol):
    """A training in progress. `progress` and `budget` are in the `unit` of its settings.

    It may also have an attribute `healthy`. While that is false, the last checkpoint is not overwritten.
    """

    progress: int
    budget: int

    def advance(self) -> Metrics:
        """Train for a short while, and return the metrics of that while."""

    def agent(self) -> Trained:
        """A copy of what it has learned so far: a `NetworkAgent`, a `StrategyAgent` or a `TableAgent`."""

    def state_dict(self) -> dict[str, np.ndarray]:
        """Everything that training changes, so that a resumed run gives the same bytes."""

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None: ...


class Memory(NamedTuple):
    """The least memory that a training needs, and the settings that ask for it."""

    size: int = 0
    cause: str = ""


@dataclass(frozen=True)
class Settings:
    """A learner's `agent.*` keys, and all that can be said about them before training starts."""

    description: ClassVar[str] = ""  # for the report: the method's name, and what it does
    budget_key: ClassVar[str] = "steps"  # the key that says how long to train
    unit: ClassVar[str] = "turns"  # what that key counts
    takes_reward: ClassVar[bool] = False  # False if it always learns from the game's own payoff
    takes_gpu: ClassVar[bool] = False
    named_by_reward: ClassVar[bool] = False  # whether the name of a run for two seats leaves the learner out
    # Keys that the first run folders lack, with the values that those runs had. At these values a key is left
    # out of a run's identity, so that the same command still names the same folder.
    implied: ClassVar[Mapping[str, Any]] = {}

    def check(self, game: Game) -> None:
        """Raise an error unless these settings can learn `game`."""

    def variants(self, game: Game) -> list[Game]:
        """The game under each choice of rules that training plays."""
        return [game]

    def named_agents(self) -> dict[str, str]:
        """The names of the agents that training needs, under the keys `opponent` and `init`."""
        return {}

    def for_a_warm_start(self) -> dict[str, float]:
        """The values that replace these when training starts from `agent.init`. Empty if it cannot start from one."""
        return {}

    def for_a_smoke_test(self) -> dict[str, Any]:
        """The values that replace these under `experiment=smoke`. A file in conf/budget/ comes first."""
        return {self.budget_key: max(1, getattr(self, self.budget_key) // 100)}

    def memory(self, game: Game) -> Memory:
        return Memory()


def migrated(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored configuration in today's keys. Releases before 0.3 wrote `agent.cuda_scale`."""
    if not isinstance(agent := stored.get("agent"), Mapping):
        return dict(stored)
    return {**stored, "agent": {key: value for key, value in agent.items() if key != "cuda_scale"}}


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Task(Generic[S]):
    """All that a learner is built from."""

    game: Game
    settings: S
    reward: Reward = rewards.win
    seed: int = 0
    threads: int = 1
    device: str = "cpu"
    opponent: Agent | None = None  # plays the other seat; None is self-play
    init: NetworkAgent | None = None  # gives the first weights


class Entry(NamedTuple):
    settings: type[Settings]
    build: Callable[[Task[Any]], Learner]

    @property
    def is_built_in(self) -> bool:
        return self.build.__module__.startswith("cardlab.")


LEARNERS: dict[str, Entry] = {}
METHODS = ("advance", "agent", "state_dict", "load_state_dict")
B = TypeVar("B", bound=Callable[..., Any])


def register_learner(name: str, settings: type[Settings] | None = None) -> Callable[[B], B]:
    """Decorates a `Learner` class, which is built from a `Task`, so that `agent=NAME` trains it.

    Its attribute `Settings` is a frozen dataclass of its `agent.*` keys, and a subclass of `Settings`. A function
    from a task to a learner can be decorated too, and then `settings` gives that dataclass.
    """
    if not isinstance(name, str):
        raise CardlabError('register_learner needs the learner\'s name, as in @cardlab.register_learner("dqn")')

    def enter(build: B) -> B:
        kind = settings or getattr(build, "Settings", None)
        if not (isinstance(kind, type) and issubclass(kind, Settings)):
            raise CardlabError(f"the learner {name} lacks Settings, a dataclass that extends cardlab.learn.Settings")
        if "__dataclass_fields__" not in vars(kind) and inspect.get_annotations(kind):
            raise CardlabError(f"{kind.__name__} lacks the decorator @dataclass(frozen=True)")
        if kind.budget_key not in (field.name for field in fields(kind)):
            raise CardlabError(
                f"{kind.__name__} lacks the field {kind.budget_key}, the budget; set budget_key if it has another name"
            )
        if isinstance(build, type) and (missing := [method for method in METHODS if not hasattr(build, method)]):
            raise CardlabError(f"the learner {name} lacks the method {' and '.join(missing)}")
        if name in LEARNERS and build.__module__.startswith("cardlab.") != LEARNERS[name].is_built_in:
            raise CardlabError(f"agent={name} is built in; register your own learner under another name")
        LEARNERS[name] = Entry(kind, build)
        return build

    return enter
