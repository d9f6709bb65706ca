"""The casino's part of the report: the exact value, and the learned charts beside the optimal ones."""

from cardlab.casino import strategy
from cardlab.casino.advice import describe
from cardlab.games.casino import Casino
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run


def build(run: Run) -> Section:
    game, metrics = run.agent.trained_on, run.metrics
    assert isinstance(game, Casino)
    cells = strategy.chart(strategy.policy_of(run.agent, game), game.rules)
    costly = strategy.costliest(cells)
    conclusion = (
        f"The learned strategy is worth exactly {metrics['exact_value']:+.6f} a round. Perfect play is worth "
        f"{metrics['optimal_value']:+.6f}, so the regret is {metrics['regret']:.6f}; basic strategy's is "
        f"{metrics['baselines']['heuristic']['regret']:.6f}."
    )
    if costly:
        conclusion += f" Its costliest cell is {costly[0].name}."
    charts: dict[str, dict[str, list[strategy.Cell]]] = {}
    for cell in cells:
        charts.setdefault(cell.kind, {}).setdefault(cell.row.split()[-1], []).append(cell)
    results = fill(
        __package__, "charts.html", metrics=metrics, rules=describe(game.rules), charts=charts, costly=costly
    )
    return Section(conclusion, results=results)
