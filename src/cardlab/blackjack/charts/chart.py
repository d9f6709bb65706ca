"""A strategy chart: the dealer's cards across, and the player's hands down."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cardlab.blackjack.charts import headers, labels, legend
from cardlab.blackjack.charts.choices import OBVIOUS, Choices, span
from cardlab.blackjack.charts.columns import FLAGS
from cardlab.blackjack.charts.labels import BY_TOTAL, HARD, SOFT, Label
from cardlab.blackjack.charts.legend import Legend
from cardlab.blackjack.charts.order import Note, Order, code_in
from cardlab.blackjack.charts.sheets import Grid, Row, Strategy, card
from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS, TEN
from cardlab.games.blackjack.rules import Rules

__all__ = ["OBVIOUS", "explain_header", "gather", "headed", "read", "span"]

_WIDTHS = range(KINDS + 3, KINDS - 1, -1)  # J, Q and K may have columns of their own.


@dataclass
class _Block:
    """The columns under a header, and the columns before them, which hold the labels."""

    left: int
    start: int
    dealers: list[int]
    titles: list[str]  # of the label columns
    section: str | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.dealers)


class _Line(NamedTuple):
    """One hand's moves."""

    where: str
    text: str
    section: str | None
    cells: list[tuple[int, str]]  # with the dealer's card of each


def _dealers(cells: list[str]) -> list[int]:
    """The dealer's cards, if the cells start with all of them."""
    for width in _WIDTHS:
        cards = [dealer for cell in cells[:width] if (dealer := card(cell)) is not None]
        if len(set(cells[:width])) == len(cards) == width == KINDS - 1 + cards.count(TEN) and len(set(cards)) == KINDS:
            return cards
    return []


def _blocks(row: Row) -> list[_Block]:
    """Each run of the dealer's cards in a row. Charts may stand side by side."""
    cells, blocks, left, start = row.cells, [], 0, 1
    if sum(card(cell) is not None for cell in cells) < KINDS:
        return []
    if (first := _dealers(cells)) and card("".join(cells[len(first) : len(first) + 1])) is None:
        cells = ["", *cells]  # The header has no cell above the labels.
    while start + KINDS <= len(cells):
        if dealers := _dealers(cells[start:]):
            blocks.append(_Block(left, start, dealers, cells[left:start]))
            left = start = start + len(dealers)
        start += 1
    return blocks


def explain_header(grid: Grid) -> None:
    """Raise an error for a row that is nearly a header."""
    for row in grid:
        cards = [card(cell) for cell in row.cells]
        if len(set(cards) - {None}) >= KINDS - 3:
            missing = [name for dealer, name in enumerate(CARD_NAMES) if dealer not in cards]
            problem = f"has no column for {', '.join(missing)}" if missing else "must name each card once, side by side"
            raise CardlabError(f"{row.where}: the row of the dealer's cards {problem}")


def headed(grid: Grid, order: Order, note: Note) -> Grid:
    """A chart that lacks the row of the dealer's cards, with that row. Any other grid is returned as it is."""
    dealers = order.dealers or (*CARD_NAMES[1:], CARD_NAMES[0])
    rows = [row.cells for row in grid if len(row.cells) == len(dealers) + 1]
    moves = all(labels.action(cell) or code_in(cell) is not None for cells in rows for cell in cells[1:])
    if 2 * len(rows) <= len(grid) or not moves or sum(bool(labels.label(cells[0], None)) for cells in rows) < 2:
        return grid
    if not order.dealers:
        note("The dealer's cards were read as 2 to 10, then A. If A is first, give --columns A,2,3,4,5,6,7,8,9,10.")
    return [Row("the header", ["", *dealers]), *grid]


def read(grid: Grid) -> Strategy | None:
    """The strategy in one grid, or None if it has no row of the dealer's cards."""
    choices = Choices()
    return choices.strategy(Rules()) if gather(grid, choices, Order()) else None


def gather(grid: Grid, choices: Choices, order: Order, section: str | None = None) -> bool:
    """Add the chart's cells to `choices`. False if the grid has no row of the dealer's cards."""
    if not any(_blocks(row) for row in grid[:200]):
        return False
    key, grid = legend.take(grid, choices.note)
    lines = list(_lines(grid, key, section))
    numbered = order.of_codes((cell for line in lines for _, cell in line.cells if cell not in key), choices.note)
    under = {
        heading: labels.labels_of((line.text for line in lines if line.section == heading), heading)
        for heading in {line.section for line in lines}
    }
    rows = [(line, label) for line in lines if (label := under[line.section][line.text])]
    _check_s(rows, key)
    for line, label in rows:
        for dealer, cell in sorted(line.cells) if label.cards or label.totals.start <= 21 else ():  # not a bust hand
            action = key.get(cell.lower()) or labels.action(numbered.get(cell, cell))
            if action is None or (action.move == BY_TOTAL and not label.cards):
                hint = "write H or S, or add a legend such as X = surrender" if action is None else "only a pair splits"
                at = f"{line.where}: {line.text} against {CARD_NAMES[dealer]}"
                raise CardlabError(f"{at} is {f'{shown(cell)}; {hint}' if cell else 'empty; write H or S'}")
            choices.add_cell(label, dealer, action, line.where)
    return True


def _check_s(rows: list[tuple[_Line, Label]], key: Legend) -> None:
    """S may mean split or surrender in a chart that has another word for stay."""
    used = {cell.lower() for line, _ in rows for _, cell in line.cells} - key.keys()
    high = {cell.lower() for line, label in rows if max(label.totals, default=0) >= 17 for _, cell in line.cells}
    if "s" in used - high and (other := sorted(used & {"st", "stay", "stand", "stick"})):
        raise CardlabError(f"the chart has both S and {other[0].upper()}; add a line such as S = split or S = stay")


def _lines(grid: Grid, key: Legend, section: str | None) -> Iterator[_Line]:
    blocks: list[_Block] = []
    above: list[Row] = []  # the rows since the last moves, which may hold a heading
    for row in grid:
        if header := _blocks(row):
            blocks = header
            for block in blocks:
                texts = [row.cells[block.left : block.start]]
                texts += [other.cells[block.left : block.end] for other in reversed(above)]
                headings = (labels.section(" ".join(cell for cell in cells if card(cell) is None)) for cells in texts)
                block.section = next(filter(None, headings), section)
            above = []
        elif lines := [line for block in blocks if (line := _line(block, row, key))]:
            yield from lines
            above = []
        else:
            above.append(row)


def _names(block: _Block, cells: list[str]) -> list[str]:
    """The cells that name a row's hand. Those that name its kind set the block's section."""
    names = []
    for place, (title, cell) in enumerate(itertools.zip_longest(block.titles, cells, fillvalue="")):
        is_index = place == 0 and not title and cell.isdigit() and any(block.titles) and any(cells[1:])
        if cell.lower() in FLAGS and len(block.titles) > 1 and headers.meaning(title) == "soft":
            block.section = SOFT if FLAGS[cell.lower()] else HARD
        elif cell and not is_index:
            names.append(cell)
    if len(names) > 1 and not any(character.isdigit() for character in names[0]) and card(names[0]) is None:
        block.section = labels.section(names.pop(0)) or block.section  # a heading in a column of its own
    return names


def _line(block: _Block, row: Row, key: Legend) -> _Line | None:
    """None for a row that holds no moves, such as a heading or a remark."""
    start, width, cells = block.start, len(block.dealers), row.cells + [""] * (block.end + 2)
    is_word = [bool(cell.lower() in key or labels.action(cell)) and not cell.isdigit() for cell in cells]
    if card(cells[start].rstrip("+")) is not None and is_word[start + width]:
        start += 1  # An unquoted `A,7` took two cells.
    names, moves = _names(block, cells[block.left : start]), cells[start : start + width]
    text = ",".join(names)
    if labels.label(text, block.section) is None:
        if sum(is_word[start : start + width]) + sum(code_in(cell) is not None for cell in moves) > width // 2:
            raise CardlabError(
                f"{row.where}: {shown(text)} is not a hand; write 16, hard 16, A7, soft 18, 13-16 or 17+"
            )
        block.section = labels.section(" ".join(cells[block.left : start + width])) or block.section
        return None
    if is_word[start + width] and labels.label(cells[start + width], None) is None:
        raise CardlabError(f"{row.where}: {text} has more moves than the dealer has cards")
    return _Line(row.where, text, block.section, list(zip(block.dealers, moves, strict=True)))
