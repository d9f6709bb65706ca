"""A table in memory, or one that JSON or an archive held: dicts, lists, arrays and data frames, as rows of text."""

import dataclasses
import enum
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cardlab.blackjack.charts import arrays, headers, labels
from cardlab.blackjack.charts.order import Order
from cardlab.blackjack.charts.sheets import MAX_ROWS, Grid, Source, card, grid_of
from cardlab.core.errors import CardlabError, shown, suggest

_MAX_DEPTH = 6
_LIKELY = (r"q( ?(table|values?|vals?))?", r"(\w+ )?(policy|pi|strategy|chart)")  # names of the table, best first


def sources(table: Any, sheet: str | None, order: Order, matlab: bool = False) -> list[Source]:
    """The tables that hold the strategy. Among named ones, `sheet` picks."""
    notes: list[str] = []
    for _ in range(_MAX_DEPTH):
        if not isinstance(table, Mapping) or not table or _is_frame(table) or not _has_names(table):
            break
        kinds = {name: kind for name in table if _is_table(table[name]) and (kind := labels.kind_in(name))}
        if sheet is None and len(kinds) > 1:
            others = [name for name in table if name not in kinds and _is_table(table[name])]
            notes += [f"These entries were ignored: {', '.join(others)}."] * bool(others)
            return [_source(table[name], order, matlab, notes, kind) for name, kind in kinds.items()]
        table, sheet = table[_pick(table, sheet, notes)], None
    return [_source(table, order, matlab, notes)]


def _source(table: Any, order: Order, matlab: bool, notes: list[str], section: str | None = None) -> Source:
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name].ravel().tolist() for name in table.dtype.names}
    if hasattr(table, "to_frame"):  # a series
        table = table.to_dict()
    if isinstance(table, Mapping) and _is_frame(table):
        table = _frame(table)
    if hasattr(table, "reset_index"):
        grid = _frame_rows(table)
    elif isinstance(table, Mapping):
        grid = _nested_rows(table)
    elif isinstance(table := _plain(table), list) and table:
        grid = _listed_rows(table, order, matlab, notes)
    else:
        raise CardlabError(f"a strategy is a path, an agent, a dict, an array or a data frame, not {shown(table)}")
    return Source([grid], section, tuple(notes))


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


def _pick(table: Mapping[str, Any], sheet: str | None, notes: list[str]) -> str:
    names = [name for name in table if _is_table(table[name])]
    if sheet is not None:
        if sheet not in names:
            raise CardlabError(f"there is no table {shown(sheet)}; {suggest(sheet, map(str, names))}")
        return sheet
    if len(names) == 1:
        return names[0]
    for pattern in _LIKELY:
        if len(likely := [name for name in names if re.fullmatch(pattern, labels.words(str(name)))]) == 1:
            notes.append(f"Of {shown(names)}, {likely[0]} was read. --sheet NAME picks another.")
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


def _listed_rows(table: list[Any], order: Order, matlab: bool, notes: list[str]) -> Grid:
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
        return arrays.grid(array, order, notes.append, matlab)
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
        cells = [leaf.get(title) for title in titles] if isinstance(leaf, Mapping) else leaf
        rows.append((f"entry {' / '.join(map(str, keys))[:80]}", [*keys, *map(_text, cells)]))
    return grid_of(rows)


def _is_field(name: Any, value: Any) -> bool:
    return _is_name(name) and not labels.section(name) and not isinstance(value, Mapping)


def _leaves(table: Mapping[Any, Any], keys: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The keys that lead to each list of cells, or to each dict of named ones."""
    if len(keys) >= _MAX_DEPTH:
        raise CardlabError(f"it is nested over {_MAX_DEPTH} deep")
    for key, value in table.items():
        text = f"({key})" if isinstance(key, str) and re.fullmatch(r"\d+,\d+", key) else _text(key)  # no decimal comma
        path, value = (*keys, text), _plain(value)
        if not isinstance(value, Mapping):
            letters = isinstance(value, str) and re.fullmatch(r"(?i)[HSDPR]{10}", value)
            yield path, list(value) if letters or isinstance(value, list) else [value]
        elif value and all(_is_field(name, inner) for name, inner in value.items()):
            yield path, value
        else:
            yield from _leaves(value, path)
