"""The tabular learners' settings. `conf/agent/` holds and explains the defaults."""

from dataclasses import dataclass
from typing import ClassVar

from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded
from cardlab.games import abilities
from cardlab.games.base import Game
from cardlab.learn.base import Settings

_TABLE = "fills a table with the value of each move in each state, or situation that the agent can tell apart"


@dataclass(frozen=True)
class QLearningConfig(Settings):
    description = f"Q-learning, which {_TABLE}"
    budget_key = "games"
    unit = "hands"
    implied: ClassVar = {"epsilon_start": 1.0}

    games: int = bounded(400_000_000, ge=1, le=10**13)
    alpha: float | None = bounded(None, gt=0, le=1)
    alpha_decay: float = bounded(0.5, gt=0, le=1)
    beta: float | None = bounded(None, gt=0, le=1)
    epsilon_end: float = bounded(0.1, gt=0, le=1)
    gamma: float = bounded(1.0, ge=0, le=1)
    epsilon_start: float = bounded(1.0, gt=0, le=1)

    def __post_init__(self) -> None:
        if self.beta is None and self.epsilon_end > self.epsilon_start:
            raise CardlabError(
                f"agent.epsilon_end={self.epsilon_end} must not be above agent.epsilon_start={self.epsilon_start}"
            )

    def check(self, game: Game) -> None:
        try:
            abilities.table_of(game)
        except CardlabError as error:
            raise CardlabError(f"{error}; agent=ppo needs no table") from None


@dataclass(frozen=True)
class OnPolicyConfig(QLearningConfig):
    """SARSA and Monte Carlo value their own random moves too, so they must make few."""

    epsilon_end: float = bounded(0.02, gt=0, le=1)
    epsilon_start: float = bounded(0.06, gt=0, le=1)


class SarsaConfig(OnPolicyConfig):
    description = f"SARSA, which {_TABLE}"


class MonteCarloConfig(OnPolicyConfig):
    description = f"Monte Carlo control, which {_TABLE}"
