"""Lost Cities for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardlab.lostcities.envs.table import Table


class LostCitiesAEC(AECEnv):
    """An illegal action raises an error. A game whose last round stalls is a draw: terminated, and truncated too."""

    metadata = {"name": "cardlab_lostcities_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, reward: Any = "end_diff", render_mode: str | None = None, **rules: Any) -> None:
        super().__init__()
        self._table, self.render_mode = Table(reward, **rules), render_mode
        self._random = np.random.default_rng()
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: self._table.action_space() for agent in self.possible_agents}
        actions = int(self._table.action_space().n)
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._table.observation_space(), action_mask=spaces.Box(0, 1, (actions,), np.int8)
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._table.deal(self._random)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        seat = self.possible_agents.index(agent)
        return {"observation": self._table.observe(seat), "action_mask": self._table.mask(seat)}

    def step(self, action: Any) -> None:
        agent, table = self.agent_selection, self._table
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        before = table.state.copy()
        table.game.step(table.state, table.move(action))
        state = table.state[0]
        stalled = bool(state["done"] and state["deck_size"])
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, table.rewards(before).tolist(), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, bool(state["done"]))
        self.truncations = dict.fromkeys(self.agents, stalled)
        self.infos = {name: {"score": float(score)} for name, score in zip(self.agents, state["score"], strict=True)}
        self.agent_selection = self.possible_agents[state["mover"]]

    def render(self) -> str | None:
        return self._table.describe(self._table.state["mover"][0]) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""
