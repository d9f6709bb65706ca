"""What a comparison measures of each run, what that means, and which measures rank the runs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardlab.agents.loading import load_agent
from cardlab.arena.duel import Duel
from cardlab.arena.evaluation import Evaluation
from cardlab.arena.pool import against_pool, pool_pairings
from cardlab.arena.stats import payoffs
from cardlab.arena.stats.formatting import percent, points
from cardlab.arena.stats.intervals import Estimate
from cardlab.core import catalogue
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn
from cardlab.runs import Run

_RATE, _COUNT = (0.0, 1.0), (0.0, math.inf)


class Measure(NamedTuple):
    title: str
    meaning: str  # follows the title and a colon, for a reader who has not seen the manual
    digits: int = 1  # the fewest decimals
    bounds: tuple[float, float] = (-math.inf, math.inf)  # which no interval of it can pass
    signed: bool = False
    sign: int = 1  # -1 if less is better

    @property
    def is_rate(self) -> bool:
        return self.bounds == _RATE

    def text(self, estimate: Estimate) -> str:
        return percent(estimate, self.signed) if self.is_rate else points(estimate, self.digits, self.signed)

    def gap_text(self, estimate: Estimate) -> str:
        return self._replace(signed=True).text(estimate)


_POOL = "The opponent pool is the compared agents themselves or, among many, a few of them that all the others meet."
_WIN_RATE = "the share of games won, with a draw as half a win."
_MARGIN = "the agent's points less its opponent's, in an average game."
_WINNINGS = "what the agent wins in an average game; a negative number is a loss."
_HEURISTIC = "The heuristic is a fixed strategy that comes with the game."
MEASURES = {
    "pool_win_rate": Measure("win rate against the opponent pool", f"{_WIN_RATE} {_POOL}", bounds=_RATE),
    "pool_winnings": Measure("winnings against the opponent pool", f"{_WINNINGS} {_POOL}", signed=True),
    "pool_margin": Measure("margin against the opponent pool", f"{_MARGIN} {_POOL}", signed=True),
    "champion": Measure(
        "margin against the champion",
        f"{_MARGIN} The champion is the strongest agent that comes with cardlab, so every report has this scale.",
        signed=True,
    ),
    "regret": Measure(
        "exact regret",
        "how much less the agent wins than perfect play, in bets a hand: 0.01 is one bet in a hundred hands. "
        "It is computed exactly, and 0 is perfect.",
        digits=5,
        bounds=_COUNT,
        sign=-1,
    ),
    "exploitability": Measure(
        "exploitability",
        "what the best possible opponent, who knows the agent's strategy, wins from it in an average game. "
        "It is computed exactly, and 0 is perfect.",
        digits=4,
        bounds=_COUNT,
        sign=-1,
    ),
    "greedy_exploitability": Measure(
        "exploitability when greedy",
        "the same, if the agent always made its likeliest move.",
        digits=2,
        bounds=_COUNT,
        sign=-1,
    ),
    "winnings": Measure("winnings a game", _WINNINGS, digits=3, signed=True),
    "win_rate": Measure("win rate against heuristic", f"{_WIN_RATE} {_HEURISTIC}", bounds=_RATE),
    "duel_winnings": Measure("winnings against heuristic", f"{_WINNINGS} {_HEURISTIC}", signed=True),
    "margin": Measure("margin against heuristic", f"{_MARGIN} {_HEURISTIC}", signed=True),
    "score": Measure("own score", "the agent's points in an average game against the heuristic."),
    "opponent_score": Measure("heuristic's score", "the heuristic's points in those games."),
    **{
        name: Measure(title, "the agent's average in its games against the heuristic.", bounds=_COUNT)
        for plugin in catalogue.plugins().values()
        for name, title in plugin.statistics.items()
    },
}


class Measurements(NamedTuple):
    values: dict[str, np.ndarray]  # a key of MEASURES -> a value for each run; those in `ranking` come first
    ranking: list[str]  # the game's payoff: one measure, or two that must agree if the game does not say which


def measure_runs(runs: Sequence[Run], head_to_head: bool) -> Measurements:
    """The runs' stored metrics and, if `head_to_head`, how their agents do against each other in a game for two.

    Where exploitability is known it ranks the runs, and the agents need not meet.
    """
    game = runs[0].agent.trained_on
    if game.seats == 1:
        if all("regret" in run.metrics for run in runs):
            return Measurements({"regret": np.array([float(run.metrics["regret"]) for run in runs])}, ["regret"])
        return Measurements({"winnings": np.array([run.metrics["winnings"]["mean"] for run in runs])}, ["winnings"])
    stored = _against_heuristic(game, runs)
    if all("exploitability" in run.metrics for run in runs):
        names = ("exploitability", "greedy_exploitability")
        exact = {name: np.array([float(run.metrics[name]) for run in runs]) for name in names}
        return Measurements(exact | {name: stored.values[name] for name in stored.ranking}, ["exploitability"])
    if not head_to_head:
        return stored
    with progress_bar("opponent pool", len(pool_pairings(len(runs))), "pairings") as bar:
        means = against_pool(game, [run.agent for run in runs], bar.update)
    pool = {f"pool_{name}": values for name, values in means.items()}
    champion = catalogue.plugin(game.name).adviser
    margins = {"champion": _margins(game, runs, champion)} if champion else {}
    return Measurements(pool | margins | stored.values, list(pool))


def _against_heuristic(game: Game, runs: Sequence[Run]) -> Measurements:
    duels = [run.metrics["vs_heuristic"] for run in runs]
    deciding = payoffs.deciding(game, duels)
    values = {
        "duel_winnings" if name == "winnings" else name: np.array([payoffs.mean_of(duel, name) for duel in duels])
        for name in (*deciding, "win_rate")
    }
    ranking = list(values)[: len(deciding)]
    for name in ("score", "opponent_score", *catalogue.plugin(game.name).statistics):
        if all(name in duel for duel in duels):
            values[name] = np.array([float(duel[name]) for duel in duels])
    return Measurements(values, ranking)


def deals_for(run: Run) -> int:
    """As many as the run's own evaluation used, up to the default."""
    return min(run.metrics["vs_heuristic"]["pairs"], Evaluation.deals)


def _margins(game: Game, runs: Sequence[Run], name: str) -> np.ndarray:
    """Each training seed has deals of its own, so an interval across seeds covers the deals' luck too."""
    opponent, margins = load_agent(name), []
    with progress_bar(name, len(runs), "runs") as bar:
        for run in runs:
            deals = spawn(run.config["seed"], Purpose.ARENA, deals_for(run))
            margins.append(Duel(game, run.agent, opponent).play(deals).values("margin").mean())
            bar.update()
    return np.array(margins)
