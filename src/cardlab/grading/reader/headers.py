"""The header of a table of states: which row it is, and what its titles mean."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack.hands import CARD_NAMES
from cardlab.grading.reader import labels
from cardlab.grading.reader.choices import OF_HAND
from cardlab.grading.reader.sheets import Grid, Row, number

UNNAMED, NUMBERED = "unnamed", "numbered"  # a column that only its cells explain, and one of a move's number

_VALUE = r"(q|qs|qsa|qvalue|qval|value|val|v|ev|expected(value|return|reward)?|return|reward)"
_MOVES = {
    "hit": "hit|h|draw|twist",
    "stay": "stay|stand|stick|s",
    "double": "double|doubledown|d",
    "split": "split",
    "surrender": "surrender",
}
_TITLES = {  # matched against a title's letters and digits, in lower case
    **{move: rf"({_VALUE}|action|p|prob)?(of|for)?({words})({_VALUE}|prob|[01])?" for move, words in _MOVES.items()},
    "action": r"(best|greedy|optimal|chosen|recommended)?(action|move|policy|decision|play)(name)?",
    "value": rf"(action)?{_VALUE}",
    "dealer": r"(dealers?|house)(up|open|visible|face|faceup|first)?(card)?"
    r"(showing|shows?|shown|value|val|sum|total|score|points|hand)?|upcard|showing|showcard",
    "soft": r"(is)?soft(ace|hand)?|(player)?(has)?use?able(ace)?",
    "hard": r"(is)?hard",
    "legal": r"legal(moves|actions)?|candouble",
    "any_ace": r"anyace",
    "kind": r"(hand|player)?(kind|type|group|category)",
    "pair": r"(is)?pair(rank|card|value)?|cansplit",
    "aces": r"(player)?(n|num|number|no)?(of)?aces(held|count)?|acecount",
    "cards": r"(players?|my)?(cards|hand)",
    "total": r"(players?|my|agent|hand|points?|current|card)?(hand)?(total|sum|points|score)"
    r"|player|(hand|player)val(ue)?",
    **{f"count {name}": rf"(n|num|count)(of)?{name.lower()}s?" for name in CARD_NAMES},
    NUMBERED: rf"({_VALUE}|action|a|qaction|qa)?\d",
    UNNAMED: r"|states?(\d|key|id|index)?|key|obs(ervation)?|index|unnamed\d+|level\d|(player)?(has)?ace",
}


@dataclass(eq=False)
class Column:
    title: str
    name: str | None  # None for a title that is not understood
    cells: list[str]
    in_key: bool = False  # whether it is a part of a state's key, and so no value


class Table(NamedTuple):
    columns: list[Column]
    rows: Grid
    sections: list[str | None]  # the heading over each row
    remarks: Grid  # the other rows, which may hold a legend
    foreign: bool = False  # whether a header was passed over, since it was not understood


def meaning(title: str) -> str | None:
    """What a title names, with its words in either order: `dealer_score` or `score_dealer`."""
    words = labels.words(re.sub(r"(?i)(value|val)s", r"\1", title)).split()  # Their s is no stay.
    spellings = ("".join(words), "".join(reversed(words)))
    return next((name for word in spellings for name, pattern in _TITLES.items() if re.fullmatch(pattern, word)), None)


def _names(row: Row) -> list[str | None]:
    names = [meaning(title) for title in row.cells]
    if row.cells[0].lower() == "s" and "stay" in names[1:]:
        names[0] = UNNAMED  # the textbook's letter for a state
    return names


def _has_moves(names: list[str | None]) -> bool:
    return {"hit", "stay"} <= set(names) or "action" in names


def _has_hand(names: list[str | None]) -> bool:
    return any(name in OF_HAND for name in names)


def named(grid: Grid) -> Table | None:
    """The table under a header that names both a hand and its moves, if there is one."""
    for index, row in enumerate(grid[:50]):
        if _has_moves(names := _names(row)) and _has_hand(names):
            return _under(grid, index)
    return None


def loose(grid: Grid) -> Table | None:
    """The table in a grid that has part of a header, or none."""
    for index, row in enumerate(grid[:50]):
        if re.match(r"[#%] ?\w+:", " ".join(row.cells)):
            continue  # Octave describes its matrix so.
        names, numbers = _names(row), [cell for cell in row.cells if number(cell) is not None]
        if not numbers and _has_hand(names) and len(one := {"hit", "stay"} & set(names)) == 1 and "action" not in names:
            (missing,) = {"hit", "stay"} - one
            raise CardlabError(f"{row.where}: the header has a column for {one.pop()}, but none for {missing}")
        counting = numbers == [str(place) for place in range(len(numbers))]  # as a data frame titles its columns
        titles = counting and not any(
            name is None and re.search(r"\d", cell) for name, cell in zip(names, row.cells, strict=True)
        )
        unique = not numbers or _has_hand(names) or all(other.cells != row.cells for other in grid[index + 1 :])
        explains = _has_moves(names) or "value" in names or names.count(NUMBERED) > 1
        if titles and unique and explains and len(names) > 1:
            return _under(grid, index)
        if _holds_moves(row) and not (numbers and re.match(r"[#%]", row.cells[0])):
            width = len(_joined(row.cells))
            foreign = index > 0 and len(grid[index - 1].cells) == width > 1
            return _table(grid, index, Row("", [""] * width))._replace(foreign=foreign)
    return None


def _holds_moves(row: Row) -> bool:
    cells = _joined(row.cells)
    numeric = [bool(re.search(r"\d", cell)) and not re.search(r"[a-z]{3} [a-z]{3}", cell.lower()) for cell in cells]
    last = number(cells[-1]) is not None or labels.action(cells[-1]) or cells[-1].lower() in ("true", "false")
    prose = any(len(re.findall(r"\b[a-z]{2,}\b", cell.lower())) > 1 and cell[-1] not in ")]" for cell in cells[:-1])
    return any(numeric) and not prose and bool(last or (len(cells) > 1 and cells[-1].endswith(("]", ")"))))


def _under(grid: Grid, index: int) -> Table:
    header = grid[index]
    titles, body = header.cells, grid[index + 1 :]
    if titles[0] == "#" and len(titles) > len(grid[-1].cells):
        titles = titles[1:]  # NumPy's mark of a comment
    elif all(len(row.cells) == len(titles) + 1 and row.cells[0] == str(place) for place, row in enumerate(body)):
        titles = ["", *titles]  # A printed data frame has no title above its index.
    table = _table([*grid[:index], *grid[index + 1 :]], index, Row(header.where, titles))
    seen: dict[str | None, str] = {}
    for column in table.columns:
        if column.name in seen and column.name not in (None, UNNAMED, NUMBERED, "value"):
            both = f"{shown(seen[column.name])} and {shown(column.title)}"
            raise CardlabError(f"{header.where}: both {both} could be the {column.name} column")
        seen[column.name] = column.title
    return table


def _table(grid: Grid, start: int, header: Row) -> Table:
    width, rows, sections, remarks, section = len(header.cells), [], [], [], None
    for index, row in enumerate(grid):
        cells = _joined(row.cells)
        if index < start or (sum(map(bool, cells)) == 1 and (width > 1 or number(cells[0]) is None)):
            section = labels.section(" ".join(cells)) or section
            remarks.append(row)
        elif cells != header.cells:
            if any(cells[width:]):
                raise CardlabError(f"{row.where} has more cells than the header; quote values that hold the separator")
            rows.append(Row(row.where, (cells + [""] * width)[:width]))
            sections.append(section)
    columns = [
        Column(title, name, [row.cells[index] for row in rows])
        for index, (title, name) in enumerate(zip(header.cells, _names(header), strict=True))
    ]
    return Table(columns, rows, sections, remarks)


def _joined(cells: list[str]) -> list[str]:
    """A tuple that was written without quotes fell into several cells."""
    if not re.search(r"[(\[]", "".join(cells)):
        return cells
    joined: list[str] = []
    for cell in cells:
        if joined and sum(map(joined[-1].count, "([")) > sum(map(joined[-1].count, ")]")):
            joined[-1] += f", {cell}"
        else:
            joined.append(cell)
    return joined
