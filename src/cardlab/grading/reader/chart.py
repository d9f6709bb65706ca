"""A strategy chart: the dealer's cards across, and the player's hands down."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.grading.reader import headers, labels
from cardlab.grading.reader.choices import TOTALS, Choices
from cardlab.grading.reader.columns import FLAGS, HIGHEST_TOTAL
from cardlab.grading.reader.labels import BY_TOTAL, HARD, SOFT, SURRENDER, Label
from cardlab.grading.reader.order import ACE_LAST, Legend, Order, code_in
from cardlab.grading.reader.sheets import Grid, Row, card, number


class _Line(NamedTuple):
    """One hand's moves."""

    where: str
    text: str
    section: str | None
    cells: list[tuple[int, str]]  # those that are not empty, with the dealer's card of each


@dataclass
class _Block:
    """The columns under one run of the dealer's cards, and the columns that hold their labels."""

    names: slice
    titles: list[str]  # of the label columns
    start: int
    dealers: list[int]
    section: str | None = None
    lines: list[_Line] = field(default_factory=list)
    figures: int = 0  # the number of its rows that hold numbers which are no moves

    @property
    def end(self) -> int:
        return self.start + len(self.dealers)


def holds_moves(cells: list[str]) -> bool:
    """Whether cells repeat moves, as a chart's row does and a header or a legend does not."""
    moves = [cell for cell in cells if labels.action(cell) not in (None, "N")] if len(cells) >= KINDS - 1 else []
    return len(moves) - len(set(moves)) >= KINDS // 2


def _dealers(cells: list[str]) -> list[int]:
    """The cards that the cells start with, if all ten are there. Both 1 and 11, or 10 and K, may have a column."""
    run = itertools.takewhile(lambda at: card(at[1]) is not None and at[1] not in cells[: at[0]], enumerate(cells))
    cards = [dealer for _, cell in run if (dealer := card(cell)) is not None]
    return cards if len(set(cards)) == KINDS else []


def _blocks(row: Row) -> list[_Block]:
    """Each run of the dealer's cards in a row. Charts may stand side by side, and may share their labels."""
    cells, start = row.cells, 1
    blocks: list[_Block] = []
    if _dealers(cells) and not _dealers(cells[1:]):
        cells = ["", *cells]  # The header has no cell above the labels.
    while start + KINDS <= len(cells):
        if dealers := _dealers(cells[start:]):
            left = blocks[-1].end if blocks else 0
            names = slice(left, start) if left < start else blocks[-1].names
            blocks.append(_Block(names, cells[names], start, dealers))
        start += len(dealers) or 1
    return blocks


def explain_header(grid: Grid) -> None:
    """Raise an error for a row that is nearly a header."""
    for row in grid:
        cards = [card(cell) for cell in row.cells]
        if len(set(cards) - {None}) >= KINDS - 3:
            missing = [name for dealer, name in enumerate(CARD_NAMES) if dealer not in cards]
            problem = f"has no column for {', '.join(missing)}" if missing else "must name each card once, side by side"
            raise CardlabError(f"{row.where}: the row of the dealer's cards {problem}")


def headed(grid: Grid, order: Order) -> Grid:
    """A chart that lacks the row of the dealer's cards, with that row. Any other grid is returned as it is."""
    width = len(order.dealers or ACE_LAST)
    rows = [row.cells for row in grid if len(row.cells) == width + 1 and labels.label(row.cells[0], None)]
    coded = [cells for cells in rows if all(labels.action(c) or code_in(c) is not None for c in cells[1:])]
    if 2 * len(coded) <= max(len(grid), 2) and not any(holds_moves(row.cells) for row in grid):
        return grid
    header = Row("the header", ["", *order.of_dealers(ACE_LAST)])
    return [
        header,
        *(Row(where, [""] * holds_moves(cells) * bool(labels.action(cells[0])) + cells) for where, cells in grid),
    ]


def gather(grid: Grid, choices: Choices, order: Order, section: str | None = None) -> bool:
    """Add the chart's cells to `choices`. False if the grid has no row of the dealer's cards."""
    if not any(_blocks(row) for row in grid):
        return False
    choices.shape = "a chart"
    key, grid = order.legend(grid)
    lines = []
    for block in _filled(grid, key, section):
        if block.figures > len(block.lines) and all(number(c) is not None for n in block.lines for _, c in n.cells):
            choices.note("A block of numbers that are no moves was left out.")
        else:
            lines += block.lines
    if not lines:
        raise CardlabError("no moves stand under the dealer's cards; a chart's cells are moves, such as H and S")
    codes = order.of_cells((cell for line in lines for _, cell in line.cells), key)
    found = labels.labels_of([(line.text, line.section) for line in lines])
    _check_s(lines, found, key)
    # A block that only says where to surrender may say it with yes and no.
    marks = not {"H", "S"} & {codes[cell] for line in lines if line.section == SURRENDER for _, cell in line.cells}
    for line, label in zip(lines, found, strict=True):
        meant = {cell: "R" for cell in codes if codes[cell] == "P"} if marks and line.section == SURRENDER else {}
        _add(line, label, codes | meant, choices)
    return True


def _add(line: _Line, label: Label | None, codes: dict[str, str | None], choices: Choices) -> None:
    said = {codes[cell] for _, cell in line.cells}
    if line.text == "22" and said & BY_TOTAL:
        label = labels.label("2,2", None)
    if label is None or label.totals.start > HIGHEST_TOTAL:
        fault = f"{shown(line.text)} is not a hand" if line.text else "the row has moves but no label"
        raise CardlabError(f"{line.where}: {fault}; start each row with a hand such as 16, 13-16, A7, soft 18 or 8,8")
    if not label.cards and not set(label.totals) & set(TOTALS[label.kind or HARD]):
        if not said <= {"H", "S", "N", None}:
            raise CardlabError(f"{line.where}: {shown(line.text)} was read as a total that no hand has")
        return choices.note("Rows for totals that cannot be played, such as those over 21, change nothing.")
    # A row that names only some doubles or surrenders adds them to the hand's other row.
    partial = said - {"N"} <= {"D", "R"} and ("N" in said or len(line.cells) < KINDS)
    if len(line.cells) == KINDS - 1 and said & {"H", "S"} and label.cards:  # A row that is one short lost a cell.
        raise CardlabError(f"{line.where}: {line.text} has nine moves for the dealer's ten cards")
    for dealer, cell in sorted(line.cells):
        code = codes[cell]
        if code == "N" and (not label.cards or (partial and len(said) > 1) or line.section == SURRENDER):
            continue
        if code is None or (code in BY_TOTAL and not label.cards):
            hint = "write H or S, or add a legend such as X = surrender" if code is None else "only a pair splits"
            raise CardlabError(f"{line.where}: {line.text} against {CARD_NAMES[dealer]} is {shown(cell)}; {hint}")
        choices.add_cell(label, dealer, code, line.where, partial or line.section == SURRENDER)
    return None


def _check_s(lines: list[_Line], found: list[Label | None], key: Legend) -> None:
    """S may mean split or surrender in a chart that has another word for stay."""
    used = {cell.lower() for line in lines for _, cell in line.cells} - key.keys()
    high = [line for line, label in zip(lines, found, strict=True) if label and label.totals.stop > 17]
    stays = any(cell.lower() == "s" for line in high for _, cell in line.cells)
    if "s" in used and not stays and (other := sorted(used & {"st", "stay", "stand", "stick"})):
        raise CardlabError(f"the chart has both S and {other[0].upper()}; add a line such as S = split or S = stay")


def _filled(grid: Grid, key: Legend, section: str | None) -> list[_Block]:
    """Every block with its rows. A row of moves that belongs to no block is an error."""
    blocks: list[_Block] = []
    current: list[_Block] = []
    above: list[Row] = []  # the rows since the last moves, which may hold a heading
    for row in grid:
        if header := _blocks(row):
            for block, left in zip(header, [0, *(block.end for block in header)], strict=False):
                texts = [other.cells[left : block.end] for other in (row, *reversed(above))]
                headings = (labels.section(" ".join(cell for cell in cells if card(cell) is None)) for cells in texts)
                block.section = next(filter(None, headings), section)
            blocks, current, above = blocks + header, header, []
            continue
        taken = {place for block in current for place in _take(block, row, key)}
        rest = [cell if place not in taken else "" for place, cell in enumerate(row.cells)]
        beside = [cell for place, cell in enumerate(rest) if place - 1 in taken and cell and not cell.isdigit()]
        if holds_moves(rest) or any(cell.lower() in key or labels.action(cell) for cell in beside):
            raise CardlabError(f"{row.where} has moves that stand under none of the dealer's cards")
        above = [] if taken else [*above, row]
    return blocks


def _label(block: _Block, cells: list[str]) -> str:
    """The text that names a row's hand. Cells that name its kind set the block's section."""
    names = []
    for place, (title, cell) in enumerate(itertools.zip_longest(block.titles, cells, fillvalue="")):
        is_index = place == 0 and not title and cell.isdigit() and any(block.titles) and any(cells[1:])
        if cell.lower() in FLAGS and len(block.titles) > 1 and headers.meaning(title) in (SOFT, HARD):
            block.section = SOFT if FLAGS[cell.lower()] == (headers.meaning(title) == SOFT) else HARD
        elif len(list(filter(None, cells))) > 1 and cell.isascii() and (kind := labels.kind_of(cell)):
            block.section = kind
        elif cell and not is_index:
            names.append(cell)
    if len(names) > 1 and not labels.label(",".join(names), None) and not any(map(str.isdigit, names[0])):
        del names[0]  # a heading that names no kind, in a column of its own
    return ",".join(names)


def _take(block: _Block, row: Row, key: Legend) -> list[int]:
    """Add the row to the block, and return the columns that it took. A heading or a remark takes none."""
    cells = row.cells + [""] * (block.end + 2)
    names, start, width = cells[block.names], block.start, len(block.dealers)
    is_word = [bool(cell.lower() in key or labels.action(cell)) and not cell.isdigit() for cell in cells]
    spilled = card(cells[start].rstrip("+")) is not None and not is_word[start] and any(is_word[start:][: width + 1])
    if spilled and labels.label(f"{names[-1]},{cells[start]}", None):
        names, start = [*names, cells[start]], start + 1  # An unquoted `A,7` took two cells.
    text = _label(block, names)
    said = [(dealer, cell) for dealer, cell in zip(block.dealers, cells[start:], strict=False) if cell]
    words = sum(is_word[start : start + width])
    coded = sum(code_in(cell) is not None for _, cell in said)
    if not words and coded <= width // 2 and all(number(cell) is not None or " " in cell for _, cell in said):
        is_hand = False  # The row is empty, or holds figures or a remark.
        block.figures += len(said) > width // 2
    else:
        is_hand = words + coded > width // 2 or bool(
            labels.label(text, block.section) or (words and text[-1:].isdigit())
        )
    if not is_hand:
        block.section = labels.section(" ".join([*names, *(cell for _, cell in said)])) or block.section
        return []
    block.lines.append(_Line(row.where, text, block.section, said))
    return [*range(block.names.start, block.names.stop), *range(block.start, start + width)]
