"""A table in memory, or one that JSON or an archive held: dicts, lists, arrays and data frames, as rows of text."""

import dataclasses
import enum
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.blackjack.hands import KINDS
from cardlab.grading.reader import arrays, chart, headers, labels
from cardlab.grading.reader.labels import PAIRS
from cardlab.grading.reader.order import Order, Source
from cardlab.grading.reader.sheets import MAX_ROWS, Grid, card, grid_of

_MAX_DEPTH = 6
_LIKELY = (r"q( ?(table|values?|vals?))?", r"(\w+ )?(policy|pi|strategy|chart)")  # names of the table, best first


def sources(table: Any, sheet: str | None, order: Order, matlab: bool = False, depth: int = _MAX_DEPTH) -> list[Source]:
    """The tables that hold the strategy. Among named ones, `sheet` picks."""
    if not depth or not isinstance(table, Mapping) or not _has_names(table):
        return [Source([_grid(table, order, matlab)], order)]
    tables = {name: value for name, value in table.items() if _is_table(value)}
    dealers = _axis(tables, "dealer|up|col", lambda cells: len(cells) < 14 and {*map(card, cells)} == {*range(KINDS)})
    if _is_frame(table) and (not dealers or table.keys() >= {"columns", "data"}):
        return [Source([_grid(table, order, matlab)], order)]
    order = dataclasses.replace(order, dealers=order.dealers or tuple(dealers))
    if hands := _axis(
        tables, "player|hand|total|sum|row|label", lambda cells: all(labels.label(c, PAIRS) for c in cells)
    ):
        tables = {name: _labelled(value, hands, order) for name, value in tables.items()}
    kinds = {name: kind for name in tables if (kind := labels.kind_in(str(name)))}
    if sheet is not None or len(kinds) < 2:
        return sources(tables[_pick(tables, sheet, order)], None, order, matlab, depth - 1)
    for name in tables.keys() - kinds.keys():
        if chart.holds_moves(re.findall(r"\w+", str(tables[name]))):
            raise CardlabError(f"{shown(name)} holds moves, but is none of hard, soft, pairs and surrender")
    parts = ((sources(tables[name], None, order, matlab, depth - 1), kind) for name, kind in kinds.items())
    return [source._replace(section=source.section or kind) for found, kind in parts for source in found]


def _axis(tables: dict[Any, Any], pattern: str, fits: Callable[[list[str]], bool]) -> list[str]:
    """Take from the tables a list that labels the rows or the columns of the others."""
    for name, value in tables.items():
        is_list = re.search(pattern, str(name).lower()) and isinstance(cells := _plain(value), list)
        if is_list and len(tables) > 1 and fits(texts := [str(cell) for cell in cells]):
            del tables[name]
            return texts
    return []


def _labelled(value: Any, hands: list[str], order: Order) -> Any:
    """A matrix with its row for each hand. It may have been saved with a row for each of the dealer's cards."""
    matrix = np.array(value, object)
    if matrix.ndim != 2 or sorted(matrix.shape) != sorted((len(hands), len(order.dealers) or KINDS)):
        return value
    if len(hands) == KINDS and not order.parts:
        order.assume_parts(("total", "dealer"), matrix.shape)
    turned = len(matrix) != len(hands) or (len(hands) == KINDS and order.parts[:1] == ("dealer",))
    return dict(zip(hands, (matrix.T if turned else matrix).tolist(), strict=True))


def _grid(table: Any, order: Order, matlab: bool) -> Grid:
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name].ravel().tolist() for name in table.dtype.names}
    if hasattr(table, "to_frame"):  # a series
        table = table.to_dict()
    if isinstance(table, Mapping) and _is_frame(table):
        table = _frame(table)
    if hasattr(table, "reset_index"):
        return _frame_rows(table)
    if isinstance(table, Mapping):
        return _nested_rows(table)
    if isinstance(table := _plain(table), list) and table:
        return _listed_rows(table, order, matlab)
    raise CardlabError(f"a strategy is a path, an agent, a dict, an array or a data frame, not {shown(table)}")


def _plain(value: Any) -> Any:
    """Arrays, tensors and tuples as lists, and NumPy's numbers as Python's."""
    if hasattr(value, "tolist"):
        if np.prod(getattr(value, "shape", 1)) > 10 * MAX_ROWS:
            raise CardlabError(f"an array of the shape {tuple(value.shape)} is too large for a strategy")
        return value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return list(dataclasses.astuple(value))
    return list(value) if isinstance(value, tuple) else value.name if isinstance(value, enum.Enum) else value


def _text(value: Any, depth: int = 2) -> Any:
    value = _plain(value)
    if isinstance(value, list | Mapping):
        return f"({', '.join(str(_text(item, depth - 1)) for item in itertools.islice(value, 30))},)" if depth else "?"
    return None if isinstance(value, float) and np.isnan(value) else value


def _is_table(value: Any) -> bool:
    return len(value) > 0 if isinstance(value, Mapping | list) else isinstance(value, np.ndarray) and value.size >= 10


def _is_name(key: Any) -> bool:
    """Whether a key is a word of its own, and no state, card or number."""
    if not isinstance(key, str) or card(key) is not None or labels.label(key, None) or key.lower() in ("true", "false"):
        return False
    return bool(re.fullmatch(r"[^\W\d][^\d(]*\d*", key))


def _has_names(table: Mapping[Any, Any]) -> bool:
    """Whether the keys name tables. Those that name moves are a part of one table."""
    named = [key for key in table if _is_name(key) or (isinstance(key, str) and key.lower() == "q")]
    return 2 * len(named) > len(table) and not all(labels.action(str(key)) for key in table)


def _pick(table: Mapping[str, Any], sheet: str | None, order: Order) -> str:
    names = list(table)
    if sheet is not None:
        if sheet not in names:
            raise CardlabError(f"there is no table {shown(sheet)}; {suggest(sheet, map(str, names))}")
        return sheet
    if len(names) == 1:
        return names[0]
    for pattern in _LIKELY:
        if len(likely := [name for name in names if re.fullmatch(pattern, labels.words(str(name)))]) == 1:
            order.note(f"Of {shown(names)}, {likely[0]} was read. --sheet NAME picks another.")
            return likely[0]
    raise CardlabError(f"it holds the tables {shown(names)}; pick one with --sheet" if names else "it holds no table")


def _is_frame(table: Mapping[Any, Any]) -> bool:
    """Whether a dict holds a data frame, as `to_dict` and `to_json` write one."""
    if table.keys() >= {"columns", "data"}:
        return True
    titles = [headers.meaning(str(key)) for key in itertools.islice(table, 30)]
    has_state = bool({"total", "cards"} & set(titles)) or "state" in table
    return has_state and all(map(_is_table, table.values())) and len({len(cells) for cells in table.values()}) == 1


def _frame(table: Mapping[str, Any]) -> Any:
    import pandas as pd

    try:
        if "data" in table:
            return pd.DataFrame(table["data"], table.get("index"), table["columns"])
        return pd.DataFrame(dict(table)).reset_index(drop=True)
    except (TypeError, ValueError) as error:
        raise CardlabError(f"its columns do not make a table: {error}") from None


def _frame_rows(frame: Any) -> Grid:
    if len(frame) <= 5 < len(frame.columns) // 3:  # `DataFrame(Q)` has a column for each state.
        frame = frame.T
    counted = frame.index.names == [None] and frame.index.tolist() == list(range(len(frame)))
    levels = [] if counted else [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    titles = [" ".join(map(str, title)) if isinstance(title, tuple) else title for title in frame.columns]
    cells = zip(*levels, *(frame.iloc[:, place] for place in range(len(titles))), strict=True)
    rows = ((f"row {place}", [_text(cell) for cell in row]) for place, row in enumerate(cells))
    return grid_of(itertools.chain([("the header", [*(level.name for level in levels), *titles])], rows))


def _listed_rows(table: list[Any], order: Order, matlab: bool) -> Grid:
    """Records, rows that hold their own states, or an array."""
    if all(isinstance(record, Mapping) for record in table):
        titles = list(dict.fromkeys(title for record in table for title in record))[:100]
        table = [titles, *([record.get(title) for title in titles] for record in table)]
    rows = [row if isinstance(row := _plain(item), list) else [row] for item in table]
    try:
        array = np.array(table)
    except ValueError:  # Its rows differ in length.
        array = np.empty((0, 0))
    if array.ndim > 2 or (array.ndim == 2 and _is_bare(array)):
        return arrays.grid(array, order, matlab)
    return grid_of((f"row {place}", [_text(cell) for cell in row]) for place, row in enumerate(rows))


def _is_bare(matrix: np.ndarray) -> bool:
    """Whether a matrix holds only moves or their values, and no column of totals."""
    if matrix.dtype.kind == "U":
        return all(labels.action(cell) for cell in set(matrix.ravel().tolist()))
    return matrix.dtype.kind in "biuf" and matrix.size > 0 and not arrays.has_totals(matrix)


def _nested_rows(table: Mapping[Any, Any]) -> Grid:
    leaves = list(itertools.islice(_leaves(table, ()), MAX_ROWS + 1))
    if not leaves:
        raise CardlabError("the table is empty")
    titles = list(dict.fromkeys(title for _, leaf in leaves if isinstance(leaf, Mapping) for title in leaf))[:100]
    rows: list[tuple[str, list[Any]]] = [("the header", ["key"] * len(leaves[0][0]) + titles)] if titles else []
    for keys, leaf in leaves:
        where = f"entry {' / '.join(map(str, keys))[:80]}"
        is_row = isinstance(leaf, list) or (isinstance(leaf, str) and re.fullmatch(r"(?i)[HSDPR]{10}", leaf))
        cells = [leaf.get(title) for title in titles] if isinstance(leaf, Mapping) else leaf if is_row else [leaf]
        if 1 < len(cells) < KINDS // 2 and all(isinstance(cell, str) and labels.action(cell) for cell in cells):
            raise CardlabError(f"{where} has several moves, {shown(cells)}; give one, such as H or Ds")
        rows.append((where, [*keys, *("-" if cell is None and not titles else _text(cell) for cell in cells)]))
    return grid_of(rows)


def _is_field(name: Any, value: Any) -> bool:
    return _is_name(name) and not labels.section(name) and not isinstance(value, Mapping)


def _leaves(table: Mapping[Any, Any], keys: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The keys that lead to each entry: a value, a list of values, or a dict of named ones."""
    if len(keys) >= _MAX_DEPTH:
        raise CardlabError(f"it is nested over {_MAX_DEPTH} deep")
    for key, value in table.items():
        text = f"({key})" if isinstance(key, str) and re.fullmatch(r"\d+,\d+", key) else _text(key)  # no decimal comma
        path, value = (*keys, text), _plain(value)
        if not isinstance(value, Mapping) or (value and all(_is_field(*item) for item in value.items())):
            yield path, value
        else:
            yield from _leaves(value, path)
