"""What every learner provides. Shared code knows learners only through this file and the registry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.trained.files import Trained
from cardlab.agents.trained.network import NetworkAgent
from cardlab.games import rewards
from cardlab.games.base import Game

Metrics = dict[str, float]
Reward = Callable[[rewards.Turn], np.ndarray]


class Learner(Protocol):
    """A training in progress. `progress` and `budget` are in the `unit` of its settings."""

    progress: int
    budget: int

    @property
    def healthy(self) -> bool:
        """While this is false, the last checkpoint is not overwritten."""

    def advance(self) -> Metrics:
        """Train for a short while, and return the metrics of that while."""

    def agent(self) -> Trained:
        """What it has learned so far."""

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

    budget_key: ClassVar[str]  # the key that says how long to train
    unit: ClassVar[str]  # what that key counts
    takes_reward: ClassVar[bool] = False  # False if it always learns from the game's own payoff
    takes_gpu: ClassVar[bool] = False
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
        """The values that replace these when training starts from an agent's weights."""
        return {}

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
