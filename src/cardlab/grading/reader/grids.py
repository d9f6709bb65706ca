"""Rows of text, which every form of a strategy is first turned into."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cardlab.core.errors import CardlabError
from cardlab.core.text import tidy
from cardlab.grading.reader import words
from cardlab.grading.reader.labels import label

MAX_ROWS, MAX_CELLS = 200_000, 3_000_000

# Text that was printed for the eye has gaps between its cells. They cannot show an empty cell, so they count less.
_GAPS = {"wide": r" {2,}", "any": r"(?:[,:]?[ \t]|->|[|&\\])+"}
_GAP_WEIGHT = 0.6


class Row(NamedTuple):
    where: str  # for messages: "line 3"
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


Grid = list[Row]


def grid_of(rows: Iterable[tuple[str, Sequence[Any]]]) -> Grid:
    """Places and their values as tidy text, without empty rows and columns."""
    grid: Grid = []
    size = 0
    for where, values in rows:
        if len(grid) > MAX_ROWS or (size := size + len(values)) > MAX_CELLS:
            raise CardlabError(f"it has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells; save the strategy alone")
        cells = [cell for value in values for cell in _cells("" if value is None else str(value))]
        if any(cells):
            grid.append(Row(where, cells))
    used = {index for row in grid for index, cell in enumerate(row.cells) if cell}
    return [Row(row.where, [cell for index, cell in enumerate(row.cells) if index in used]) for row in grid]


@functools.lru_cache(maxsize=4096)
def _cells(text: str) -> list[str]:
    """A value without its quotes or emphasis. A whole row of a chart, such as `HHSSSHHHHH`, is several cells."""
    text = re.sub(r"""^="(.*)"$|^'(.*?)'?$|^(?:\*\*|`)(.*?)(?:\*\*|`)$""", r"\1\2\3", tidy(text))
    if (first := re.fullmatch(r"(.{1,12}?) ?[:=] ?([A-Za-z]{1,2})", text)) and label(first[1], words.PAIRS):
        return [first[1], first[2]]  # the start of a row such as `16 = S,S,H`
    moves = list(text) if re.fullmatch(r"(?i)[HSDPRYN]{10}", text) else re.findall(r"[^\s,()]+", text[:200])
    is_row = len(moves) >= 10 and (all(map(words.action, moves)) or len({*map(words.card, moves)} - {None}) == 10)
    return moves if is_row else [text]


def from_text(text: str) -> Grid:
    """A text's rows, under the separator that leaves the most cells that can be understood."""
    text = re.sub("[│┃║]", "|", io.StringIO(text.replace("\0", ""), None).read())
    text = re.sub(r"(?m)^(?=.*(?:[|+─═]|--|==))[ |:+=\u2500-\u257f-]+$", "", text)  # the rules of a drawn table
    sample = "\n".join(itertools.islice((line[:2000] for line in text.split("\n") if re.search(r"\d", line)), 150))

    def merit(separator: str) -> tuple[float, int]:
        rows = [row.filled for row in grid_of(_split(sample, separator)) if len(row.filled) > 1]
        counts = [(sum(map(_is_understood, cells)), len(cells)) for cells in rows]
        understood = sum(count for count, size in counts if 2 * count >= size)  # The other rows are prose.
        return understood * (_GAP_WEIGHT if separator in _GAPS else 1), len(rows)

    return grid_of(_split(text, max([*"\t;,|", *_GAPS], key=merit)))


def _is_understood(cell: str) -> bool:
    is_tuple = cell[0] in "([{" and cell[-1] in ")]}"
    return bool(is_tuple or words.number(cell) is not None or words.action(cell) or label(cell, words.PAIRS))


def _split(text: str, separator: str) -> Iterator[Row]:
    if separator in _GAPS:
        text = "\n".join(re.sub(_GAPS[separator], "\t", line).strip("\t") for line in text.split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter="\t" if separator in _GAPS else separator, skipinitialspace=True)
    try:
        for cells in reader:
            # A tuple that was written without quotes fell into several cells.
            joined = re.sub(words.GROUP, lambda group: group[0].replace("\0", ", "), "\0".join(cells)).split("\0")
            yield Row(f"line {reader.line_num}", cells if words.holds_moves(cells[:100]) else joined)
    except csv.Error as error:
        raise CardlabError(f"line {reader.line_num} cannot be read ({error}); is a quote left open?") from None


def transposed(grid: Grid) -> Grid:
    columns = itertools.zip_longest(*(row.cells for row in grid), fillvalue="")
    return [Row(f"column {place}", list(cells)) for place, cells in enumerate(columns, 1)]
