"""The folder of saved games. Every game lives in its file, so a restart loses nothing.

A position that was set up for analysis is kept apart, under a name made from its cards. It joins the games
only when somebody goes on from it.
"""

import contextlib
import dataclasses
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
from fastapi import HTTPException

from cardlab.core import storage
from cardlab.core.errors import CardlabError, printable, shown
from cardlab.lostcities.records.edits import Edits
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.record import position_name
from cardlab.lostcities.records.saved import AnyGame, SavedGame, file_text, load_record, save_record
from cardlab.lostcities.web.view import headline

PAGE_SIZE = 20  # games in one page of the list

_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_POSITION = re.compile(r"position-[0-9a-f]{16}")


def check_position(record: AnyGame, at: str | None) -> None:
    """Refuse a request that was made at another position."""
    if at not in (None, position_name(record)):
        raise HTTPException(409, "the game has moved on, perhaps in another tab")


class Games:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        is_position = _POSITION.fullmatch(name)
        path = (self.folder / "positions" if is_position else self.folder) / f"{name}.json"
        if not (is_position or _NAME.fullmatch(name)) or not (path.is_symlink() or path.exists()):
            raise HTTPException(404, f"there is no game {shown(name)}")
        return path

    def review_path(self, name: str) -> Path:
        return self.folder / "reviews" / self.path(name).name

    def scorecard_path(self, name: str) -> Path:
        return self.folder / "scorecards" / self.path(name).name

    def _edits_path(self, name: str) -> Path:
        return self.folder / "edits" / self.path(name).name

    def _friend_mark(self, name: str) -> Path:
        return self.folder / "friends" / name

    def from_friend(self, name: str) -> bool:
        """Whether somebody else made the game's moves, or the first of them."""
        return self._friend_mark(name).exists()

    def mark_friend(self, name: str, friend: bool) -> None:
        if friend:
            storage.write_atomic(self._friend_mark(self.path(name).stem), "")
        else:
            self._friend_mark(self.path(name).stem).unlink(missing_ok=True)

    def edits(self, name: str) -> Edits:
        return Edits.load(self._edits_path(name))

    def load(self, name: str) -> AnyGame:
        return load_record(self.path(name))

    def dealt_here(self, name: str) -> SavedGame:
        if not isinstance(saved := self.load(name), SavedGame):
            raise CardlabError("this game is followed, not dealt here; it has only its log")
        return saved

    def add(self, saved: AnyGame, friend: bool = False) -> str:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        save_record(saved, self.folder / f"{name}.json")
        self.mark_friend(name, friend)
        return name

    def add_once(self, saved: AnyGame, friend: bool) -> str:
        """`add`, unless the very same game is here already. That one is the player's own if either is."""
        for name in self._copies_of(saved):
            if not friend:
                self.mark_friend(name, False)
            return name
        return self.add(saved, friend)

    def add_position(self, position: FollowedGame) -> str:
        name = f"position-{position_name(position)}"
        save_record(position, self.folder / "positions" / f"{name}.json")
        return name

    def _copies_of(self, saved: AnyGame) -> list[str]:
        content = file_text(saved).encode()
        alike = [name for name, status in self._files().items() if status.st_size == len(content)]
        return [name for name in alike if _holds(self.folder / f"{name}.json", content)]

    def make(self, name: str, at: str, choose: Callable[[SavedGame], int]) -> SavedGame:
        """Add a move. A finished game that this leaves for another line stays in the list, but none is there twice."""
        with self.changing(name, at) as saved:
            move, friend = choose(saved), self.from_friend(name)
            whole = dataclasses.replace(saved, moves=saved.moves + saved.undone, undone=[])
            if saved.undone and saved.undone[0] != move and whole.replay()["done"][-1]:
                self.add_once(whole, friend)
            saved.make(move)
            copies = self._copies_of(saved) if saved.replay()["done"][-1] else []
        for copy in copies:
            self.delete(copy)
        return saved

    @contextlib.contextmanager
    def changing(self, name: str, at: str) -> Iterator[SavedGame]:
        """A game to change, if it still stands where the request was made: another tab may have moved on."""
        with self._writing():
            saved = self.dealt_here(name)
            check_position(saved, at)
            yield saved
            save_record(saved, self.path(name))

    def edit(
        self, name: str, at: str, change: Callable[[Edits, FollowedGame], FollowedGame]
    ) -> tuple[str, FollowedGame]:
        """Put what `change` returns in the place of a followed game, on the same terms. Returns it with its name."""
        with self._writing():
            if isinstance(old := self.load(name), SavedGame):
                raise CardlabError("only a followed game's log can be edited")
            check_position(old, at)
            edits = self.edits(name)
            new = change(edits, old)
            if _POSITION.fullmatch(name):
                name = self.add(old)
            save_record(new, self.path(name))
            try:
                edits.save(self._edits_path(name))
            except CardlabError:  # An edit that could not be taken back is not made.
                save_record(old, self.path(name))
                raise
        return name, new

    def delete(self, name: str) -> None:
        with self._writing():
            self.review_path(name).unlink(missing_ok=True)
            self.scorecard_path(name).unlink(missing_ok=True)
            self._edits_path(name).unlink(missing_ok=True)
            self.path(name).unlink()
            self._friend_mark(name).unlink(missing_ok=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with filelock.FileLock(self.folder / ".lock"):
                yield
        except OSError as error:
            cause = f"cannot change the games in {self.folder}: {error.strerror}; give another --games folder"
            raise CardlabError(printable(cause)) from None

    def _files(self) -> dict[str, os.stat_result]:
        files = {}
        for path in self.folder.glob("*.json"):
            if _NAME.fullmatch(path.stem):
                with contextlib.suppress(OSError):  # deleted just now
                    files[path.stem] = path.lstat()
        return files

    def names(self) -> list[str]:
        """Of every game, the last changed first."""
        files = self._files()
        return sorted(files, key=lambda name: (files[name].st_mtime_ns, name), reverse=True)

    def listed(self, page: int) -> dict[str, Any]:
        """One page of the games, or the last if there are fewer. Only those games are opened."""
        names = self.names()
        pages = max(1, -(-len(names) // PAGE_SIZE))
        page = min(max(page, 1), pages)
        rows = [
            {"name": name, "friend": self.from_friend(name), **_describe(self.folder / f"{name}.json")}
            for name in names[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        ]
        return {
            "recent": [row for row in rows if "error" not in row],
            "damaged": [row for row in rows if "error" in row],
            "page": page,
            "pages": pages,
        }


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _describe(path: Path) -> dict[str, Any]:
    try:
        return headline(load_record(path))
    except CardlabError as error:
        return {"error": printable(str(error))}
