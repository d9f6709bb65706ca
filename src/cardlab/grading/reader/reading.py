"""From files or a table in memory to a strategy, unless there is reason to doubt the reading."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.rules import Rules
from cardlab.games.blackjack.solver import solve
from cardlab.grading.reader import chart, formats, headers, labels, objects, qtable, sheets
from cardlab.grading.reader.choices import Chart, Choices, Strategy
from cardlab.grading.reader.order import Order, Source

Columns = str | Sequence[str] | None

# Another reading is clearly better if its regret is under this share of the assumed reading's, by this margin.
# It must also be right in more cells than chance is, because one of the many readings of noise is always the best.
_SHARE, _MARGIN, _NOISE, _SKILL = 0.75, 0.002, 0.2, 0.65


def read_strategy(source: Any, rules: Rules, sheet: str | None = None, columns: Columns = None) -> Strategy:
    """A strategy of hit and stay, from a path, several paths, or a table in memory."""
    with Choices() as choices:
        order = _gather(source, sheet, columns, choices)
        strategy = choices.strategy(rules)
    _check_order(source, sheet, order, choices, rules)
    return strategy


def read_chart(source: Any, sheet: str | None = None, columns: Columns = None) -> Chart:
    """A casino strategy, from a path, several paths, or a table in memory."""
    with Choices() as choices:
        order = _gather(source, sheet, columns, choices)
        casino_chart = choices.chart()
    _check_order(source, sheet, order, choices, Rules())  # Hitting and staying are enough to tell the orders apart.
    return casino_chart


def _check_order(source: Any, sheet: str | None, order: Order, choices: Choices, rules: Rules) -> None:
    """Refuse an assumed order if the source, read in another usual order, is a clearly better strategy."""

    def regret(read: Choices) -> float:
        return solve(rules).optimal_value - solve(rules).value(read.strategy(rules).policy)

    if not order.assumed or (assumed := regret(choices)) < _MARGIN:
        return
    (_, as_assumed), *others = order.readings()
    bar = min(_SHARE * assumed - _MARGIN, _NOISE)
    better: dict[Any, Any] = {}
    for changes, whole in others:
        try:
            _gather(source, sheet, changes, other := Choices())
            if (lower := regret(other)) < bar and other.share_right(rules) > _SKILL:
                better.setdefault(round(lower, 9), (changes, whole))
        except CardlabError:  # The source makes no sense in this order.
            continue
    if better:  # The best reading needs only its changes. Any other is named in full, so that it is not doubted again.
        ranked = itertools.islice(enumerate(sorted(better)), 4)
        lines = [f"--columns {better[lower][place > 0]}  (regret {lower:.5f})" for place, lower in ranked]
        raise CardlabError(
            f"{choices.source or 'the table'} does not say its order, and is a far better strategy in another order "
            "than in the assumed one. Give the one that is right (in Python, columns=...):\n  "
            + "\n  ".join([*lines, f"--columns {as_assumed}  (regret {assumed:.5f}, as assumed)"])
        )


def _gather(source: Any, sheet: str | None, columns: Columns, choices: Choices) -> Order:
    """Add what the source says to `choices`. The order that is returned holds what was assumed."""
    order = Order.parse(columns, choices.note)
    listed = source if isinstance(source, list | tuple) else [source]
    given = [Path(item).expanduser() for item in listed if isinstance(item, str | os.PathLike)]
    paths = [file for path in given for file in _files(path)] if len(given) == len(listed) else []
    for table in () if paths else objects.sources(source, sheet, order):
        _read(table, choices)
    for path in paths:
        choices.source, content = str(path), storage.read_bytes(path, sheets.MAX_BYTES)
        if section := labels.kind_in(path.stem) if len(paths) > 1 else None:
            choices.note(f"By its name, {path.name} was read under the heading {section}.")
        for table in formats.sources(path, content, sheet, order):
            _read(table._replace(section=table.section or section), choices)
    choices.source = ", ".join(map(str, given)) if paths else ""
    return order


def _files(path: Path) -> list[Path]:
    """A folder stands for the tables inside it."""
    if not os.path.isdir(path):  # noqa: PTH112 - `is_dir` raises for a name that is too long
        return [path]
    files = sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in formats.SUFFIXES)
    if not files:
        raise CardlabError(f"{path} is a folder with neither a finished run nor a table in it")
    return [file for file in files if file.stem.lower() != "readme"] or files


def _read(source: Source, choices: Choices) -> None:
    """Rows of moves make a chart. Of either shape, a form with a header is tried before one that lacks it."""
    grids, order, section = source
    is_chart = any(chart.holds_moves(row.cells) for grid in grids for row in grid)
    for grid in grids:
        if not is_chart and (table := headers.named(grid)):
            return qtable.gather(table, choices, order, section)
        if chart.gather(grid, choices, order, section):
            return None
    for grid in (grid for grid in grids if grid and not chart.holds_moves(grid[0].cells)):
        turned = sheets.transposed(grid)  # A table of states is long or narrow, and has the cards in a column too.
        if len(grid) < 60 and len(turned) > 6 and chart.gather(turned, choices, order, section):
            return None
    for grid in grids:
        chart.explain_header(grid)
    grids = [sheets.trimmed(grid) for grid in grids]
    divided = [grid for grid in grids if 2 * sum(len(row.cells) > 1 for row in grid) > len(grid)]
    for grid in (divided or grids)[:1]:
        if chart.gather(chart.headed(grid, order), choices, order, section):
            return None
        if table := headers.loose(grid):
            return qtable.gather(table, choices, order, section)
    raise CardlabError(
        "it has no header that shows what it holds. A chart needs a row of the dealer's ten cards; "
        "a Q-table needs named columns, such as total, dealer, hit, stay."
    )
