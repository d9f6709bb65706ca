"""Reading a blackjack strategy from a chart or a Q-table, as people save them."""

from pathlib import Path

from cardlab.blackjack.charts import chart, qtable, sheets
from cardlab.blackjack.charts.sheets import Strategy
from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.rules import Rules


def read_strategy(path: Path, rules: Rules, sheet: str | None = None) -> Strategy:
    try:
        grids = sheets.readings(path, sheet)
        for grid in grids:
            if strategy := qtable.read(grid, rules) or chart.read(grid):
                return strategy
        for grid in grids:
            if strategy := chart.read(sheets.transposed(grid)):
                return strategy
        for grid in grids:
            chart.explain_header(grid)
    except CardlabError as error:
        raise CardlabError(f"{path}: {error}") from None
    raise CardlabError(
        f"{path} has no header that shows what it holds. A chart needs a row of the dealer's ten cards; "
        "a Q-table needs named columns, such as total, dealer, hit, stay."
    )
