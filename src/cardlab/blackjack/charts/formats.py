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

from cardlab.blackjack.charts import objects, sheets
from cardlab.blackjack.charts.order import Order
from cardlab.blackjack.charts.sheets import MAX_BYTES, Source
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.text import decode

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
    if content.startswith(b"MATLAB "):
        return objects.sources(_matlab(content), sheet, order, matlab=True)
    if content.startswith(b"\x93NUMPY") or any(name.endswith((".npy", ".pkl", ".pth")) for name in members(content)):
        return objects.sources(_numpy(content), sheet, order)
    if path.suffix.lower() in (".yaml", ".yml"):
        return objects.sources(storage.read_yaml(path), sheet, order)
    if not content.startswith(b"PK") and (table := _literal(decode(content).strip(), path)) is not None:
        return objects.sources(table, sheet, order)
    return [Source(sheets.grids_in(content, sheet))]


def members(content: bytes) -> dict[str, int]:
    """The size of each file in an archive. Anything else has none."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {entry.filename: entry.file_size for entry in archive.infolist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return {}


def _numpy(content: bytes) -> Any:
    sizes = members(content)
    if any(name.endswith((".pkl", ".pth")) for name in sizes):
        raise CardlabError(_PICKLED)
    _check_size(sum(sizes.values()))
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except Exception as error:  # NumPy and zipfile raise many kinds for a damaged file.
        raise CardlabError(_PICKLED if "pickle" in str(error) else f"this NumPy file is damaged: {error}") from None


def _matlab(content: bytes) -> dict[str, Any]:
    import scipy.io

    try:
        _check_size(sum(8 * math.prod(shape) for _, shape, _ in scipy.io.whosmat(io.BytesIO(content))))
        variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
    except CardlabError:
        raise
    except Exception as error:  # So does SciPy, which also cannot read version 7.3.
        raise CardlabError(
            f"this MATLAB file cannot be read ({error}); write it with save('q.mat', 'Q', '-v7')"
        ) from None
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _check_size(size: int) -> None:
    if size > 8 * MAX_BYTES:
        raise CardlabError("its arrays unpack to over 256 MiB; save the table alone")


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
        plain = re.sub(
            r"\b(?:np\.)?(?:array|float\d\d|int\d\d)\(|, dtype=\w+", lambda call: "(" * ("(" in call[0]), text
        )
        return ast.literal_eval(plain[:_MAX_LITERAL])
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if text.startswith("{") or path.suffix.lower() == ".json":
            raise CardlabError(f"this is not valid JSON: {fault}") from None
    return None
