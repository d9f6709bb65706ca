"""What a file holds, whichever program saved it. Nothing in a file is ever run or unpickled."""

import ast
import contextlib
import io
import json
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.core import storage
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.text import decode
from cardlab.grading.reader import grids, words
from cardlab.grading.reader.grids import Grid

SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".json", ".jsonl", ".yaml", ".yml", ".npy", ".npz", ".mat")
MAX_BYTES = 1 << 25

_MAX_LITERAL = 1 << 22  # Python's parser needs a hundred times the memory of its text.
_MAX_TAGS = 2_500_000  # of a workbook's XML. A cell takes one or two, and openpyxl holds a whole row's at once.
_MAX_SPAN = 20_000_000  # cells from each row's start to its last one. One far cell makes a row 16,384 wide.
_TOO_LARGE = "the workbook has over a million cells, full or empty; save the strategy alone"
_PICKLED = (
    "it holds pickled objects, which could run code and are never loaded. In your own program, call "
    "cardlab.grade(Q), or export the table: "
    'json.dump({str(state): np.asarray(values).tolist() for state, values in Q.items()}, open("q.json", "w")) '
    'for a dict, np.save("q.npy", Q) for an array of numbers, Q.to_csv("q.csv") for a data frame'
)
_UNREADABLE = {  # by how a file starts
    rb"\Z": "the file is empty",
    rb"\x80[\x02-\x05]": _PICKLED,
    rb"\xd0\xcf\x11\xe0": "this is an old .xls workbook, or an encrypted one; save it as xlsx or CSV",
    rb"\x89PNG|\xff\xd8\xff|%PDF|\s*<(table|html|!|\?xml)": "this is a picture or a page; save its table as CSV",
}


class Sheets(dict[str, Grid]):
    """The rows of each of a workbook's sheets. A hidden one has none, and a text is one sheet without a name."""


def load(path: Path, sheet: str | None) -> Any:
    """The file's `Sheets`, or else its dicts, lists and arrays."""
    content = storage.read_bytes(path, MAX_BYTES)
    for start, problem in _UNREADABLE.items():
        if re.match(start, content) or (problem is _PICKLED and path.suffix.lower() in (".pkl", ".pickle", ".joblib")):
            raise CardlabError(problem)
    if path.suffix.lower() in (".yaml", ".yml"):
        return storage.read_yaml(path)
    matlab = content.startswith(b"MATLAB ")
    if not matlab and not content.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        table = _literal((text := decode(content)).strip(), path)
        return Sheets({"": grids.from_text(text)}) if table is None else table
    try:
        return _matlab(content) if matlab else _archive(content, sheet)
    except CardlabError:
        raise
    except Exception as error:  # NumPy, SciPy and openpyxl raise many kinds for a damaged file.
        advice = "; write it with save('q.mat', 'Q', '-v7')" * matlab
        raise CardlabError(_PICKLED if "pickle" in str(error) else f"it cannot be read ({error}){advice}") from None


def _matlab(content: bytes) -> dict[str, Any]:
    import scipy.io

    _check_size(sum(8 * math.prod(shape) for _, shape, _ in scipy.io.whosmat(io.BytesIO(content))))
    variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _archive(content: bytes, sheet: str | None) -> Any:
    """NumPy's arrays, or a workbook."""
    entries = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
    _check_size(sum(entry.file_size for entry in entries))
    if any(entry.filename.endswith((".pkl", ".pth")) for entry in entries):
        raise CardlabError(_PICKLED)
    if entries and not any(entry.filename.endswith(".npy") for entry in entries):
        return _workbook(content, sheet)
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    return loaded if isinstance(loaded, np.ndarray) else dict(loaded)


def _check_size(size: int) -> None:
    if size > 8 * MAX_BYTES:
        raise CardlabError("it unpacks to over 256 MiB; save the table alone")


def _workbook(content: bytes, sheet: str | None) -> Sheets:
    import openpyxl

    archive, tags = zipfile.ZipFile(io.BytesIO(content)), 0
    for part in map(archive.open, archive.namelist()):
        while chunk := part.read(1 << 20):
            if (tags := tags + chunk.count(b"<") - chunk.count(b"</")) > _MAX_TAGS:
                raise CardlabError(_TOO_LARGE)
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        if sheet is not None and sheet not in book.sheetnames:
            raise CardlabError(f"there is no sheet {shown(sheet)}; {suggest(sheet, book.sheetnames)}")
        pages = [page for page in book.worksheets if sheet in (None, page.title)]
        return Sheets({p.title: grids.grid_of(_rows(p) if sheet or p.sheet_state == "visible" else ()) for p in pages})


def _rows(page: Any) -> Iterator[tuple[str, tuple[Any, ...]]]:
    page.reset_dimensions()  # Some programs write wrong ones.
    span = 0
    for line, values in enumerate(page.iter_rows(values_only=True), 1):
        if (span := span + len(values) + 1) > _MAX_SPAN:
            raise CardlabError(_TOO_LARGE)
        if values.count(None) < len(values):
            yield f"sheet {page.title!r}, row {line}", (*values, *[None] * 10)  # Empty cells at its end count.


def _literal(text: str, path: Path) -> Any:
    """What JSON or its lines hold, or dicts and lists as Python writes them. None for any other text."""
    is_json = path.suffix.lower() == ".json" or re.match(r"\{\s*[\"'(]", text)
    if not is_json and not re.match(r"(#.*\s+)*(\w+ ?= ?)?([{\[]|defaultdict\()", text):
        return None
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except (json.JSONDecodeError, RecursionError) as error:
        fault = error
    with contextlib.suppress(ValueError, RecursionError):
        return [json.loads(line) for line in text.splitlines() if line]
    with contextlib.suppress(ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
        plain = re.sub(r"defaultdict\(<[^{]{0,200}", "(", words.without_types(text[:_MAX_LITERAL]))
        lines: list[Any] = ast.parse(plain).body
        values = [ast.literal_eval(line.value) for line in lines]
        return values[0] if len(lines) == 1 else {line.targets[0].id: values[at] for at, line in enumerate(lines)}
    if is_json:
        raise CardlabError(f"this is not valid JSON: {fault}")
    return None


def _unique(entries: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in entries:
        if table.setdefault(key, value) is not value and table[key] != value:
            raise CardlabError(f"the key {shown(key)} stands twice, with different values")
    return table
