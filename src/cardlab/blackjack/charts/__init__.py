"""Reading a blackjack strategy from a chart or a Q-table, as people save them.

formats, objects, arrays, sheets    a file or an object, as rows of text
chart, labels, legend               rows that are a chart
qtable, headers, columns, order     rows that are a table of states
choices                             what they all say, as a `Strategy` or as a casino's `Chart`
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cardlab.blackjack.charts import chart, formats, headers, labels, objects, qtable, sheets
from cardlab.blackjack.charts.choices import Chart, Choices
from cardlab.blackjack.charts.order import Order
from cardlab.blackjack.charts.sheets import Source, Strategy
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.rules import Rules

__all__ = ["Chart", "Strategy", "read_chart", "read_strategy"]

Columns = str | Sequence[str] | None


def read_strategy(path: Any, rules: Rules, sheet: str | None = None, columns: Columns = None) -> Strategy:
    """A strategy of hit and stay, from a path, several paths, or a table in memory."""
    choices, name = _gather(path, sheet, columns)
    with _about(name):
        return choices.strategy(rules)


def read_chart(sources: Any, sheet: str | None = None, columns: Columns = None) -> Chart:
    """A casino strategy, from a path, several paths, or a table in memory."""
    choices, name = _gather(sources, sheet, columns)
    with _about(name):
        return choices.chart()


def paths_in(strategy: Any) -> list[Path]:
    """The paths that a strategy consists of. A table in memory has none."""
    listed = strategy if isinstance(strategy, list | tuple) else [strategy]
    return [Path(item).expanduser() for item in listed] if all(isinstance(i, str | os.PathLike) for i in listed) else []


@contextlib.contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except CardlabError as error:
        raise CardlabError(
            str(error) if str(error).startswith(f"{name} is") or not name else f"{name}: {error}"
        ) from None


def _gather(strategy: Any, sheet: str | None, columns: Columns) -> tuple[Choices, str]:
    """What the strategy says, and its name for messages."""
    choices, order, given = Choices(), Order.parse(columns), paths_in(strategy)
    paths = [file for path in given for file in _files(path)]
    for source in () if paths else objects.sources(strategy, sheet, order):
        _read(source, choices, order)
    for path in paths:
        choices.source, content = str(path), storage.read_bytes(path, sheets.MAX_BYTES)
        if section := labels.kind_in(path.stem) if len(paths) > 1 else None:
            choices.note(
                f"By its name, {path.name} holds {section if section == labels.PAIRS else f'{section} hands'}."
            )
        with _about(str(path)):
            for source in formats.sources(path, content, sheet, order):
                _read(source._replace(section=source.section or section), choices, order)
    return choices, ", ".join(map(str, given))


def _files(path: Path) -> list[Path]:
    """A folder stands for the tables inside it."""
    if not os.path.isdir(path):  # noqa: PTH112 - `is_dir` raises for a name that is too long
        return [path]
    files = sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in formats.SUFFIXES)
    if not files:
        raise CardlabError(f"{path} is a folder with neither a finished run nor a table in it")
    return [file for file in files if file.stem.lower() != "readme"] or files


def _read(source: Source, choices: Choices, order: Order) -> None:
    """Try the forms that show what they are, before those where something must be assumed."""
    for note in source.notes:
        choices.note(note)
    for grid in source.grids:
        if table := headers.named(grid):
            return qtable.gather(table, choices, order, source.section)
        if chart.gather(grid, choices, order, source.section):
            return None
    for grid in source.grids:
        turned = sheets.transposed(grid)  # A table of states is long or narrow, and has the cards in a column too.
        if len(grid) < 60 and len(turned) > 6 and chart.gather(turned, choices, order, source.section):
            return None
    for grid in source.grids:
        chart.explain_header(grid)
    grids = [sheets.trimmed(grid) for grid in source.grids]
    divided = [grid for grid in grids if 2 * sum(len(row.cells) > 1 for row in grid) > len(grid)]
    for grid in (divided or grids)[:1]:
        if chart.gather(chart.headed(grid, order, choices.note), choices, order, source.section):
            return None
        if table := headers.loose(grid):
            return qtable.gather(table, choices, order, source.section)
    raise CardlabError(
        "it has no header that shows what it holds. A chart needs a row of the dealer's ten cards; "
        "a Q-table needs named columns, such as total, dealer, hit, stay."
    )
