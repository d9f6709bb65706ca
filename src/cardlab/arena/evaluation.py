"""Baseline games, fixed deals, and grading an agent on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from cardlab.agents.base import Agent, Baseline
from cardlab.agents.policy import UnknownProbabilities
from cardlab.arena.duel import Duel
from cardlab.arena.exploitability import exploitability, exploitability_if_known, is_solvable
from cardlab.arena.play import play
from cardlab.arena.stats import payoffs
from cardlab.arena.stats.intervals import mean_interval
from cardlab.core import catalogue, storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.core.settings import bounded
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

DEALS = storage.Format("cardlab deals", 1)
BASELINES = storage.Format("cardlab baselines", 1)
_ASSIGNMENT_GAMES = 100
_MONITOR_DEALS = 200
_DEALS_AGAINST_ITSELF = 1000


@runtime_checkable
class Solves(Protocol):
    def exact(self, agent: Agent, game: Any) -> dict[str, float]:
        """The agent's `exact_value`, the `optimal_value`, and the `regret`, which is their difference."""


def exact_values(agent: Agent, game: Game) -> dict[str, float]:
    """Empty unless the game's plugin solves it, and the agent's probabilities are known."""
    try:
        return plugin.exact(agent, game) if isinstance(plugin := catalogue.plugin(game.name), Solves) else {}
    except UnknownProbabilities as reason:
        say(f"note: the exact value is left out: {reason}")
        return {}


@dataclass(frozen=True)
class Evaluation:
    deals: int = bounded(4000, ge=2, le=1_000_000)
    seed: int = bounded(0, ge=0, lt=2**63)


class Simulation(NamedTuple):
    """The deals that evaluation uses, and how the game's fixed policies do on them."""

    deals: np.ndarray
    baselines: dict[str, Any]

    def save(self, folder: Path) -> None:
        storage.write_archive(folder / "deals.npz", DEALS, {}, {"streams": self.deals})
        storage.write_json(folder / "baselines.json", BASELINES.stamp({"baselines": self.baselines}))

    @classmethod
    def load(cls, folder: Path) -> "Simulation":
        _, arrays = storage.read_archive(folder / "deals.npz", DEALS)
        path = folder / "baselines.json"
        baselines = BASELINES.check(storage.read_json(path), path)
        if "streams" not in arrays or "baselines" not in baselines:
            raise CardlabError(f"{folder} does not hold a whole simulation")
        return cls(arrays["streams"], baselines["baselines"])


def simulate(game: Game, settings: Evaluation, on_progress: Callable[[int], object] = int) -> Simulation:
    """Each fixed policy alone, or against `heuristic` in a game for two."""
    deals = spawn(settings.seed, Purpose.EVALUATION, max(settings.deals, _ASSIGNMENT_GAMES if game.seats == 1 else 0))
    agents, baselines = {name: Baseline(name) for name in game.baselines()}, {}
    for name, agent in agents.items():
        if game.seats == 1:
            baselines[name] = _alone(game, agent, deals)
        else:
            baselines[name] = Duel(game, agent, agents["heuristic"]).play(deals).summary()
        on_progress(1)
    return Simulation(deals, baselines)


def evaluate(
    game: Game,
    agent: Agent,
    simulation: Simulation,
    rival: Agent | None = None,
    on_progress: Callable[[int], object] = int,
) -> dict[str, Any]:
    """The content of metrics.json. `rival` is the fixed opponent that the agent trained against, if any."""
    if game.seats == 1:
        return _alone(game, agent, simulation.deals) | {"baselines": simulation.baselines}
    metrics = {
        f"vs_{name}": Duel(game, agent, opponent or agent).play(deals, on_progress).summary()
        for name, opponent, deals in _matches(game, simulation, rival)
    }
    return _exploitabilities(agent, game) | metrics | {"baselines": simulation.baselines}


def _exploitabilities(agent: Agent, game: Game) -> dict[str, float]:
    """As the agent plays, and if it always made its likeliest move."""
    if (own := exploitability_if_known(agent, game)) is None:
        return {}
    return {"exploitability": own, "greedy_exploitability": exploitability(agent.playing("greedy"), game)}


def _matches(game: Game, simulation: Simulation, rival: Agent | None) -> Iterator[tuple[str, Agent | None, np.ndarray]]:
    yield from ((name, Baseline(name), simulation.deals) for name in game.baselines())
    yield "itself", None, simulation.deals[:_DEALS_AGAINST_ITSELF]
    if rival:
        yield "opponent", rival, simulation.deals


def pairs(game: Game, simulation: Simulation, rival: Agent | None) -> int:
    """How many pairs of games `evaluate` plays."""
    return sum(len(deals) for *_, deals in _matches(game, simulation, rival)) if game.seats == 2 else 0


def monitor(game: Game, rival: Agent | None = None) -> Callable[[Agent], dict[str, float]]:
    """A quick grade for the learning curves, on deals that the final evaluation does not use."""
    deals = spawn(0, Purpose.MONITORING, _MONITOR_DEALS)
    opponents: dict[str, Agent] = {name: Baseline(name) for name in game.baselines()} | (
        {"opponent": rival} if rival else {}
    )

    is_exact = is_solvable(game)

    def grade(agent: Agent) -> dict[str, float]:
        if exact := exact_values(agent, game):
            return {"regret": exact["regret"]}
        if game.seats == 1:
            return {"greedy_winnings": _alone(game, agent, deals)["winnings"]["mean"]}
        metrics = {"exploitability": exploitability(agent, game)} if is_exact else {}
        for name, opponent in opponents.items():
            summary = Duel(game, agent, opponent).play(deals).summary()
            measures = ("win_rate", "margin", *["winnings"] * payoffs.has_winnings(summary))
            metrics |= {f"{measure}_vs_{name}": summary[measure]["mean"] for measure in measures}
        return metrics

    return grade


def _alone(game: Game, agent: Agent, deals: np.ndarray) -> dict[str, Any]:
    winnings = play(game, [agent], deals)["result"][:, 0]
    return {
        **exact_values(agent, game),
        "winnings_100": float(winnings[:_ASSIGNMENT_GAMES].sum()),
        "games": len(deals),
        "winnings": mean_interval(winnings)._asdict(),
    }
