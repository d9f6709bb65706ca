"""Keeping a SQLite store's models reachable after its folder has moved.

MLflow stores absolute artifact paths, and has no call that changes one. So this is the one place
that writes SQL to its tables. pyproject.toml holds MLflow below its next major version, and a
test moves a real store.
"""

import contextlib
import sqlite3
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

TAG = "cardlab.artifacts"  # on each experiment that cardlab made: where its artifacts were

_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
    ("experiment_tags", "value"),
)


def artifacts_beside(database: Path) -> Path:
    return database.parent / "mlartifacts"


def follow(database: Path) -> None:
    here = artifacts_beside(database)
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        for (stored,) in connection.execute(
            "SELECT DISTINCT value FROM experiment_tags WHERE key = ?", [TAG]
        ).fetchall():
            left_behind = not here.is_dir() and Path(url2pathname(urlparse(stored).path)).is_dir()
            if stored != here.as_uri() and not left_behind:
                for table, column in _PATH_COLUMNS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (stored, here.as_uri())
                    )
