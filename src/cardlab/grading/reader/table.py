"""A table of states, as records. A column is named by its title, by `--columns`, or else by what it holds."""

import collections
import dataclasses
import re
import statistics
from collections.abc import Callable

import numpy as np

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack.hands import KINDS
from cardlab.grading.reader import arrays, words
from cardlab.grading.reader.choices import COUNTS, Choices
from cardlab.grading.reader.grids import Grid, Row
from cardlab.grading.reader.labels import HIGHEST_TOTAL, label
from cardlab.grading.reader.order import Order
from cardlab.grading.reader.records import Record
from cardlab.grading.reader.words import FLAGS, MOVES, NUMBERED, UNNAMED, action, card, items, meaning, number, whole

_HAND = {"total", "cards", *COUNTS}
_HAND_AND_DEALER = re.compile(r"(?i)[('\"]*(.{1,20}?)[\W_]{0,5}(?:vs?|x|[\W_])[\W_]{0,5}(\w\d?)['\",)]*")  # A,7 vs 10


@dataclasses.dataclass(eq=False)
class Column:
    title: str
    name: str | None  # None for a title that is not understood
    cells: list[str]
    in_key: bool = False  # whether it is a part of a state's key, and so no value

    def mostly(self, fits: Callable[[str], object], share: float = 0.9) -> bool:
        counts = collections.Counter(self.cells)
        return sum(count for cell, count in counts.items() if fits(whole(cell))) >= share * len(self.cells)

    def holds_flags(self) -> bool:
        return self.mostly(FLAGS.__contains__)

    def holds_values(self) -> bool:
        numbers = [value for cell in set(self.cells) if (value := number(cell)) is not None]
        return any(value < 0 or value % 1 for value in numbers) and not self.in_key and not self.mostly(label)

    def lists_cards(self) -> bool:
        """Whether the column holds exact cards. Only then does some hand have three."""
        return any(len(cards := words.cards_in(cell)) > 2 and None not in cards for cell in set(self.cells))

    def counts_rows(self) -> bool:
        return any(self.cells == [str(first + row) for row in range(len(self.cells))] for first in (0, 1))


def header_in(grid: Grid) -> int | None:
    """The place of a header that names both a hand and its moves."""
    titles = ({*map(meaning, row.cells[:100])} for row in grid[:50])
    return next((place for place, names in enumerate(titles) if _has_moves(names) and names & _HAND), None)


def records(grid: Grid, order: Order, choices: Choices) -> tuple[list[Record], Order]:
    """A record for each row, and the order with the table's legend."""
    (titles, start), section = _header(grid), order.section
    rows, found, remarks = list[list[str]](), list[Record](), list[Row]()
    for place, row in ((place, row) for place, row in enumerate(grid) if row.filled != [*filter(None, titles)]):
        if place < start or _is_remark(row, len(titles)):
            section = words.section(" ".join(row.filled)) or section
            remarks.append(row)
        elif any(row.cells[len(titles) :]):
            raise CardlabError(f"{row.where} has more cells than the header; quote values that hold the separator")
        else:  # Empty cells at the start of a row repeat those above, as merged cells do.
            first = row.cells.index(row.filled[0]) if rows else 0
            rows.append([*(rows[-1][:first] if first else ()), *row.cells[first:], *[""] * len(titles)])
            found.append({"where": row.where, "section": section})
    if not rows:
        raise CardlabError("the table has no rows")
    choices.shape = f"a table of states, with {len(rows)} rows such as {shown(' '.join(rows[0]).strip())}"
    order = order.with_legend(remarks)
    columns = [Column(title, meaning(title), [row[at] for row in rows]) for at, title in enumerate(titles)]
    if array := _as_array(columns, order):
        return records(array, order, choices)
    named = _named(columns, order)
    ignored = ", ".join(column.title for column in columns if column.title and column.name is None)
    choices.note(ignored and f"These columns were ignored: {ignored}.")
    choices.shape = f"a table of states, with the columns {', '.join(named)}{ignored and '; not understood: '}{ignored}"
    if not named.keys() & _HAND:
        raise CardlabError("the table has no column for the player's total or cards")
    return [{name: named[name].cells[at] for name in named} | record for at, record in enumerate(found)], order


def _has_moves(names: set[str | None]) -> bool:
    return {"hit", "stay"} <= names or "action" in names


def _is_remark(row: Row, width: int) -> bool:
    """Whether a row has neither figures nor moves. A single cell is one too, unless it is a row in another notation."""
    if len(row.filled) > 1:
        return not any(re.search(r"\d", cell) or action(cell) for cell in row.filled)
    known = [number(item) is not None or item.lower() in FLAGS or action(item) for item in items(row.filled[0])]
    return len(known) < min(width, 2) or not all(known)


def _header(grid: Grid) -> tuple[list[str], int]:
    """The titles, which are empty if there is no header, and where the rows start."""
    width = statistics.mode([len(row.filled) for row in grid] or [0])

    def is_data(cells: list[str]) -> bool:
        others = [cell for cell in cells if not (cell[0].isalpha() and meaning(cell))]
        figures = [cell for cell in others if re.search(r"(?<![a-zA-Z])\d", cell) or label(cell)]
        are_titles = figures == [str(n) for n in range(len(figures))] and sum(r.filled == cells for r in grid) == 1
        is_comment = cells[0][0] in "#%" or re.search(r"[a-z]{3}\.$", cells[-1])
        return bool(figures) and not are_titles and not is_comment and (len(cells) == width or cells[0] in figures)

    place = header_in(grid)
    start = next((at for at, row in enumerate(grid[:100]) if is_data(row.filled)), None) if place is None else place + 1
    if start is None:
        raise CardlabError("it has no header of the dealer's ten cards, nor one such as total,dealer,hit,stay")
    titles, above = grid[start - 1].cells, grid[start - 1].filled if start else []
    is_prose = re.match(r"[#%] ?\w+:? \d|.*=", " ".join(above)) or not max(width - 1, 2) <= len(above) <= width + 1
    if place is None and is_prose:
        return [""] * max(len(row.cells) for row in grid[start:]), start
    if titles[0] == "#" and len(titles) > len(grid[-1].cells):
        return titles[1:], start  # NumPy's mark of a comment
    has_index = all(len(row.cells) == len(titles) + 1 for row in grid[start:])  # A printed frame has no title over it.
    return [""] * has_index + titles, start


def _as_array(columns: list[Column], order: Order) -> Grid | None:
    """A table of bare numbers is an array, in which a row's place is its state."""
    names = tuple(str(column.name) for column in columns)
    if not {*names} <= {UNNAMED, NUMBERED, *MOVES}:
        return None
    array = np.array([[number(cell) for cell in column.cells] for column in columns], float).T
    if np.isnan(array).any() or (names[0] not in MOVES and not arrays.is_bare(array)):
        return None
    return arrays.grid(array, dataclasses.replace(order, moves=names) if {*names} <= MOVES.keys() else order)


def _named(columns: list[Column], order: Order) -> dict[str, Column]:
    """The columns by their meanings."""
    foreign = _adopt(columns)
    pieces = _titled([piece for column in columns if column.name for piece in _pieces(column, column is columns[0])])
    every = [piece for piece in pieces if piece.name in (UNNAMED, NUMBERED)]
    named: dict[str, Column] = {}
    for piece in (piece for piece in pieces if piece not in every):
        if (first := named.setdefault(str(piece.name), piece)) is not piece and piece.name != "value":
            raise CardlabError(f"both {shown(first.title)} and {shown(piece.title)} could be the {piece.name} column")
    if "cards" in named and not named["cards"].lists_cards():
        named.setdefault("total", named.pop("cards"))  # A column `hand` may hold totals, and `cards` their number.
    given, names = ([name for name in asked if name not in named] for asked in (order.parts, order.names))
    ends_in_one_value = len(every) > 1 and every[-2].holds_flags() and every[-1].holds_values()
    given = names if given and len(names) == len(every) and not ends_in_one_value else given
    if every and len(given) > len(every):
        raise CardlabError(f"--columns names {len(given)} parts, but the table has {len(every)} without a name")
    named |= {part: column for part, column in zip(given, every, strict=False) if part != "skip"}
    values = _take_moves(named, unnamed := every[len(given) :])
    if given and unnamed:
        raise CardlabError(f"--columns leaves out a column that holds {shown(unnamed[0].cells[0])}")
    _name_state(named, unnamed, order)
    parts = [part for column in every for part, its in named.items() if its is column and part not in MOVES]
    if "soft" in parts and not given:
        order.assume_parts(parts, [part in ("soft", "action") or part for part in parts])
    if "total" in named:
        _number_totals(named["total"], order)
    assume = not foreign and ("dealer" in named or any(column.in_key for column in every))
    return named | dict(zip(order.of_values(len(values), assume) if values else (), values, strict=True))


def _adopt(columns: list[Column]) -> bool:
    """Leave to their cells the unknown titles that may be what the header lacks. True if that includes the moves."""
    names, unknown = {column.name for column in columns}, [column for column in columns if column.name is None]
    if columns[0].title.lower() == "s" and any(column.name == "stay" for column in columns[1:]):
        columns[0].name = UNNAMED  # the textbook's letter for a state
    for column in () if _has_moves(names) else reversed(columns):
        if column.name in ("hit", "stay"):  # Alone, it can only say whether the move is made.
            other = "stay" if column.name == "hit" else "hit"
            if not column.holds_flags():
                raise CardlabError(f"the header has a column for {column.name}, but none for {other}")
            column.cells = [{True: column.name, False: other, None: c}[FLAGS.get(whole(c))] for c in column.cells]
        if column.name in (None, "hit", "stay") and column.mostly(action) and not column.holds_flags():
            column.name = "action"
            break
    no_moves = not {column.name for column in columns} & {"hit", "action", NUMBERED, "value"}
    no_hand = not names & _HAND and not any(column.name == UNNAMED and not column.counts_rows() for column in columns)
    for place, column in enumerate(columns):
        is_ace = "ace" in column.title.lower() and not names & {"soft", "hard", "aces", "kind"}
        is_state = not any(other.name in (*MOVES, "action", "value", NUMBERED) for other in columns[:place])
        if column.name is None and (no_moves or (is_state and (no_hand or is_ace or _part(column, names) == "dealer"))):
            column.name = UNNAMED
        elif column.name == UNNAMED and names & _HAND and not is_ace and not (no_moves and place):
            column.name = None  # It numbers the rows, or repeats what named columns say.
    rest = [column for column in columns[1:] if column.name in (UNNAMED, NUMBERED) and not column.holds_values()]
    if columns[0].name == UNNAMED and columns[0].counts_rows() and sum(len(_pieces(column)) for column in rest) > 1:
        columns[0].name = None
    return no_moves and bool(unknown)


def _pieces(column: Column, in_key: bool = False, depth: int = 4) -> list[Column]:
    """A column of tuples as a column for each item. `A,7` and `soft 18` are no tuples."""
    distinct = sorted(set(column.cells))
    are_numbers = not column.title.lower().startswith("s") and all(number(c) is not None or not c for c in distinct)
    are_words = all(cell.count("(") < 2 and (label(cell) or action(cell) or words.kind_of(cell)) for cell in distinct)
    if not depth or are_numbers or are_words or column.name not in (UNNAMED, NUMBERED, "value"):
        return [column]
    split = {cell: items(cell) for cell in distinct}
    lengths = {len(parts): cell for cell, parts in split.items()}
    if len(lengths) > 1 or 1 in lengths:
        ends = {cell: list(end.groups()) for cell in distinct if (end := _HAND_AND_DEALER.fullmatch(cell))}
        if len(ends) == len(distinct) and all(label(hand) and card(up) is not None for hand, up in ends.values()):
            split = ends
        elif len(lengths.keys() - {0, 1}) > 1 and not column.lists_cards():
            first, second = (f"{shown(lengths[length])} has {length}" for length in sorted(lengths)[-2:])
            raise CardlabError(f"its keys have two lengths: {first} parts, but {second}; give every state the same")
    width, count = collections.Counter(map(len, split.values())).most_common(1)[0]
    if count < 0.9 * len(split) or (width < 2 and not column.cells[0].endswith((")", ")]"))):
        return [column]
    rows = [split[cell] if len(split[cell]) == width else [cell] * width for cell in column.cells]
    name = NUMBERED if column.name == "value" else UNNAMED
    in_key = column.in_key or (in_key and name == UNNAMED and not any("." in cell for cell in rows[0]))
    pieces = [Column(column.title, name, list(cells), in_key) for cells in zip(*rows, strict=True)]
    return [smaller for piece in pieces for smaller in _pieces(piece, False, depth - 1)]


def _titled(columns: list[Column]) -> list[Column]:
    """A word that every row repeats is the title of what follows it, as in `total=16, dealer=10`."""
    kept: list[Column] = []
    title = ""
    for column, after in zip(columns, [*columns[1:], None], strict=False):
        word = column.cells[0].lower()
        is_fact = not after or word in (*FLAGS, "a") or (word in ("hard", "soft") and not after.holds_flags())
        is_word = re.fullmatch("[a-z_ =>]+", word) and len(set(column.cells)) == 1
        if is_word and not is_fact and column.name in (UNNAMED, NUMBERED):
            title += f" {word}"
            continue
        column.name = meaning(title) if meaning(title) not in (None, UNNAMED, "value") else column.name
        kept, title = [*kept, column], ""
    return kept


def _take_moves(named: dict[str, Column], unnamed: list[Column]) -> list[Column]:
    """Name the action's column, if there is one, and return the columns that hold a value for each move."""
    if "hit" in named and "stay" in named:
        unnamed[:] = [column for column in unnamed if column.name != NUMBERED]
        return []
    all_numbered = not named and all(column.name == NUMBERED for column in unnamed[1:]) and len(unnamed) > 3
    first = next((place for place, column in enumerate(unnamed) if column.holds_values()), len(unnamed))
    values = [column for column in unnamed if column.name == NUMBERED and not all_numbered] or unnamed[first:]
    last_two = zip(*(map(whole, column.cells) for column in unnamed[-2:]), strict=True)
    if not values and len(unnamed) > 2 and all({*pair} == {"0", "1"} for pair in last_two):
        values = unnamed[-2:]  # the chances of a policy that is sure
    unnamed[:] = [column for column in unnamed if column not in values]
    if len(values) > 1:
        return sorted(values, key=lambda column: re.findall(r"\d", column.title) * (column.name == NUMBERED))  # q1, q0
    named |= dict(zip(["value"], values, strict=False))
    if "action" in named:
        return []
    moves = [its for its in unnamed if its.mostly(action) and (its is unnamed[-1] or not its.holds_flags())]
    # A last 0 or 1 beside a value may be the move or the usable ace, unless the state is whole without it.
    is_whole = len(unnamed) + len(named) != 4 or any(column.holds_flags() for column in unnamed[:-1])
    is_numbered = is_whole and unnamed and unnamed[-1].mostly(lambda cell: cell in {*"012345"})
    if not (moves := moves or (unnamed[-1:] if "value" not in named or is_numbered else [])):
        hint = "If a state ends in the move, say so, as in --columns total,dealer,action"
        raise CardlabError(f"it has one value for each state and no move, so it does not say what to do. {hint}")
    named["action"] = unnamed.pop(unnamed.index(moves[-1]))
    return []


def _name_state(named: dict[str, Column], unnamed: list[Column], order: Order) -> None:
    if len(unnamed) == KINDS + 1 and not named.keys() & _HAND:
        named |= dict(zip([*COUNTS, "dealer"], unnamed, strict=True))
        return order.note("A state was read as the number held of each card from ace to 10, then the dealer's card.")
    sparse = "action" in named and named["action"].mostly(lambda cell: action(cell) in ("D", "R", "P"), 1)
    parts: list[str] = []
    for place, column in reversed(list(enumerate(unnamed, 1))):  # If two could be the dealer's, the later one is.
        if (part := _part(column, {*named}, 1 if sparse else KINDS)) is None or part in named:
            raise CardlabError(
                f"no header explains part {place} of a state, which holds {shown(sorted(set(column.cells)))}; a state "
                "is made of the player's hand and the dealer's card. Name its parts, as in --columns total,dealer,soft"
            )
        named[part], parts = column, [part, *parts]
    how = "in Gymnasium's order" if parts == ["total", "dealer", "soft"] else "by what they hold"
    return order.note(f"A state's unnamed parts were read {how}: {', '.join(parts)}." * (parts not in ([], ["total"])))


def _part(column: Column, named: set[str | None], dealers: int = KINDS) -> str | None:
    """The part of a state that a column seems to hold. The dealer's column shows at least `dealers` cards."""
    cards = {card(whole(cell)) for cell in set(column.cells)} - {None}
    if column.holds_flags() or column.mostly(words.kind_of):
        return "soft" if column.holds_flags() else "kind"
    if "dealer" not in named and len(cards) >= dealers and column.mostly(lambda c: c == "0" or card(c) is not None):
        return "dealer"
    if "0" in map(whole, column.cells) and column.mostly(lambda cell: cell.isdigit() and len(cell) == 1, 1):
        return "aces" if len(cards) < KINDS - 1 else None  # From 0 to 9, it may be an index of cards or totals.
    if column.lists_cards():
        return "cards"
    return "total" if column.mostly(lambda c: c.isdigit() or (c[:1] != "-" and label(c, words.PAIRS))) else None


def _number_totals(column: Column, order: Order) -> None:
    """If the column only numbers the totals, `--columns` must say which they are."""
    numbers = {int(text) for cell in set(column.cells) if re.fullmatch(r"[0-9]{1,9}", text := whole(cell))}
    high = numbers - {*range(HIGHEST_TOTAL + 1), *range(33, 100, 11), 1010, 1111}  # 88 is a pair.
    if order.totals and numbers == set(range(len(order.totals))):
        totals = {str(index): str(total) for index, total in enumerate(order.totals)}
        column.cells = [totals.get(whole(cell), cell) for cell in column.cells]
    elif numbers == set(range(21)):
        order.assumed["totals"] = [["0-20"], ["1-21"]]
    elif len(high) > 1 or (numbers & {0, 1} and 11 < max(numbers) < 20):
        span = f"{shown(column.title or 'state')} runs from {min(numbers)} to {max(numbers)}"
        raise CardlabError(f"{span}, so it is an index and no total; write each state's total and dealer's card")
