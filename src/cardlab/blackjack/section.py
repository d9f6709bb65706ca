"""Blackjack's part of the report: the exact value, and the learned chart beside the optimal one."""

import itertools

from cardlab.blackjack import strategy
from cardlab.games.blackjack import Blackjack
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run


def build(run: Run) -> Section:
    game, metrics = run.agent.trained_on, run.metrics
    assert isinstance(game, Blackjack)
    cells = strategy.chart(strategy.policy_of(run.agent, game), game.rules)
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
    )
    return Section(conclusion, results=results)
