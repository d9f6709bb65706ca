"""A CSV, TSV or xlsx file as rows of text."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardlab.core import storage
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.text import decode, tidy
from cardlab.games.blackjack.hands import ACE, CARD_NAMES, TEN

_MAX_BYTES = 1 << 25
_MAX_UNPACKED_BYTES = 1 << 28
_MAX_ROWS, _MAX_COLUMNS = 200_000, 100

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CARDS = {name.lower(): card for card, name in enumerate(CARD_NAMES)}
_CARDS |= dict.fromkeys(("1", "11", "ace", "1/11", "a/11", "a(11)", "a(1)"), ACE)
_CARDS |= dict.fromkeys(
    ("t", "x", "ten", "j", "q", "k", "10-k", "t-k", "10/j/q/k", "t/j/q/k", "10,j,q,k", "10/face"), TEN
)


class Row(NamedTuple):
    where: str  # for messages: "row 3"
    cells: list[str]


Grid = list[Row]


class Strategy(NamedTuple):
    policy: np.ndarray  # as the solver takes it
    notes: list[str]  # each thing that was filled in, or read in a way that the user should know of


def card(text: str) -> int | None:
    """The blackjack card that a cell names, if it names one."""
    return _CARDS.get(re.sub(r"^(dealer|vs\.?|d|x(?=\d)|up)_?(?=.)|[.,]0+$", "", text.lower().replace(" ", "")))


def readings(path: Path, sheet: str | None) -> list[Grid]:
    """A workbook's rows, or a text file's under each separator that it might use."""
    content = storage.read_bytes(path, _MAX_BYTES)
    if content.startswith(b"PK\x03\x04"):
        return [_workbook(content, sheet)]
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise CardlabError("this is an old .xls workbook, or an encrypted one; save it as xlsx or CSV")
    text = decode(content)
    grids = []
    for separator in "\t;,| ":
        if separator in text:
            reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
            try:
                grids.append(_grid(("line ", reader.line_num, cells) for cells in reader))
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
            rows: list[tuple[str, int, Any]] = []
            for page in book.worksheets:
                if page.title == sheet or (sheet is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # Some programs write wrong ones.
                    cells = itertools.islice(page.iter_rows(values_only=True), _MAX_ROWS + 1)
                    rows.append(("the name of sheet ", len(rows), [page.title]))  # which may say "soft"
                    rows += [(f"sheet {page.title!r}, row ", number, row) for number, row in enumerate(cells, 1)]
    except CardlabError:
        raise
    except Exception as error:  # openpyxl raises many kinds for a damaged file.
        raise CardlabError(f"this is not a readable xlsx workbook: {error}") from None
    return _grid(rows)


def _grid(rows: Any) -> Grid:
    grid = []
    for prefix, number, values in rows:
        cells = [_text(value) for value in values[:_MAX_COLUMNS]]
        if any(cells):
            grid.append(Row(f"{prefix}{number}", cells))
        if len(grid) > _MAX_ROWS:
            raise CardlabError(f"it has over {_MAX_ROWS:,} rows")
    used = {index for row in grid for index, cell in enumerate(row.cells) if cell}  # Empty columns are spacers.
    return [Row(row.where, [cell for index, cell in enumerate(row.cells) if index in used]) for row in grid]


def _text(value: Any) -> str:
    if isinstance(value, datetime.date):  # A spreadsheet took a range such as 5-8 for a date.
        return f"{value.day}-{MONTHS[value.month - 1]}"
    return "" if value is None else re.sub(r"""^="(.*)"$|^'(.*?)'?$""", r"\1\2", tidy(str(value)))


def transposed(grid: Grid) -> Grid:
    columns = itertools.zip_longest(*(row.cells for row in grid[:_MAX_COLUMNS]), fillvalue="")
    return [Row(f"column {number}", list(cells)) for number, cells in enumerate(columns, 1)]
