"""A strategy chart, as records: the dealer's cards run across, and the player's hands down."""

import functools
import itertools
from dataclasses import dataclass, field

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.grading.reader import words
from cardlab.grading.reader.grids import Grid, Row, transposed
from cardlab.grading.reader.labels import label
from cardlab.grading.reader.order import ACE_LAST, Order, legend_in
from cardlab.grading.reader.records import Record
from cardlab.grading.reader.words import FLAGS, action, card, holds_moves, move_number, number

_SHIFTS = (0, 1, 2, 3, 4, -1, -2, -3)  # A label or a title may have fallen into several cells, as an unquoted A,7 does.


@dataclass
class _Block:
    """The columns under one run of the dealer's cards, and the columns that hold their labels."""

    header: list[str]
    names: slice
    start: int
    end: int
    dealers: list[int]
    kind: Record = field(default_factory=dict)  # what headings and earlier rows have said of the hands' kind
    records: list[Record] = field(default_factory=list)


def headed(grid: Grid, order: Order, has_header: bool) -> Grid | None:
    """The chart under a row of the dealer's cards, for which it may be turned or given one. None for any other grid."""
    has_moves = any(holds_moves(row.cells) for row in grid)
    if has_header and not has_moves and not dealers_in(grid[:50]):
        return None
    has_labels_across = any(len({cell for cell in row.cells if cell[1:] and label(cell)}) > 2 for row in grid[:10])
    turned = transposed(grid) if len(grid) < 60 and (has_labels_across or order.parts[:1] == ("dealer",)) else []
    for candidate in (turned, grid) if order.parts[:1] == ("dealer",) else (grid, turned):
        if (candidate is grid or len(turned) > 6) and dealers_in(candidate):
            return candidate
    for row in grid:
        if len(cards := set(map(_dealer, row.cells)) - {None}) >= KINDS - 3:
            missing = [name for dealer, name in enumerate(CARD_NAMES) if dealer not in cards]
            problem = f"has no column for {', '.join(missing)}" if missing else "must name each card once, side by side"
            raise CardlabError(f"{row.where}: the row of the dealer's cards {problem}")
    rows = [row.filled for row in grid if len(row.filled) == len(order.dealers or ACE_LAST) + 1]
    labels = {text for text, *cells in rows if label(text, words.PAIRS) and all(map(_is_move, cells))}
    if 3 * len(labels) <= len(grid) and not has_moves:
        return None
    grid = [Row(where, [""] * (holds_moves(cells) and all(map(action, cells))) + cells) for where, cells in grid]
    return [Row("the header", ["", *order.of_dealers(ACE_LAST)]), *grid]


def dealers_in(grid: Grid) -> tuple[str, ...]:
    """The first run of the dealer's cards, if there is one."""
    return next((tuple(CARD_NAMES[up] for up in block.dealers) for row in grid for block in _blocks(row.cells)), ())


def records(grid: Grid, order: Order) -> tuple[list[Record], Grid]:
    """A record for each cell, and what else the rows hold. Moves that belong to no block are an error."""
    blocks: list[_Block] = []
    current: list[_Block] = []
    remarks: Grid = []
    above: Grid = []  # the rows since the last moves, which may hold a heading
    for row in grid:
        rest, new = list(row.cells), _blocks(row.cells)
        current = [old for old in current if all(old.end < block.start or block.end < old.start for block in new)]
        taken = [block for block in current if not legend_in(row.filled) and _take(block, row, rest)]
        for block in new:
            left = max((other.end for other in (*current, *new) if other.end <= block.start), default=0)
            block.names = slice(left, block.start) if block.names.start < left < block.start else block.names
            texts = [other.cells[left : block.end] for other in (row, *reversed(above))]
            headings = (words.section(" ".join(cell for cell in cells if card(cell) is None)) for cells in texts)
            block.kind["section"] = next(filter(None, headings), order.section)
        blocks, current = blocks + new, current + new
        remarks.append(Row(row.where, rest))
        untitled = [rest[block.end :][:2] for block in taken if not any(block.header[block.end :][:1])]
        if holds_moves(rest) or any(after and action(after[0]) and not legend_in(after) for after in untitled):
            raise CardlabError(f"{row.where} has moves that stand under none of the dealer's cards")
        above = [] if taken or new else [*above[-20:], row]
    for block in blocks:
        cells = {record["action"] for record in block.records}
        if all(number(cell) is not None for cell in cells) and not all(map(_is_move, cells)):
            order.note("A block of numbers that are no moves was left out.")
            block.records.clear()
    return [record for block in blocks for record in block.records], remarks


def _is_move(cell: str) -> bool:
    return bool(action(cell)) or move_number(cell) is not None


@functools.lru_cache(maxsize=4096)
def _dealer(title: str) -> int | None:
    """The card that a column's title ends in, as `Dealer shows 7` does."""
    is_known = card(title) is not None or label(title) or words.meaning(title)
    return card(title if is_known else words.spaced(title).rpartition(" ")[2])


def _dealers(cells: list[str]) -> list[int]:
    """The cards that the cells start with, if all ten are there. Both 1 and 11, or 10 and K, may have a column."""
    run = itertools.takewhile(lambda at: _dealer(at[1]) is not None and at[1] not in cells[: at[0]], enumerate(cells))
    cards = [dealer for _, cell in run if (dealer := _dealer(cell)) is not None]
    return cards if len(set(cards)) == KINDS else []


def _blocks(cells: list[str]) -> list[_Block]:
    """Each run of the dealer's cards in a row. Charts may stand side by side, and may share their labels."""
    if (first := _dealers(cells[:20])) and not _dealers(cells[1:20]):  # No cell stands before the cards.
        if any(cell and words.meaning(cell) in ("total", "cards") for cell in cells[len(first) :][:1]):
            return [_Block(cells, slice(len(first), len(first) + 1), 0, len(first), first)]
        cells = ["", *cells]
    blocks: list[_Block] = []
    start = 1
    while start + KINDS <= len(cells):
        if dealers := _dealers(cells[start : start + 20]):
            left, end = blocks[-1].end if blocks else 0, start + len(dealers)
            blocks.append(_Block(cells, slice(left, start) if left < start else blocks[-1].names, start, end, dealers))
        start += len(dealers) or 1
    return blocks


def _hand(block: _Block, cells: list[str]) -> Record:
    """The cells before a row's moves, as the label of its hand and what they say of its kind."""
    titles, names, kind = block.header[block.names], [], dict(block.kind)
    for place, (title, cell) in enumerate(itertools.zip_longest(titles, cells, fillvalue="")):
        is_index = place == 0 and not title and cell.isdigit() and any(titles) and any(cells[1:])
        if cell.lower() in FLAGS and len(titles) > 1 and (flag := words.meaning(title)) in ("soft", "hard", "pair"):
            kind[flag] = cell
        elif sum(map(bool, cells)) > 1 and cell.isascii() and (section := words.kind_of(cell)):
            kind["section"] = section
        elif cell and not is_index:
            names.append(cell)
    if len(names) > 1 and not label(" ".join(names)) and not any(map(str.isdigit, names[0])):
        del names[0]  # a heading that names no kind, in a column of its own
    return kind | {"total": " ".join(names)}


def _shift(block: _Block, cells: list[str]) -> int:
    """How far a row's moves stand from the dealer's cards: the first place where they follow a label and end."""
    for shift in _SHIFTS if block.names.stop == block.start else ():
        moves = cells[max(block.start + shift, 0) : block.end + shift]
        alike = all(map(action, filter(None, moves))) or None not in map(move_number, filter(None, moves))
        outside = [*map(action, cells[block.start : block.start + shift]), _is_move(cells[block.end + shift])]
        if alike and (all(moves) if shift < 0 else any(moves) or not shift) and not any(outside):
            hand = _hand(block, cells[block.names.start : max(block.start + shift, 0)])
            if label(hand["total"], hand["section"] or None):
                return shift
    return 0


def _take(block: _Block, row: Row, rest: list[str]) -> bool:
    """Add the row's cells to the block, and clear them in `rest`. A heading or a remark is not taken."""
    cells = row.cells + [""] * (block.end + len(_SHIFTS))
    shift = _shift(block, cells)
    names, under = slice(block.names.start, block.names.stop + shift), slice(block.start + shift, block.end + shift)
    hand = _hand(block, cells[names])
    said = sorted((dealer, cell) for dealer, cell in zip(block.dealers, cells[under], strict=True) if cell)
    moves = [cell for _, cell in said]
    named = moves and label(hand["total"], hand["section"] or None)
    if not moves or not (named or _are_moves(moves, hand["total"])):
        block.kind["section"] = words.section(" ".join([*cells[names], *moves])) or block.kind["section"]
        return False
    if action(hand["total"]) and not named:
        raise CardlabError(f"{row.where} has moves, but names no hand")
    if not shift:  # A kind in a column of its own holds until the next one, as in merged cells.
        block.kind = {name: cell for name, cell in hand.items() if name != "total"}
    gaps = sorted(set(range(KINDS)) - {dealer for dealer, _ in said})
    # A row may leave gaps between its splits, doubles or surrenders. One that just stops lost cells, or merged them.
    stops = all(cells[under][: len(moves)]) and (len(row.cells) < under.stop or len(moves) == 1)
    if gaps and (stops or {"H", "S"} & set(map(action, moves))) and all(action(c) or c.isalpha() for c in moves):
        raise CardlabError(f"{row.where}: {hand['total']} against {CARD_NAMES[gaps[0]]} is empty; write H or S")
    hand |= {"where": row.where, "row": "partial" if gaps or "N" in map(action, moves) else "whole"}
    block.records += [hand | {"dealer": CARD_NAMES[dealer], "action": cell} for dealer, cell in said]
    for taken in (names, under):
        rest[taken] = [""] * len(rest[taken])
    return True


def _are_moves(cells: list[str], text: str) -> bool:
    """Whether the cells after an unknown label look like moves, known or not, and not like figures or prose."""
    short = [cell for cell in cells if _is_move(cell) or (text and number(cell) is None and " " not in cell)]
    return len(short) - len(set(short)) >= KINDS // 2 or (text[-1:].isdigit() and all(map(action, cells)))
