"""Atomic writes, and the archive format that agents, checkpoints and deals share.

An archive is a NumPy `.npz` with one more entry, `meta`: JSON text that names the format and
its version. Nothing in it is ever unpickled, and sizes are checked before memory is taken.
"""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardlab.core.errors import CardlabError, shown

MAX_ARCHIVE_BYTES = 1 << 30


class Format(NamedTuple):
    """A kind of stored file, and the version of it that this release writes."""

    name: str
    version: int

    def stamp(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **content}

    def check(self, content: Any, source: object) -> dict[str, Any]:
        """Return `content` if it has this format in a version that this release can read."""
        if not isinstance(content, dict) or content.get("format") != self.name:
            raise CardlabError(f"{source} is not a {self.name} file")
        version = content.get("version")
        if type(version) is not int or version < 1:
            raise CardlabError(f"{source} has no valid format version: {shown(version)}")
        if version > self.version:
            raise CardlabError(
                f"{source} has format version {version}, newer than the {self.version} "
                "that this release reads; upgrade cardlab"
            )
        return content


def write_atomic(path: Path, content: bytes | str) -> None:
    """Replace `path` whole, or leave it as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CardlabError(f"cannot write {path}: {error.strerror}; any earlier copy is unchanged") from None


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise CardlabError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise CardlabError(f"{path} is larger than the limit of {limit:,} bytes")
    return content


def write_json(path: Path, content: Any) -> None:
    write_atomic(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def read_json(path: Path, limit: int = 1 << 26) -> Any:
    content = read_bytes(path, limit)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise CardlabError(f"{path} is not valid JSON: {error}") from None


def read_yaml(path: Path, limit: int = 1 << 20) -> Any:
    """A YAML file's content as JSON would hold it: a date is text."""
    import yaml

    text = io.StringIO()
    try:
        for piece in json.JSONEncoder(default=str).iterencode(yaml.safe_load(read_bytes(path, limit))):
            if text.write(piece) and text.tell() > 2 * limit:
                raise ValueError("its aliases expand without end")
        return json.loads(text.getvalue())
    except CardlabError:
        raise
    except (yaml.YAMLError, RecursionError, ValueError, TypeError) as error:
        raise CardlabError(f"{path} is not valid YAML: {' '.join(str(error).split())[:200]}") from None


def write_archive(path: Path, form: Format, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    text = json.dumps(form.stamp(meta), sort_keys=True)
    buffer = io.BytesIO()
    np.savez(buffer, meta=np.frombuffer(text.encode(), np.uint8), **arrays)
    write_atomic(path, buffer.getvalue())


def read_archive(path: Path, form: Format) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """An archive's meta and arrays, or an error that says what is wrong with the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            declared = sum(entry.file_size for entry in entries)
            if declared > MAX_ARCHIVE_BYTES:
                raise ValueError(f"it declares a size of {declared:,} bytes; the limit is 1 GiB")
            arrays = {e.filename.removesuffix(".npy"): _read_array(archive, e) for e in entries}
        meta = json.loads(arrays.pop("meta").tobytes()) if "meta" in arrays else None
    except OSError as error:
        raise CardlabError(f"cannot read {path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, SyntaxError) as error:
        raise CardlabError(f"{path} is damaged or is not a {form.name} file: {error}") from None
    return form.check(meta, path), arrays


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    # The checksum is verified first, so NumPy's header parser never sees a torn entry.
    content = archive.read(entry)
    file = io.BytesIO(content)
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError(f"{entry.filename} has an unknown array format")
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.hasobject:
        raise ValueError(f"{entry.filename} holds pickled objects, which are never loaded")
    if math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise ValueError(f"{entry.filename} declares a size of {shown(shape)}, which is not what it holds")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)
