"""The casino's part of the report: the exact value, and the learned charts beside the optimal ones."""

from cardlab.casino import strategy
from cardlab.casino.advice import describe
from cardlab.games.casino import Casino
from cardlab.report import exact
from cardlab.report.background import Background
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run

_STANDARD = "basic strategy"


def background(game: Casino) -> Background:
    return Background(
        brief="The player bets 1 on each round, sees one of the dealer's cards, and tries to beat the dealer's total "
        "without passing 21. A total is soft if an ace in it counts 11, and otherwise hard.",
        rules=f"{describe(game.rules)} To hit is to take a card, and to stay is to stop. To double is to bet 1 more "
        "and take one last card. To split is to play a pair as two hands, with a bet on each. To surrender is to give "
        "up the round for half the bet. A natural is a 21 of two cards.",
        episode="round",
        players={"heuristic": "a fixed strategy, the usual printed chart for four to eight decks"},
    )


def build(run: Run) -> Section:
    game, metrics = run.agent.trained_on, run.metrics
    assert isinstance(game, Casino)
    cells = strategy.chart(strategy.policy_of(run.agent, game), game.rules)
    costly = strategy.costliest(cells)
    about = background(game)
    conclusion = exact.conclusion(metrics, about, _STANDARD, costly[0].name if costly else None)
    charts: dict[str, dict[str, list[strategy.Cell]]] = {}
    for cell in cells:
        charts.setdefault(cell.kind, {}).setdefault(cell.row.split()[-1], []).append(cell)
    costs = {
        kind: exact.costs([(cell.name, cell.advice, cell.cost) for cell in costly if cell.kind == kind], about.episode)
        for kind in charts
    }
    table = exact.values(metrics, about, _STANDARD)
    results = fill(__package__, "charts.html", table=table, charts=charts, costs=costs, surrender=game.rules.surrender)
    return Section(conclusion, results=results)
