"""Naming the columns that a header leaves unnamed: by `--columns`, or else by what they hold."""

import collections
import functools
import re
from collections.abc import Callable

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack.hands import KINDS
from cardlab.grading.reader import labels
from cardlab.grading.reader.choices import COUNTS, OF_HAND
from cardlab.grading.reader.headers import NUMBERED, UNNAMED, Column
from cardlab.grading.reader.labels import PAIRS
from cardlab.grading.reader.order import MOVES, Order
from cardlab.grading.reader.sheets import card, number

FLAGS = dict.fromkeys(("1", "true", "yes", "y", "t"), True) | dict.fromkeys(("0", "false", "no", "n", "f"), False)
HIGHEST_TOTAL = 32  # Gymnasium's bust hands reach 31.


@functools.lru_cache(maxsize=4096)
def whole(text: str) -> str:
    """`16.0` or `1.6e+01` as `16`. Any other text only loses its capitals."""
    value = number(text) if re.fullmatch(r"\d+([.,]0*|([.,]\d+)?e\+\d\d?)?", text[:40].lower()) else None
    return str(int(value)) if value is not None and value.is_integer() else text.lower()


def cards_in(text: str) -> list[int | None]:
    return [card(word) for word in re.findall(r"[^\s,;+/|()\[\]'\"-]+", text) if word != "0"]


def lists_cards(cells: list[str]) -> bool:
    """Whether a column holds exact cards. Only then does some hand have three."""
    return any(len(cards := cards_in(cell)) > 2 and None not in cards for cell in set(cells))


def name(columns: list[Column], order: Order, assume: bool) -> dict[str, list[str]]:
    """Each column's cells by its meaning. `assume` allows Gymnasium's order for values that have no names."""
    has_hand = any(column.name in OF_HAND for column in columns)
    for column in columns:
        if column.name == UNNAMED and _is_spare(column, columns, has_hand):
            column.name = None
    named: dict[str, list[str]] = {}
    unnamed: list[Column] = []
    for column in columns:
        pieces = _pieces(column) if column.name in (UNNAMED, NUMBERED, "value") else [column]
        for piece in pieces:
            piece.in_key = piece is not column and not unnamed and column.name == UNNAMED and len(columns) > 1
        if len(pieces) > 1 or column.name in (UNNAMED, NUMBERED):
            unnamed += pieces
        elif column.name:
            named.setdefault(column.name, column.cells)
    has_values = len(unnamed) < 2 or not _holds_flags(unnamed[-2]) or not _holds_values(unnamed[-1])
    given = order.names if len(order.names) == len(unnamed) and order.parts and has_values else order.parts
    if unnamed and len(given) > len(unnamed):
        raise CardlabError(f"--columns names {len(given)} parts, but the table has {len(unnamed)} without a name")
    named |= {part: column.cells for part, column in zip(given, unnamed, strict=False) if part != "skip"}
    every, unnamed = unnamed, unnamed[len(given) :]

    values = _take_moves(named, unnamed)
    if given and unnamed:
        raise CardlabError(f"--columns leaves out a column that holds {shown(unnamed[0].cells[0])}")
    _name_state(named, unnamed, order)
    parts = [part for column in every for part, cells in named.items() if cells is column.cells and part not in MOVES]
    if "soft" in parts and not given:
        order.assume_parts(parts, [part in ("soft", "action") or part for part in parts])
    if "total" in named:
        named["total"] = _totals(next(c for c in (*every, *columns) if c.cells is named["total"]), order)
    if values:
        moves = order.of_values(len(values), assume and (any(column.in_key for column in every) or "dealer" in named))
        named |= {move: column.cells for move, column in zip(moves, values, strict=True)}
    return named


def _is_spare(column: Column, columns: list[Column], has_hand: bool) -> bool:
    """Whether a column only numbers the rows, or repeats what named ones say."""
    if has_hand:
        return "ace" not in column.title.lower() or any(other.name in ("soft", "aces") for other in columns)
    counts = any(column.cells == [str(first + row) for row in range(len(column.cells))] for first in (0, 1))
    rest = [other for other in columns[1:] if other.name in (UNNAMED, NUMBERED) and not _holds_values(other)]
    return counts and column is columns[0] and (len(rest) > 1 or any(len(_pieces(other)) > 1 for other in rest))


def _items(text: str) -> list[str]:
    """A tuple's items, however it is written. A tuple inside it stays whole."""
    text = re.sub(r"(?:np|numpy)\.\w+\(([^()]*)\)|np\.(True|False)_", r"\1\2", text[:500])
    text = re.sub(r"\w+ ?= ?|['\"]|(?<=[ _-])vs?\b\.?|(?<=_)vs?(?=_)", "", text)
    text = re.sub(r"^\w*[(\[]+(?<=\(\[)(.*)\]\)$|^\w*[(\[](.*)[)\]]$", r"\1\2", text)
    return re.findall(r"[(\[][^()\[\]]*[)\]]|(?:(?<!\w)-)?(?:[^\s,;:|_/()\[\]-]|(?<=\de)-)+", text)


def _pieces(column: Column, depth: int = 2) -> list[Column]:
    """A column of tuples as a column for each item."""
    distinct = set(column.cells)
    numbers = all(number(cell) is not None or not cell for cell in distinct)
    if not depth or (numbers and not column.title.lower().startswith("s")):
        return [column]
    if all(c.count("(") < 2 and (labels.label(c, None) or labels.action(c) or labels.kind_of(c)) for c in distinct):
        return [column]  # `A,7` and `soft 18` are no tuples.
    items = {cell: _items(cell) for cell in sorted(distinct)}
    lengths = {len(parts): cell for cell, parts in items.items()}
    if len(lengths) > 1 or 1 in lengths:  # The key may be a hand of any form, and then the dealer's card.
        ends = {
            cell: re.fullmatch(r"(?i)\(?(.*?)[\W_]*(?:vs?|x|[\W_])[\W_]*(\w\d?)\)?", cell[:99]) for cell in distinct
        }
        if all(end and labels.label(end[1], None) and card(end[2]) is not None for end in ends.values()):
            items = {cell: list(end.groups()) for cell, end in ends.items() if end}
        elif len(lengths.keys() - {0, 1}) > 1 and not lists_cards(column.cells):
            first, second = (f"{shown(lengths[length])} has {length}" for length in sorted(lengths)[-2:])
            raise CardlabError(f"its keys have two lengths: {first} parts, but {second}; give every state the same")
    width, count = collections.Counter(map(len, items.values())).most_common(1)[0]
    if count < 0.9 * len(items) or (width < 2 and not column.cells[0].endswith(")")):
        return [column]
    rows = [items[cell] if len(items[cell]) == width else [cell] * width for cell in column.cells]
    name = NUMBERED if column.name == "value" else UNNAMED
    pieces = [Column(column.title, name, list(cells)) for cells in zip(*rows, strict=True)]
    return [smaller for piece in pieces for smaller in _pieces(piece, depth - 1)]


def _mostly(column: Column, fits: Callable[[str], object], share: float = 0.9) -> bool:
    counts = collections.Counter(column.cells)
    return sum(count for cell, count in counts.items() if fits(whole(cell))) >= share * len(column.cells)


def _holds_values(column: Column) -> bool:
    numbers = [value for cell in set(column.cells) if (value := number(cell)) is not None]
    fractions = any(value < 0 or not value.is_integer() for value in numbers)
    return fractions and not column.in_key and not _mostly(column, lambda cell: labels.label(cell, None))


def _holds_flags(column: Column) -> bool:
    return _mostly(column, FLAGS.__contains__)


def _are_one_hot(first: Column, second: Column) -> bool:
    return all({whole(one), whole(other)} == {"0", "1"} for one, other in zip(first.cells, second.cells, strict=True))


def _take_moves(named: dict[str, list[str]], unnamed: list[Column]) -> list[Column]:
    """Name the action's column, if there is one, and return the columns that hold a value for each move."""
    if "hit" in named and "stay" in named:
        unnamed[:] = [column for column in unnamed if column.name != NUMBERED]
        return []
    all_numbered = not named and all(column.name == NUMBERED for column in unnamed[1:]) and len(unnamed) > 3
    first = next((place for place, column in enumerate(unnamed) if _holds_values(column)), len(unnamed))
    values = [column for column in unnamed if column.name == NUMBERED and not all_numbered] or unnamed[first:]
    if not values and len(unnamed) > 2 and _are_one_hot(*unnamed[-2:]):
        values = unnamed[-2:]
    values.sort(key=lambda column: re.findall(r"\d", column.title) if column.name == NUMBERED else [])  # q1, q0
    unnamed[:] = [column for column in unnamed if column not in values]
    if len(values) > 1:
        return values
    if values:
        named["value"] = values[0].cells
    if "action" in named:
        return []
    words = [c for c in unnamed if _mostly(c, labels.action) and (c is unnamed[-1] or not _holds_flags(c))]
    if unnamed and (words or "value" not in named or _ends_in_action(named, unnamed)):
        action = (words or unnamed)[-1]
        named["action"] = action.cells
        unnamed.remove(action)
        return []
    raise CardlabError(
        "it has one value for each state, which does not say what to do. If the last part of a state "
        "is the move, name the parts, such as --columns total,dealer,action"
    )


def _ends_in_action(named: dict[str, list[str]], unnamed: list[Column]) -> bool:
    """A last 0 or 1 beside a value may be the move or the usable ace, unless the state is whole without it."""
    *state, last = unnamed
    whole_state = len(state) + len(named.keys() - {"value"}) != 2 or any(map(_holds_flags, state))
    return whole_state and _mostly(last, lambda cell: cell.isdecimal() and int(cell) <= len(MOVES))


def _name_state(named: dict[str, list[str]], unnamed: list[Column], order: Order) -> None:
    if len(unnamed) == KINDS + 1 and not named.keys() & OF_HAND.keys():
        named |= {part: column.cells for part, column in zip([*COUNTS, "dealer"], unnamed, strict=True)}
        order.note("A state was read as the number held of each card from ace to 10, then the dealer's card.")
        return
    parts: list[str] = []
    for place, column in reversed(list(enumerate(unnamed, 1))):  # If two could be the dealer's, the later one is.
        part = _part(column, named)
        if part is None or part in named:
            raise CardlabError(
                f"no header explains part {place} of a state, which holds {shown(sorted(set(column.cells)))}; a state "
                "is made of the player's hand and the dealer's card. Name its parts, as in --columns total,dealer,soft"
            )
        named[part] = column.cells
        parts.insert(0, part)
    if parts and parts != ["total"]:
        how = "in Gymnasium's order" if parts == ["total", "dealer", "soft"] else "by what they hold"
        order.note(f"A state's unnamed parts were read {how}: {', '.join(parts)}.")


def _part(column: Column, named: dict[str, list[str]]) -> str | None:
    cards = {card(whole(cell)) for cell in set(column.cells)} - {None}
    if _holds_flags(column):
        return "soft"
    if _mostly(column, labels.kind_of):
        return "kind"
    if "dealer" not in named and len(cards) == KINDS and _mostly(column, lambda c: c == "0" or card(c) is not None):
        return "dealer"
    if "0" in map(whole, column.cells) and _mostly(column, lambda cell: cell.isdigit() and len(cell) == 1, 1):
        return "aces" if len(cards) < KINDS - 1 else None  # From 0 to 9, it may be an index of cards or totals.
    if lists_cards(column.cells):
        return "cards"
    return "total" if _mostly(column, lambda c: c.isdigit() or (c[:1] != "-" and labels.label(c, PAIRS))) else None


def _totals(column: Column, order: Order) -> list[str]:
    """The column's totals. If it only numbers the states, `--columns` must say which totals they are."""
    numbers = {int(text) for cell in set(column.cells) if re.fullmatch(r"[0-9]{1,9}", text := whole(cell))}
    if order.totals and numbers == set(range(len(order.totals))):
        totals = {str(index): str(total) for index, total in enumerate(order.totals)}
        return [totals.get(whole(cell), cell) for cell in column.cells]
    if numbers == set(range(21)):
        order.assumed["totals"] = [["0-20"], ["1-21"]]
    pairs = {11 * value for value in range(2, 10)} | {1010, 1111}
    high = [number for number in numbers - pairs if number > HIGHEST_TOTAL]
    if len(high) > 1 or (numbers & {0, 1} and 11 < max(numbers) < 20):
        raise CardlabError(
            f"{shown(column.title) if column.title else 'the column of states'} runs from {min(numbers)} to "
            f"{max(numbers)}, so it is an index and no total; write each state's total, dealer's card and usable ace"
        )
    return column.cells
