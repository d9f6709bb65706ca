"""Two agents on paired deals: each deal is played twice, with the seats swapped."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.play import play
from cardlab.arena.stats.intervals import Estimate, mean_interval, rate_interval, ratio_interval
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
            straight = self._metrics(play(self.game, self.agents, batch))
            swapped = self._metrics(play(self.game, self.agents[::-1], batch))
            self._parts.append({name: np.stack([straight[name], swapped[name][:, ::-1]], 1) for name in straight})
            on_progress(len(batch))
        return self

    def _metrics(self, states: np.ndarray) -> dict[str, np.ndarray]:
        stalls = np.repeat(states["stalls"][:, None], 2, axis=1)
        return {"result": states["result"], "score": states["score"], "stalls": stalls, **self.game.statistics(states)}

    def _column(self, name: str) -> np.ndarray:
        """[pair, game of the pair, agent]"""
        return np.concatenate([part[name] for part in self._parts]).astype(float)

    @property
    def pairs(self) -> int:
        return sum(len(part["result"]) for part in self._parts)

    def _by_game(self, measure: str) -> np.ndarray:
        """One of the measures that `payoffs.py` defines, [pair, game of the pair]."""
        own, other = np.moveaxis(self._column("score" if measure == "margin" else "result"), -1, 0)
        if measure == "win_rate":
            return (np.sign(own) + 1) / 2
        return own - other if measure == "margin" else (own - other) / 2

    def values(self, measure: str) -> np.ndarray:
        """A measure's mean over the two games of each pair."""
        return self._by_game(measure).mean(axis=1)

    def share(self, measure: str) -> Estimate:
        """The first agent's share of the games, or of the points that changed hands. Equal agents get a half."""
        if measure == "win_rate":
            return rate_interval(self.values(measure))
        amounts = self._by_game(measure)
        won, at_stake = np.maximum(amounts, 0).sum(axis=1), np.abs(amounts).sum(axis=1)
        return ratio_interval(won, at_stake, is_share=True) if at_stake.any() else Estimate(0.5, None, None)

    def summary(self) -> dict[str, Any]:
        result, stalls = self._column("result")[..., 0], self._column("stalls")[..., 0]
        own = [name for name in self._parts[0] if name not in ("result", "stalls")]
        has_stakes = not np.isin(result, (-1, 0, 1)).all()
        return {
            "pairs": self.pairs,
            "games": result.size,
            "win_rate": self.share("win_rate")._asdict(),
            "margin": self._margin()._asdict(),
            "wins": int((result > 0).sum()),
            "losses": int((result < 0).sum()),
            "draws": int(((result == 0) & (stalls == 0)).sum()),
            "stalls": int(((result == 0) & (stalls > 0)).sum()),
            "stalled_rounds": int(stalls.sum()),
            **{name: float(self._column(name)[..., 0].mean()) for name in own},
            **{f"opponent_{name}": float(self._column(name)[..., 1].mean()) for name in own},
            **({"winnings": mean_interval(self.values("winnings"))._asdict()} if has_stakes else {}),
        }

    def _margin(self) -> Estimate:
        """An agent that meets itself plays the same game from both seats, so its margin of 0 is exact."""
        margins = self.values("margin")
        is_mirror = self.agents[0] is self.agents[1] and not margins.any()
        return Estimate(0.0, 0.0, 0.0) if is_mirror else mean_interval(margins)
