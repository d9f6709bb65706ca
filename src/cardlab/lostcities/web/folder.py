"""The folder of saved games. Every game lives in its file, so a restart loses nothing."""

import contextlib
import re
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
from fastapi import HTTPException

from cardlab.core.errors import CardlabError, printable, shown
from cardlab.lostcities.records.edits import Edits
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.record import position_name
from cardlab.lostcities.records.saved import AnyGame, SavedGame, load_record, save_record
from cardlab.lostcities.web.view import headline

_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def check_position(record: AnyGame, at: str | None) -> None:
    """Refuse a request that was made at another position."""
    if at not in (None, position_name(record)):
        raise HTTPException(409, "the game has moved on, perhaps in another tab")


class Games:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        path = self.folder / f"{name}.json"
        if not _NAME.fullmatch(name) or not (path.is_symlink() or path.exists()):
            raise HTTPException(404, f"there is no game {shown(name)}")
        return path

    def review_path(self, name: str) -> Path:
        return self.folder / "reviews" / self.path(name).name

    def _edits_path(self, name: str) -> Path:
        return self.folder / "edits" / self.path(name).name

    def edits(self, name: str) -> Edits:
        return Edits.load(self._edits_path(name))

    def load(self, name: str) -> AnyGame:
        return load_record(self.path(name))

    def dealt_here(self, name: str) -> SavedGame:
        if not isinstance(saved := self.load(name), SavedGame):
            raise CardlabError("this game is followed, not dealt here; it has only its log")
        return saved

    def add(self, saved: AnyGame) -> str:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        save_record(saved, self.folder / f"{name}.json")
        return name

    @contextlib.contextmanager
    def changing(self, name: str, at: str) -> Iterator[SavedGame]:
        """A game to change, if it still stands where the request was made: another tab may have moved on."""
        with self._writing():
            saved = self.dealt_here(name)
            check_position(saved, at)
            yield saved
            save_record(saved, self.path(name))

    def edit(self, name: str, at: str, change: Callable[[Edits, FollowedGame], FollowedGame]) -> FollowedGame:
        """Put what `change` returns in the place of a followed game, on the same terms."""
        with self._writing():
            if isinstance(old := self.load(name), SavedGame):
                raise CardlabError("only a followed game's log can be edited")
            check_position(old, at)
            edits = self.edits(name)
            new = change(edits, old)
            save_record(new, self.path(name))
            try:
                edits.save(self._edits_path(name))
            except CardlabError:  # An edit that could not be taken back is not made.
                save_record(old, self.path(name))
                raise
        return new

    def delete(self, name: str) -> None:
        with self._writing():
            self.review_path(name).unlink(missing_ok=True)
            self._edits_path(name).unlink(missing_ok=True)
            self.path(name).unlink()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with filelock.FileLock(self.folder / ".lock"):
                yield
        except OSError as error:
            cause = f"cannot change the games in {self.folder}: {error.strerror}; give another --games folder"
            raise CardlabError(printable(cause)) from None

    def listed(self) -> list[dict[str, Any]]:
        """Every game, the latest first. One that does not open has an `error`."""
        rows = []
        for path in self.folder.glob("*.json"):
            if _NAME.fullmatch(path.stem):
                with contextlib.suppress(OSError):  # deleted just now
                    rows.append({"name": path.stem, "changed": path.lstat().st_mtime, **_describe(path)})
        return sorted(rows, key=lambda row: -row["changed"])


def _describe(path: Path) -> dict[str, Any]:
    try:
        return headline(load_record(path))
    except CardlabError as error:
        return {"error": printable(str(error))}
