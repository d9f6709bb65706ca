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
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardlab.core import storage
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.text import decode, tidy
from cardlab.games.blackjack.hands import ACE, CARD_NAMES, TEN

MAX_BYTES = 1 << 25
_MAX_UNPACKED_BYTES = 1 << 28
MAX_ROWS, _MAX_COLUMNS = 200_000, 100

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CARDS = {name.lower(): card for card, name in enumerate(CARD_NAMES)}
_CARDS |= {word: card for card, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 1)}
_CARDS |= dict.fromkeys(("1", "11", "ace", "1/11", "a/11", "a(11)", "a(1)"), ACE)
_CARDS |= dict.fromkeys(
    (
        "t",
        "x",
        "ten",
        "j",
        "q",
        "k",
        "jack",
        "queen",
        "king",
        "10-k",
        "t-k",
        "10/j/q/k",
        "t/j/q/k",
        "10,j,q,k",
        "10/face",
    ),
    TEN,
)


class Row(NamedTuple):
    where: str  # for messages: "row 3"
    cells: list[str]


Grid = list[Row]


class Source(NamedTuple):
    """One table: a file, or a part of one."""

    grids: list[Grid]  # its rows, under each separator that it might use
    section: str | None = None  # the kind of hand that its name gives it
    notes: tuple[str, ...] = ()


class Strategy(NamedTuple):
    policy: np.ndarray  # as the solver takes it
    notes: list[str]  # each thing that was filled in, or read in a way that the user should know of


@functools.lru_cache(maxsize=1000)
def card(text: str) -> int | None:
    """The blackjack card that a cell names, if it names one."""
    return _CARDS.get(re.sub(r"^(dealer|vs\.?|d|x(?=\d)|up)_?(?=.)|[.,]0+$", "", text.lower().replace(" ", "")))


def number(text: str) -> float | None:
    """The number in a cell, however a spreadsheet shows it."""
    plain = (
        re.sub(r"^\(([01],\d+%?|[^,]*)\)$|^([\d.,]+)-$", r"-\1\2", text.replace(" ", ""))
        .replace(",", ".")
        .replace("_", "?")
    )
    try:
        value = float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        return None
    return None if math.isnan(value) else value


def readings(path: Path, sheet: str | None) -> list[Grid]:
    return grids_in(storage.read_bytes(path, MAX_BYTES), sheet)


def grids_in(content: bytes, sheet: str | None) -> list[Grid]:
    """A workbook's rows, or a text file's under each separator that it might use."""
    if content.startswith(b"PK\x03\x04"):
        return [_workbook(content, sheet)]
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise CardlabError("this is an old .xls workbook, or an encrypted one; save it as xlsx or CSV")
    text = re.sub(r"(?m)^(?=.*[|+])[ |:+=-]+$", "", io.StringIO(decode(content), None).read())  # Markdown's rules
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


def _workbook(content: bytes, sheet: str | None) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise CardlabError("the workbook unpacks to over 256 MiB")
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            if sheet is not None and sheet not in book.sheetnames:
                raise CardlabError(f"there is no sheet {shown(sheet)}; {suggest(sheet, book.sheetnames)}")
            return grid_of(
                row
                for page in book.worksheets
                if page.title == sheet or (sheet is None and page.sheet_state == "visible")
                for row in _rows(page)
            )
    except CardlabError:
        raise
    except Exception as error:  # openpyxl raises many kinds for a damaged file.
        raise CardlabError(f"this is not a readable xlsx workbook: {error}") from None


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
