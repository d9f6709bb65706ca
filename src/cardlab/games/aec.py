"""What the games' PettingZoo environments share: the bookkeeping of two players who take turns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv


class Moved(NamedTuple):
    """What a move led to. The lists have an entry for each seat."""

    mover: int
    rewards: list[float]
    scores: list[float]
    is_over: bool
    is_stalled: bool


class TurnTakingEnv(AECEnv, ABC):
    def __init__(self, name: str, seen: Callable[[], spaces.Box], actions: int, render_mode: str | None) -> None:
        super().__init__()
        self.metadata = {"name": f"cardlab_{name}_v0", "render_modes": ["ansi"], "is_parallelizable": False}
        self.render_mode, self._random = render_mode, np.random.default_rng()
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(observation=seen(), action_mask=spaces.Box(0, 1, (actions,), np.int8))
            for agent in self.possible_agents
        }

    @abstractmethod
    def deal(self, random: np.random.Generator) -> int:
        """Start a game, and return the seat that moves first."""

    @abstractmethod
    def view(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        """A seat's observation and action mask."""

    @abstractmethod
    def move(self, action: Any) -> Moved: ...

    @abstractmethod
    def describe(self) -> str:
        """What the mover knows, as text."""

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self.deal(self._random)]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        observation, mask = self.view(self.possible_agents.index(agent))
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        moved = self.move(action)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, moved.rewards, strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, moved.is_over)
        self.truncations = dict.fromkeys(self.agents, moved.is_stalled)
        self.infos = {name: {"score": score} for name, score in zip(self.agents, moved.scores, strict=True)}
        self.agent_selection = self.possible_agents[moved.mover]

    def render(self) -> str | None:
        return self.describe() if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""
