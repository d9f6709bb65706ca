"""Two agents on paired deals: each deal is played twice, with the seats swapped."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.intervals import mean_interval, rate_interval
from cardlab.arena.play import play
from cardlab.games.base import Game


class Duel:
    """The results so far. They are from the first agent's side, and stay if play is cut short."""

    def __init__(self, game: Game, first: Agent, second: Agent) -> None:
        self.game, self.agents = game, (first, second)
        self._parts: list[dict[str, np.ndarray]] = []

    def play(self, deals: np.ndarray, on_progress: Callable[[int], object] = int) -> "Duel":
        size = min(agent.batch_size for agent in self.agents)
        for start in range(0, len(deals), size):
            batch = deals[start : start + size]
            straight = self._figures(play(self.game, self.agents, batch))
            swapped = self._figures(play(self.game, self.agents[::-1], batch))
            self._parts.append({name: np.stack([straight[name], swapped[name][:, ::-1]], 1) for name in straight})
            on_progress(len(batch))
        return self

    def _figures(self, states: np.ndarray) -> dict[str, np.ndarray]:
        stalls = np.repeat(states["stalls"][:, None], 2, axis=1)
        return {"result": states["result"], "score": states["score"], "stalls": stalls, **self.game.statistics(states)}

    def _column(self, name: str) -> np.ndarray:
        """[pair, game of the pair, agent]"""
        return np.concatenate([part[name] for part in self._parts]).astype(float)

    @property
    def pairs(self) -> int:
        return sum(len(part["result"]) for part in self._parts)

    def shares(self) -> np.ndarray:
        """For each pair, the share of it that the first agent won. A draw is half a win."""
        return (np.sign(self._column("result")[..., 0]).mean(axis=1) + 1) / 2 if self._parts else np.zeros(0)

    def summary(self) -> dict[str, Any]:
        result, score, stalls = self._column("result")[..., 0], self._column("score"), self._column("stalls")[..., 0]
        own = [name for name in self._parts[0] if name not in ("result", "stalls")]
        return {
            "pairs": self.pairs,
            "games": result.size,
            "win_rate": rate_interval(self.shares())._asdict(),
            "margin": mean_interval((score[..., 0] - score[..., 1]).mean(axis=1))._asdict(),
            "wins": int((result > 0).sum()),
            "losses": int((result < 0).sum()),
            "draws": int(((result == 0) & (stalls == 0)).sum()),
            "stalls": int(((result == 0) & (stalls > 0)).sum()),
            "stalled_rounds": int(stalls.sum()),
            **{name: float(self._column(name)[..., 0].mean()) for name in own},
            **{f"opponent_{name}": float(self._column(name)[..., 1].mean()) for name in own},
        }
