"""Blackjack's part of the report: the exact value, 100 games, the chart beside the optimal one, and the Q-values."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cardlab.agents.table import TableAgent
from cardlab.arena.play import play
from cardlab.blackjack import strategy
from cardlab.games.blackjack import Blackjack, hands
from cardlab.games.blackjack.rules import MOVES
from cardlab.games.blackjack.solver import solve
from cardlab.games.blackjack.views import PARTS
from cardlab.games.streams import Purpose, spawn
from cardlab.report import plots
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run, evaluation_of

_GAMES = 100


def build(run: Run) -> Section:
    game, metrics = run.agent.trained_on, run.metrics
    assert isinstance(game, Blackjack)
    policy = strategy.policy_of(run.agent, game)
    cells = strategy.chart(policy, game.rules)
    costly = sorted((cell for cell in cells if cell.cost > 0), key=lambda cell: -cell.cost)
    gap = metrics["baselines"]["heuristic"]["regret"] - metrics["regret"]
    versus = "the same as" if abs(gap) < 1e-12 else "better than" if gap > 0 else "worse than"
    conclusion = (
        f"The learned strategy is worth exactly {metrics['exact_value']:+.6f} a hand. Perfect play is worth "
        f"{metrics['optimal_value']:+.6f}, so the regret is {metrics['regret']:.6f}: {versus} the textbook chart."
    )
    if costly:
        conclusion += f" Its costliest cell is {costly[0].name}."
    rows = itertools.groupby(cells, key=lambda cell: f"{'soft' if cell.soft else 'hard'} {cell.total}")
    results = fill(
        __package__,
        "chart.html",
        metrics=metrics,
        rows={name: list(row) for name, row in rows},
        costly=[(cell, strategy.advice(cell)) for cell in costly],
        games=_plot(winnings(run), metrics["exact_value"]),
        values=q_values(run.agent, policy) if isinstance(run.agent, TableAgent) else None,
    )
    return Section(conclusion, results=results)


def winnings(run: Run) -> np.ndarray:
    """What each of the first 100 games of the run's evaluation paid."""
    deals = spawn(evaluation_of(run.folder).get("seed", 0), Purpose.EVALUATION, _GAMES)
    return play(run.agent.trained_on, [run.agent], deals)["result"][:, 0]


def _plot(paid: np.ndarray, value: float) -> str:
    figure = Figure(figsize=(4.4, 2.9), layout="constrained")  # so small that its text can be read on a phone
    axes, games = figure.subplots(), np.arange(len(paid) + 1)
    plots.style(axes, f"Won {paid.sum():+g}; expected {value * len(paid):+.2f}")
    spread, (played, expected) = 2 * paid.std() * np.sqrt(games), plots.COLOURS[:2]
    axes.fill_between(games, value * games - spread, value * games + spread, color=expected, alpha=0.12, linewidth=0)
    axes.plot(games, value * games, color=expected, label="exact expectation")
    axes.plot(games, np.append(0, paid.cumsum()), color=played, label="running winnings")
    axes.tick_params(labelsize=10)
    axes.set(xlabel="games", xlim=(0, len(paid)))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return plots.data_uri(plots.png(figure))


def q_values(agent: TableAgent, policy: np.ndarray) -> dict[str, Any]:
    """The learned values in a chart's cells: each is the mean over its hands, by how often they are met."""
    game = agent.trained_on
    assert isinstance(game, Blackjack)
    values = agent.values[game.table_rows(game.situations())].reshape(-1, hands.KINDS, len(MOVES))
    weights = solve(game.rules).reach(policy) + 1e-9 * solve(game.rules).reach(np.ones_like(policy))
    dealers = {hands.CARD_NAMES[dealer]: [dealer] for dealer in strategy.DEALER_ORDER}
    if "dealer" not in PARTS.get(game.rules.state, ("dealer",)):
        dealers = {"any card": list(strategy.DEALER_ORDER)}
    rows = {f"hard {total}": ~hands.SOFT & (total == hands.TOTAL) for total in range(4, 22)}
    rows |= {f"soft {total}": hands.SOFT & (total == hands.TOTAL) for total in range(12, 22)}
    if game.rules.state == "total":
        rows = {str(total): total == hands.TOTAL for total in range(4, 22)}

    def mean(row: np.ndarray, cards: list[int]) -> list[float]:
        return np.average(values[row][:, cards], axis=(0, 1), weights=weights[row][:, cards]).tolist()

    means = {name: [mean(row, cards) for cards in dealers.values()] for name, row in rows.items()}
    return {"dealers": list(dealers), "rows": means}
