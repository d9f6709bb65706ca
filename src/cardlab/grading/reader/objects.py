"""A table in memory, or one that JSON or an archive held: dicts, lists, arrays and data frames, as rows of text."""

import dataclasses
import enum
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.blackjack.hands import KINDS
from cardlab.grading.reader import arrays, words
from cardlab.grading.reader.grids import MAX_ROWS, Grid, Row, grid_of
from cardlab.grading.reader.labels import label
from cardlab.grading.reader.order import Order
from cardlab.grading.reader.words import HARD, MOVES, PAIRS, SOFT, action, card, meaning

_MAX_DEPTH = 6
_LIKELY = (r"q( ?(table|values?|vals?))?", r"(\w+ )?(policy|pi|strategy|chart)", "data")  # names of a table, best first
Source = tuple[Grid, Order]  # one table: a file, or a part of one


def sources(table: Any, sheet: str | None, order: Order, depth: int = _MAX_DEPTH) -> list[Source]:
    """The tables that hold the strategy. Among named ones, `sheet` picks."""
    if not depth or not isinstance(table, Mapping) or not _has_names(table):
        return [(_grid(table, order), order)]
    tables = {name: value for name, value in table.items() if _is_table(value)}
    dealers = _axis(tables, "dealer|up|col", lambda cells: len(cells) < 14 and {*map(card, cells)} == {*range(KINDS)})
    if table.keys() >= {"columns", "data"} or (not dealers and _are_columns(table)):
        return [(_grid(_frame(table), order), order)]
    order = dataclasses.replace(order, dealers=order.dealers or tuple(dealers)).with_legend(_legend(tables))
    if hands := _axis(tables, "player|hand|total|sum|row|label", lambda cells: all(label(c, PAIRS) for c in cells)):
        turn = order.parts[:1] == ("dealer",)
        tables = {name: _labelled(value, hands, turn) for name, value in tables.items()}
        order = dataclasses.replace(order, parts=("total", "dealer") * bool(order.parts))
    by_move = {move: value for name, value in tables.items() if (move := meaning(str(name))) in MOVES}
    if sheet is None and by_move.keys() >= {"hit", "stay"}:
        return [_by_move(by_move, order)]
    kinds = {name: kind for name in tables if (kind := words.kind_in(str(name)))}
    if sheet is not None or (len(kinds) < 2 and {*kinds.values()} <= {HARD, SOFT}):
        return sources(tables[_pick(tables, sheet, order)], None, order, depth - 1)
    found = []
    for name, part in tables.items():  # The parts of one chart have a name each.
        if name in kinds or words.holds_moves(re.findall(r"\w+", str(part))):
            found += sources(part, None, order.under(kinds.get(name)), depth - 1)
        elif action(str(name)):
            raise CardlabError(f"{shown(name)} holds moves, but is none of hard, soft, pairs and surrender")
        else:
            order.note(f"The entry {shown(name)} was left out.")
    return found


def _axis(tables: dict[Any, Any], pattern: str, fits: Callable[[list[str]], bool]) -> list[str]:
    """Take from the tables a list that labels an axis of the others."""
    for name, value in tables.items():
        is_list = re.search(pattern, str(name).lower()) and isinstance(cells := _plain(value), list)
        if is_list and len(tables) > 1 and fits(texts := [str(cell) for cell in cells]):
            del tables[name]
            return texts
    return []


def _legend(tables: dict[Any, Any]) -> Grid:
    """Take from the tables a list of the moves, or a dict of their codes."""
    moves = _axis(tables, "action|move", lambda cells: len({*map(action, cells)} - {None}) == len(cells))
    entries = list(enumerate(moves))
    for name in [name for name in tables if re.search("legend|code|action|move", str(name).lower())]:
        if isinstance(tables[name], Mapping) and len(tables[name]) < KINDS:
            entries += tables.pop(name).items()
    return [Row("the legend", [f"{code} = {move}"]) for code, move in entries]


def _labelled(value: Any, hands: list[str], turn: bool) -> Any:
    """A matrix with its row for each hand. It may have been saved with a row for each of the dealer's cards."""
    matrix = np.array(value, object)
    if matrix.ndim != 2 or len(hands) not in matrix.shape:
        return value
    turn = len(matrix) != len(hands) or (turn and matrix.shape[1] == len(hands))
    return dict(zip(hands, (matrix.T if turn else matrix).tolist(), strict=True))


def _by_move(tables: dict[Any, Any], order: Order) -> Source:
    """One table from each move's own."""
    if all(isinstance(table, Mapping) for table in tables.values()):
        return _grid(tables, order), order
    try:
        array = np.stack(list(tables.values()), axis=-1)
    except ValueError as error:
        raise CardlabError(f"the tables of its moves do not fit together: {error}") from None
    return arrays.grid(array, dataclasses.replace(order, moves=tuple(tables))), order


def _pick(table: Mapping[str, Any], sheet: str | None, order: Order) -> str:
    names = list(table)
    if sheet is not None and sheet not in names:
        raise CardlabError(f"there is no table {shown(sheet)}; {suggest(sheet, map(str, names))}")
    if sheet is not None or len(names) == 1:
        return sheet or names[0]
    for pattern in _LIKELY:
        if len(likely := [name for name in names if re.fullmatch(pattern, words.spaced(str(name)))]) == 1:
            order.note(f"Of {shown(names)}, {likely[0]} was read. --sheet NAME picks another.")
            return likely[0]
    raise CardlabError(f"it holds the tables {shown(names)}; pick one with --sheet" if names else "it holds no table")


def _is_table(value: Any) -> bool:
    return len(value) > 0 if isinstance(value, Mapping | list) else isinstance(value, np.ndarray) and value.size >= 10


def _has_names(table: Mapping[Any, Any]) -> bool:
    """Whether most of a dict's keys are words of their own, and not states, cards or numbers."""
    texts = [key.lower() for key in table if isinstance(key, str) and re.fullmatch(r"[^\W\d][^\d(]*\d*", key)]
    names = [key for key in texts if key == "q" or (card(key) is None and not label(key))]
    return 2 * sum(name not in ("true", "false") for name in names) > len(table)


def _are_columns(table: Mapping[Any, Any]) -> bool:
    """Whether a dict holds a table's columns, as a data frame's `to_dict` and `to_json` write them."""
    has_state = any(meaning(str(key)) in ("total", "cards") or key in ("state", "states", "keys") for key in table)
    return has_state and all(map(_is_table, table.values())) and len({len(cells) for cells in table.values()}) == 1


def _frame(table: Mapping[str, Any]) -> Any:
    import pandas as pd

    try:
        if "data" in table:
            return pd.DataFrame(table["data"], table.get("index"), table["columns"])
        return pd.DataFrame({title: _plain(cells) for title, cells in table.items()}).reset_index(drop=True)
    except (TypeError, ValueError, KeyError) as error:
        raise CardlabError(f"its columns do not make a table: {error}") from None


def _grid(table: Any, order: Order) -> Grid:
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = _frame({name: table[name].ravel() for name in table.dtype.names})
    if hasattr(table, "to_frame"):  # a series
        table = table.to_dict()
    if hasattr(table, "reset_index"):
        counted = table.index.names == [None] and table.index.tolist() == list(range(len(table)))
        levels = [] if counted else [table.index.get_level_values(level) for level in range(table.index.nlevels)]
        titles = [" ".join(map(str, t)) if isinstance(t, tuple) and isinstance(t[0], str) else t for t in table.columns]
        cells = zip(*levels, *(table.iloc[:, place] for place in range(len(titles))), strict=True)
        return _rows([[*(level.name for level in levels), *titles], *cells])
    if isinstance(table, Mapping):
        return _entry_rows(_entries(table, ()))
    if not isinstance(table := _plain(table), list) or not table:
        raise CardlabError(f"a strategy is a path, an agent, a dict, an array or a data frame, not {shown(table)}")
    if all(isinstance(record, Mapping) for record in table):
        return _entry_rows((f"row {place}", [], record) for place, record in enumerate(table))
    try:
        array = np.array(table)
    except ValueError:  # Its rows differ in length.
        return _rows(table)
    return arrays.grid(array, order) if array.ndim > 2 or (array.ndim == 2 and arrays.is_bare(array)) else _rows(table)


def _plain(value: Any) -> Any:
    """Arrays, tensors and tuples as lists, and NumPy's numbers as Python's."""
    if hasattr(value, "tolist"):
        if np.prod(getattr(value, "shape", 1)) > 10 * MAX_ROWS:
            raise CardlabError(f"an array of the shape {tuple(value.shape)} is too large for a strategy")
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value.name if isinstance(value, enum.Enum) else value


def _text(value: Any, depth: int = 2) -> Any:
    """A value as one cell. A null is no move."""
    value = _plain(value)
    if isinstance(value, list | Mapping):
        items = itertools.chain(*value.items()) if isinstance(value, Mapping) else value
        texts = ("-" if item is None else str(_text(item, depth - 1)) for item in itertools.islice(items, 30))
        return f"({', '.join(texts)},)" if depth else "?"
    return None if isinstance(value, float) and np.isnan(value) else value


def _listed(value: Any) -> list[Any]:
    return plain if isinstance(plain := _plain(value), list) else [plain]


def _rows(table: list[Any]) -> Grid:
    return grid_of((f"row {place}", [_text(cell) for cell in _listed(row)]) for place, row in enumerate(table))


def _entries(table: Mapping[Any, Any], keys: tuple[Any, ...]) -> Iterator[tuple[str, list[Any], Any]]:
    """Each entry with its place and the keys that lead to it: a value, a list of values, or a dict of named ones."""
    if len(keys) >= _MAX_DEPTH:
        raise CardlabError(f"it is nested over {_MAX_DEPTH} deep")
    for key, value in table.items():
        text = f"({key})" if isinstance(key, str) and re.fullmatch(r"\d+,\d+", key) else _text(key)  # no decimal comma
        path, value = (*keys, text), _plain(value)
        names = value if isinstance(value, Mapping) and _has_names(value) else {}
        if isinstance(value, Mapping) and all(words.section(str(n)) or isinstance(names[n], Mapping) for n in names):
            yield from _entries(value, path)
        else:
            yield f"entry {' / '.join(map(str, path))[:80]}", list(path), value


def _entry_rows(entries: Iterable[tuple[str, list[Any], Any]]) -> Grid:
    if not (listed := list(itertools.islice(entries, MAX_ROWS + 2))):
        raise CardlabError("the table is empty")
    titles = list(dict.fromkeys(title for *_, entry in listed if isinstance(entry, Mapping) for title in entry))[:100]
    rows = [("the header", ["key"] * len(listed[0][1]) + titles)] if titles else []
    for where, keys, entry in listed:
        cells = [entry.get(title) for title in titles] if isinstance(entry, Mapping) else _listed(entry)
        if 1 < len(cells) < KINDS // 2 and all(isinstance(cell, str) and action(cell) for cell in cells):
            raise CardlabError(f"{where} has several moves, {shown(cells)}; give one, such as H or Ds")
        rows.append((where, [*keys, *("-" if cell is None and not titles else _text(cell) for cell in cells)]))
    return grid_of(rows)
