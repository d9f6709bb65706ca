"""From files or a table in memory to a strategy, unless there is reason to doubt the reading."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.rules import Rules
from cardlab.games.blackjack.solver import solve
from cardlab.grading.reader import chart, formats, grids, objects, records, table, words
from cardlab.grading.reader.choices import Chart, Choices, Strategy
from cardlab.grading.reader.order import Order

Columns = str | Sequence[str] | None
Loaded = dict[Path | None, Any]  # what each file holds; a table in memory has no path

# Another reading is clearly better if its regret is under this share of the assumed reading's, by this margin.
_SHARE, _MARGIN = 0.75, 0.002
# One of the many readings of noise is always the best. So it must also have a lower regret than noise has,
# and be right in a greater share of a chart's cells.
_NOISE_REGRET, _NOISE_SHARE = 0.2, 0.65


def read_strategy(source: Any, rules: Rules, sheet: str | None = None, columns: Columns = None) -> Strategy:
    """A strategy of hit and stay, from a path, several paths, or a table in memory."""
    return _read(source, sheet, columns, rules, Choices()).strategy(rules)


def read_chart(source: Any, sheet: str | None = None, columns: Columns = None) -> Chart:
    """A casino strategy. Its hits and stays are enough to tell one order from another."""
    return _read(source, sheet, columns, Rules(), Choices(casino=True)).chart()


def _read(source: Any, sheet: str | None, columns: Columns, rules: Rules, choices: Choices) -> Choices:
    """The source's choices, which are known to make a whole strategy in an order that is not in doubt."""
    try:
        order = _gather(loaded := _load(source, sheet, choices), sheet, columns, choices)
        choices.chart() if choices.casino else choices.strategy(rules)
    except CardlabError as error:
        raise CardlabError(choices.explain(str(error))) from None
    if not order.assumed:
        return choices
    (_, as_assumed), *others = order.readings()
    assumed, better = _regret(dataclasses.replace(choices, notes={}), rules), dict[float, tuple[str, str]]()
    bar = min(_SHARE * assumed - _MARGIN, _NOISE_REGRET)
    for changes, whole in others if bar > 0 else ():
        with contextlib.suppress(CardlabError):  # The source makes no sense in this order.
            _gather(loaded, sheet, changes, other := Choices())
            if (regret := _regret(other, rules)) < bar and other.share_right(rules) > _NOISE_SHARE:
                better.setdefault(round(regret, 9), (changes, whole))
    if better:  # The best reading needs only its changes. Any other is named in full, so that it is not doubted again.
        lines = [f"{better[lower][place > 0]}  (regret {lower:.5f})" for place, lower in enumerate(sorted(better)[:4])]
        raise CardlabError(
            f"{choices.source or 'the table'} does not say its order, and is a far better strategy in another order "
            "than in the assumed one. Give the one that is right (in Python, columns=...):"
            + "".join(f"\n  --columns {line}" for line in (*lines, f"{as_assumed}  (regret {assumed:.5f}, as assumed)"))
        )
    choices.note(f"The table does not say its order, and was read as with --columns {as_assumed}.")
    return choices


def _regret(choices: Choices, rules: Rules) -> float:
    return solve(rules).optimal_value - solve(rules).value(choices.strategy(rules)[0])


def _load(source: Any, sheet: str | None, choices: Choices) -> Loaded:
    listed = source if isinstance(source, list | tuple) else [source]
    if not listed or not all(isinstance(item, str | os.PathLike) for item in listed):
        return {None: source}
    loaded: Loaded = {}
    for path in [file for item in listed for file in _files(Path(item).expanduser())]:
        choices.source = str(path)
        loaded[path] = formats.load(path, sheet)
    return loaded


def _files(path: Path) -> list[Path]:
    """A folder stands for the tables inside it."""
    if not os.path.isdir(path):  # noqa: PTH112 - `is_dir` raises for a name that is too long
        return [path]
    if not (files := sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in formats.SUFFIXES)):
        raise CardlabError(f"{path} is a folder with neither a finished run nor a table in it")
    return [file for file in files if file.stem.lower() != "readme"] or files


def _gather(loaded: Loaded, sheet: str | None, columns: Columns, choices: Choices) -> Order:
    """Add what the files say to `choices`. The order that is returned holds what was assumed."""
    order = Order.parse(columns, choices.note)
    for path, held in loaded.items():
        choices.source = str(path or "")
        if section := words.kind_in(path.stem) if path and len(loaded) > 1 else None:
            choices.note(f"By its name, {path} was read under the heading {section}.")
        if isinstance(held, formats.Sheets):
            found = _sheets(held, order.under(section))
        else:
            matlab = choices.source.lower().endswith(".mat")
            found = objects.sources(held, sheet, dataclasses.replace(order.under(section), matlab=matlab))
        for grid, own in found:
            _add(grid, own, choices)
    choices.source = ", ".join(str(path) for path in loaded if path)
    return order


def _sheets(sheets: formats.Sheets, order: Order) -> list[objects.Source]:
    """The sheets with moves, or else those with a table's header. The others hold workings, and perhaps a legend."""
    moves = [name for name, grid in sheets.items() if words.holds_moves([cell for row in grid for cell in row.cells])]
    charts = {name: dealers for name, grid in sheets.items() if (dealers := chart.dealers_in(grid))}
    tables = [name for name, grid in sheets.items() if table.header_in(grid) is not None]
    named = [name for name, grid in sheets.items() if grid and words.section(name)]
    read = [*moves, *charts, *named] if moves else tables or [*charts] or [max(sheets, key=lambda n: len(sheets[n]))]
    order = dataclasses.replace(order, dealers=order.dealers or next(iter(charts.values()), ()))  # One header will do.
    for name in (name for name in sheets if name not in read):
        order = order.with_legend(sheets[name][:50])
        order.note(f"The sheet {name!r} was left out: it is hidden, or holds no moves.")
    return [(grid, order.under(words.section(name))) for name, grid in sheets.items() if name in read]


def _add(grid: grids.Grid, order: Order, choices: Choices) -> None:
    """The cells decide the shape: rows of moves make a chart, and a header of hands and moves a table of states."""
    if 0 < len(grid) < 8 and len(grid[-1].cells) > 50:  # `DataFrame(Q)` has a column for each state.
        grid = grids.transposed(grid)
    if headed := chart.headed(grid, order, has_header=table.header_in(grid) is not None):
        choices.shape = "a chart"
        found, remarks = chart.records(headed, order)
        order = order.with_legend(remarks)
    else:
        found, order = table.records(grid, order, choices)
    if found:
        records.gather(found, order, choices)
