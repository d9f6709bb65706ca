"""A file as the tables that it holds, whichever program saved it. Nothing in a file is ever run or unpickled."""

import ast
import io
import json
import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.text import decode
from cardlab.grading.reader import objects, sheets
from cardlab.grading.reader.order import Order, Source
from cardlab.grading.reader.sheets import MAX_BYTES

SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".json", ".yaml", ".yml", ".npy", ".npz", ".mat")

_MAX_LITERAL = 1 << 22  # Python's parser needs a hundred times the memory of its text.
_PICKLED = (
    "it holds pickled objects, which could run code and are never loaded. In your own program, call "
    "cardlab.grade(Q), or export the table: "
    'json.dump({str(state): np.asarray(values).tolist() for state, values in Q.items()}, open("q.json", "w")) '
    'for a dict, np.save("q.npy", Q) for an array of numbers, Q.to_csv("q.csv") for a data frame'
)


def sources(path: Path, content: bytes, sheet: str | None, order: Order) -> list[Source]:
    if not content:
        raise CardlabError("the file is empty")
    if re.match(rb"\x80[\x02-\x05]", content) or path.suffix.lower() in (".pkl", ".pickle", ".joblib"):
        raise CardlabError(_PICKLED)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise CardlabError("this is an old .xls workbook, or an encrypted one; save it as xlsx or CSV")
    matlab = content.startswith(b"MATLAB ")
    if matlab or content.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        try:
            if not matlab and not _holds_arrays(content):
                return [Source([sheets.workbook(content, sheet)], order)]
            table = _matlab(content) if matlab else _numpy(content)
        except CardlabError:
            raise
        except Exception as error:  # NumPy, SciPy and openpyxl raise many kinds for a damaged file.
            advice = "; write it with save('q.mat', 'Q', '-v7')" * matlab
            raise CardlabError(_PICKLED if "pickle" in str(error) else f"it cannot be read ({error}){advice}") from None
    elif path.suffix.lower() in (".yaml", ".yml"):
        table = storage.read_yaml(path)
    elif (table := _literal(decode(content).strip(), path)) is None:
        return [Source(sheets.grids_in(decode(content)), order)]
    return objects.sources(table, sheet, order, matlab)


def _holds_arrays(content: bytes) -> bool:
    """Whether a file is NumPy's, and no workbook. An archive of pickles or of a huge size is refused."""
    if content.startswith(b"\x93NUMPY"):
        return True
    entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
    _check_size(sum(entry.file_size for entry in entries))
    if any(entry.filename.endswith((".pkl", ".pth")) for entry in entries):
        raise CardlabError(_PICKLED)
    return any(entry.filename.endswith(".npy") for entry in entries)


def _numpy(content: bytes) -> Any:
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    return loaded if isinstance(loaded, np.ndarray) else dict(loaded)


def _matlab(content: bytes) -> dict[str, Any]:
    import scipy.io

    _check_size(sum(8 * math.prod(shape) for _, shape, _ in scipy.io.whosmat(io.BytesIO(content))))
    variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _check_size(size: int) -> None:
    if size > 8 * MAX_BYTES:
        raise CardlabError("it unpacks to over 256 MiB; save the table alone")


def _literal(text: str, path: Path) -> Any:
    """What JSON holds, or a dict or list as Python prints it. None for any other text."""
    text = re.sub(r"(?s)^(?:\w+ ?= ?)?(?:defaultdict\(<[^{]*(\{.*\})\)$)?", r"\1", text, count=1)
    if not text.startswith(("{", "[")) and path.suffix.lower() != ".json":
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        fault = error
    try:
        plain = re.sub(r"\b(?:np\.)?(?:array|float\d\d|int\d\d)(\()|, dtype=\w+", r"\1", text)
        return ast.literal_eval(plain[:_MAX_LITERAL])
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if re.match(r"\{\s*[\"'(]", text) or path.suffix.lower() == ".json":
            raise CardlabError(f"this is not valid JSON: {fault}") from None
    return None
