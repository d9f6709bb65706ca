"""A CSV, TSV, Markdown or xlsx file as rows of text, which every other form of a strategy is turned into."""

import csv
import datetime
import functools
import io
import itertools
import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.text import tidy
from cardlab.games.blackjack.hands import ACE, CARD_NAMES, TEN

MAX_BYTES = 1 << 25
_MAX_TAGS = 2_500_000  # of a workbook's XML. A cell takes one or two, and openpyxl holds a whole row's at once.
MAX_ROWS, _MAX_COLUMNS = 200_000, 100

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CARDS = {name.lower(): card for card, name in enumerate(CARD_NAMES)}
_CARDS |= {word: card for card, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 1)}
_CARDS |= dict.fromkeys(("1", "11", "ace"), ACE)
_CARDS |= dict.fromkeys(("t", "x", "ten", "j", "q", "k", "jack", "queen", "king", "face"), TEN)


class Row(NamedTuple):
    where: str  # for messages: "row 3"
    cells: list[str]


Grid = list[Row]


@functools.lru_cache(maxsize=1000)
def card(text: str) -> int | None:
    """The blackjack card that a cell names, if it names one. It may do so in several ways, as in `10/J/Q/K`."""
    text = re.sub(r"^(dealer|vs\.?|d|x(?=\d)|up)_?(?=.)|[.,]0+$", "", text.lower().replace(" ", ""))
    names = re.split(r"[-/,(]", text.removesuffix(")") if "(" in text else text)
    cards = set(map(_CARDS.get, names))
    return cards.pop() if len(cards) == 1 and len(set(names)) == len(names) else None


def number(text: str) -> float | None:
    """The number in a cell, however a spreadsheet shows it."""
    plain = re.sub(r"^\(([01],\d+%?|[^,]*)\)$|^([\d.,]+)-$", r"-\1\2", text.replace(" ", ""))
    plain = plain.replace(",", ".").replace("_", "?")
    try:
        value = float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        return None
    return None if math.isnan(value) else value


def grids_in(text: str) -> list[Grid]:
    """A text's rows, under each separator that it might use."""
    text = re.sub(r"(?m)^(?=.*[|+])[ |:+=-]+$", "", io.StringIO(text, None).read())  # Markdown's rules
    text = re.sub(r"(?m)^(\([^()\n]*\)) ?(?::|->) ?", r"\1\t", text)  # a dict, printed one state to a line
    grids = []
    for separator in "\t;,| ":
        if separator in text or separator == " ":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            try:
                grids.append(grid_of(Row(f"line {reader.line_num}", cells) for cells in reader))
            except csv.Error:
                continue
    return grids


def workbook(content: bytes, sheet: str | None) -> Grid:
    import openpyxl

    archive, tags = zipfile.ZipFile(io.BytesIO(content)), 0
    for part in map(archive.open, archive.namelist()):
        while chunk := part.read(1 << 20):
            if (tags := tags + chunk.count(b"<") - chunk.count(b"</")) > _MAX_TAGS:
                raise CardlabError("the workbook has over a million cells, full or empty; save the strategy alone")
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        if sheet is not None and sheet not in book.sheetnames:
            raise CardlabError(f"there is no sheet {shown(sheet)}; {suggest(sheet, book.sheetnames)}")
        pages = [book[sheet]] if sheet else [page for page in book.worksheets if page.sheet_state == "visible"]
        return grid_of(row for page in pages for row in _rows(page))


def _rows(page: Any) -> Iterator[tuple[str, Sequence[Any]]]:
    yield f"the name of sheet {page.title!r}", [page.title]  # which may say "soft"
    page.reset_dimensions()  # Some programs write wrong ones.
    rows = page.iter_rows(max_col=_MAX_COLUMNS, values_only=True)  # Else one far cell makes a row 16,384 wide.
    for line, values in enumerate(itertools.islice(rows, MAX_ROWS + 1), 1):
        if values.count(None) < len(values):
            yield f"sheet {page.title!r}, row {line}", values


def grid_of(rows: Iterable[tuple[str, Sequence[Any]]]) -> Grid:
    """Places and their values as tidy text, without empty rows and columns."""
    grid = []
    for where, values in rows:
        cells = ["" if value is None else _text(value) for value in values[:_MAX_COLUMNS]]
        if any(cells):
            grid.append(Row(where, cells))
        if len(grid) > MAX_ROWS:
            raise CardlabError(f"it has over {MAX_ROWS:,} rows")
    used = {index for row in grid for index, cell in enumerate(row.cells) if cell}
    return [Row(row.where, [cell for index, cell in enumerate(row.cells) if index in used]) for row in grid]


def _text(value: Any) -> str:
    if isinstance(value, datetime.date):  # A spreadsheet took a range such as 5-8 for a date.
        return f"{value.day}-{MONTHS[value.month - 1]}"
    return re.sub(r"""^="(.*)"$|^'(.*?)'?$|^(?:\*\*|`)(.*?)(?:\*\*|`)$""", r"\1\2\3", tidy(str(value)))


def trimmed(grid: Grid) -> Grid:
    """The rows without the empty cells at their ends."""
    return [Row(where, cells[: max(i for i, cell in enumerate(cells, 1) if cell)]) for where, cells in grid]


def transposed(grid: Grid) -> Grid:
    columns = itertools.zip_longest(*(row.cells for row in grid[:_MAX_COLUMNS]), fillvalue="")
    return [Row(f"column {place}", list(cells)) for place, cells in enumerate(columns, 1)]
