"""A strategy chart: the dealer's cards across, and the player's hands down."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from cardlab.blackjack.charts import labels
from cardlab.blackjack.charts.labels import BY_TOTAL, HARD, SOFT
from cardlab.blackjack.charts.sheets import Grid, Row, Strategy, card
from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.games.blackjack.rules import HIT, STAY

_TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}
# Where a chart may stop: every chart hits up to the first total, and stays from the second.
OBVIOUS = {HARD: (11, 17), SOFT: (12, 19)}
_CASINO_NOTES = {
    "double": "There is no doubling here: D and Dh were read as hit, and Ds as stay.",
    "surrender": "There is no surrender here: R and Rh were read as hit, and Rs as stay.",
    "split": "There is no splitting here: a pair that the chart splits is played by its total.",
}


@dataclass
class _Block:
    """Ten columns under a header, and the columns before them, which hold the labels."""

    left: int
    start: int
    dealers: list[int]
    section: str | None = None


@dataclass
class _Chart:
    rows: dict[tuple[str | None, int], tuple[list[int], str]] = field(default_factory=dict)  # -> moves, where
    notes: dict[str, None] = field(default_factory=dict)  # a set that keeps its order

    def add(self, key: tuple[str | None, int], name: str, moves: list[int], where: str) -> None:
        earlier, place = self.rows.setdefault(key, (moves, where))
        if earlier != moves:
            dealer = next(CARD_NAMES[d] for d in range(KINDS) if earlier[d] != moves[d])
            raise CardlabError(f"{place} and {where} disagree about {name} against {dealer}")


def _blocks(row: Row) -> list[_Block]:
    """Each run of the dealer's ten cards in a row. Charts may stand side by side."""
    cards = [card(cell) for cell in row.cells]
    blocks, left, start = [], 0, 1
    if len(cards) >= KINDS and set(cards[:KINDS]) == set(range(KINDS)) and cards[KINDS : KINDS + 1] in ([], [None]):
        cards = [None, *cards]  # The header has no cell above the labels.
    while start + KINDS <= len(cards):
        dealers = [dealer for dealer in cards[start : start + KINDS] if dealer is not None]
        if len(set(dealers)) == KINDS and start > left:
            blocks.append(_Block(left, start, dealers))
            left = start = start + KINDS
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


def read(grid: Grid) -> Strategy | None:
    """None if the grid has no row of the dealer's cards."""
    if not any(_blocks(row) for row in grid[:200]):
        return None
    chart, blocks, heading = _Chart(), list[_Block](), None
    for row in grid:
        if header := _blocks(row):
            blocks = header
            for block in blocks:
                above = heading and labels.section(" ".join(heading.cells[block.left : block.start + KINDS]))
                block.section = labels.section(" ".join(row.cells[block.left : block.start])) or above or None
            heading = None
        elif any([_read_row(chart, block, row) for block in blocks]):  # noqa: C419 - every block must read it
            heading = None
        elif labels.section(" ".join(row.cells)) or len(blocks) != 1 or heading is None:
            heading = row if heading is None or not _only_names_dealer(row) else heading
    return _strategy(chart)


def _only_names_dealer(row: Row) -> bool:
    text = " ".join(row.cells).lower()
    return "dealer" in text and not any(word in text for word in (HARD, SOFT))


def _read_row(chart: _Chart, block: _Block, row: Row) -> bool:
    """Whether the row held moves. Headings and legends do not."""
    start, cells = block.start, row.cells + [""] * (block.start + KINDS + 1)
    if card(cells[start].rstrip("+")) is not None and labels.action(cells[start + KINDS]):
        start += 1  # An unquoted `A,7` took two cells.
    names = [cell for cell in cells[block.left : start] if cell]
    actions = [labels.action(cell) for cell in cells[start : start + KINDS]]
    if len(names) > 1 and not any(character.isdigit() for character in names[0]) and card(names[0]) is None:
        block.section = labels.section(names.pop(0)) or block.section  # a heading in a column of its own
    text = ",".join(names)
    label = labels.label(text, block.section)
    if label is None:
        if sum(action is not None for action in actions) >= KINDS // 2:
            raise CardlabError(
                f"{row.where}: {shown(text)} is not a hand; write 16, hard 16, A7, soft 18, 13-16 or 17+"
            )
        block.section = labels.section(" ".join(cells[block.left : start + KINDS])) or block.section
        return False
    if label.totals and label.totals.start > 21:
        return True  # Bust hands decide nothing.

    moves = [0] * KINDS
    for dealer, cell, action in zip(block.dealers, cells[start:], actions, strict=False):
        at = f"{row.where}: {text} against {CARD_NAMES[dealer]}"
        if action is None or (action.move == BY_TOTAL and not label.cards):
            raise CardlabError(f"{at} is {shown(cell) if cell else 'empty'}; write H or S")
        moves[dealer] = action.move
        if action.casino:
            chart.notes[_CASINO_NOTES[action.casino]] = None
        if not action.explicit and label.totals and label.totals[-1] >= (18 if label.kind == SOFT else 17):
            chart.notes[f"{text} has {cell}, read as hit. If it means stay otherwise, write {cell[0]}s."] = None
    if labels.action(cells[start + KINDS]) and labels.label(cells[start + KINDS], None) is None:
        raise CardlabError(f"{row.where}: {text} has more moves than the dealer has cards")
    if label.note:
        chart.notes[label.note] = None
    if label.cards:
        chart.notes["Rows for a pair or two named cards apply to just that hand, where they say hit or stay."] = None
        chart.add(
            ("cards", hands.NEXT[hands.NEXT[hands.EMPTY, label.cards[0]], label.cards[1]]), text, moves, row.where
        )
    for total in label.totals:
        chart.add((label.kind, total), f"{label.kind or 'total'} {total}", moves, row.where)
    return True


def _strategy(chart: _Chart) -> Strategy:
    bare = {total: row for (kind, total), row in chart.rows.items() if kind is None}
    by_total_alone = bare and not any(kind in _TOTALS for kind, _ in chart.rows)
    if by_total_alone:
        chart.notes["The chart has no soft rows, so each total's row was used for soft hands too."] = None
    for total, (moves, where) in bare.items():
        chart.add((HARD, total), f"hard {total}", moves, where)

    policy = np.zeros((len(hands.TOTAL), KINDS))
    for kind, totals in _TOTALS.items():
        if kind == HARD or not by_total_alone:
            rows = {total: chart.rows[kind, total][0] for total in totals if (kind, total) in chart.rows}
            _fill_ends(kind, rows, chart.notes)
        for total in totals:
            policy[(total == hands.TOTAL) & ((kind == SOFT) == hands.SOFT)] = rows[total]
    for (origin, hand), (moves, _) in chart.rows.items():
        if origin == "cards":
            policy[hand] = np.where(np.array(moves) == BY_TOTAL, policy[hand], moves)
    return Strategy(policy, list(chart.notes))


def _fill_ends(kind: str, rows: dict[int, list[int]], notes: dict[str, None]) -> None:
    if not rows:
        raise CardlabError(f"the chart has no rows for {kind} hands")
    hit_to, stay_from = OBVIOUS[kind]
    below, above = range(_TOTALS[kind].start, min(rows)), range(max(rows) + 1, 22)
    always_hits, always_stays = all(rows[min(rows)]), not any(rows[max(rows)])
    for end, move, obvious in (
        (below, HIT, min(rows) <= hit_to + 1 or (kind == SOFT and always_hits)),
        (above, STAY, max(rows) >= stay_from - 1 or always_stays),
    ):
        if end and obvious:
            rows |= {total: [move] * KINDS for total in end}
            notes[f"The chart leaves out {kind} {span(list(end))}, filled in as {'hit' if move else 'stay'}."] = None
    if missing := [total for total in _TOTALS[kind] if total not in rows]:
        raise CardlabError(f"the chart has no row for {kind} {span(missing)}")


def span(totals: list[int]) -> str:
    """[4, 5, 6, 9] as `4-6, 9`."""
    runs = [
        [total for _, total in run] for _, run in itertools.groupby(enumerate(totals), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
