"""Reviewing the player's finished games in a thread that gives way to every request."""

import contextlib
import hashlib
import json
import threading
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from fastapi import HTTPException

from cardlab.core import storage
from cardlab.core.errors import CardlabError, printable
from cardlab.games.base import Game, States
from cardlab.games.lostcities.positions import write_position
from cardlab.lostcities.coach.kept import Answers, coach_name, read_kept
from cardlab.lostcities.coach.progress import Played, Scorecard
from cardlab.lostcities.coach.review import decision, own_turns, summed_up
from cardlab.lostcities.records.record import check_start, seen_from
from cardlab.lostcities.records.saved import AnyGame, SavedGame, file_text
from cardlab.lostcities.search.agent import Search
from cardlab.lostcities.web.folder import Games

FORMAT = storage.Format("cardlab scorecard", 1)


class _StoppedError(Exception):
    """The server is closing."""


class Traffic:
    """The requests that are being answered."""

    def __init__(self) -> None:
        self._open, self._stopped, self._changed = 0, False, threading.Condition()

    async def request(self) -> AsyncIterator[None]:
        """A FastAPI dependency, which lasts as long as its request."""
        with self._changed:
            self._open += 1
        try:
            yield
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Return once no request is open."""
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or not self._open)
        if self._stopped:
            raise _StoppedError

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()


class _GivingWay(Search):
    """The coach, pausing before each batch of playouts. A batch takes some hundredths of a second."""

    def __init__(self, coach: Search, pause: Callable[[], None]) -> None:
        super().__init__(coach.policy, coach.seed, coach.effort)
        self._coach, self._pause = coach, pause

    def deal(self, game: Game, state: States, count: int, dice: np.random.Generator) -> States:
        self._pause()
        return self._coach.deal(game, state, count, dice)


@dataclass
class Entry:
    """What is known of one version of a game's file."""

    played: Played
    opening: str  # the player's first position, which tells one deal from another
    is_played_on: bool
    decisions: int
    reviewed: int = 0  # of those decisions
    error: str | None = None  # why it cannot be reviewed


def _version(record: AnyGame) -> str:
    return hashlib.sha256(file_text(record).encode()).hexdigest()[:16]


class Reviewer:
    def __init__(self, games: Games, coach: Search, traffic: Traffic) -> None:
        self.games, self._traffic, self._name = games, traffic, coach_name(coach)
        self._coach = _GivingWay(coach, traffic.give_way)
        self._entries: dict[str, tuple[int, Entry | None]] = {}  # with the time at which the file was changed
        self._waiting: list[Entry] = []
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def finished(self) -> list[Entry]:
        """The finished games, in the order in which they ended. Only a file that has changed is read again."""
        found = []
        for name in reversed(self.games.names()):
            with contextlib.suppress(OSError, HTTPException), self._lock:  # deleted just now
                changed = self.games.path(name).stat().st_mtime_ns
                if name not in self._entries or self._entries[name][0] != changed:
                    self._entries[name] = changed, self._read(name)
                found.append(self._entries[name][1])
        return [entry for entry in found if entry]

    def _read(self, name: str) -> Entry | None:
        try:
            record = self.games.load(name)
        except CardlabError:  # Games lists it as damaged.
            return None
        states = record.replay()
        if not states["done"][-1]:
            return None
        card = None
        kept = read_kept(self.games.scorecard_path(name), FORMAT, self._name)
        if kept.get("game") == _version(record) and kept.keys() >= set(Scorecard._fields):
            card = Scorecard(*(kept[field] for field in Scorecard._fields))
        score = [int(states["score"][-1, seat]) for seat in (record.seat, 1 - record.seat)]
        return Entry(
            Played(name, record.level, score, True, card),
            json.dumps(write_position(seen_from(states[:1], record.seat)[0])),
            isinstance(record, SavedGame) and record.start is not None,
            len(own_turns(record, states)),
        )

    def catch_up(self, entries: list[Entry]) -> dict[str, Any]:
        """Have these games reviewed, the last first. Returns how far that has come."""
        with self._lock:
            self._waiting = [entry for entry in entries if not (entry.played.card or entry.error)]
            if self._waiting and self._thread is None:
                self._thread = threading.Thread(target=self._work, name="reviews", daemon=True)
                self._thread.start()
            left = sum(entry.decisions - entry.reviewed for entry in self._waiting)
            total = sum(entry.decisions for entry in entries)
            return {"games_left": len(self._waiting), "decisions": total, "reviewed": total - left}

    def close(self) -> None:
        self._traffic.stop()
        if thread := self._thread:
            thread.join()

    def _work(self) -> None:
        while entry := self._next():
            try:
                self._review(entry)
            except _StoppedError:
                return
            except Exception as error:  # No request is there to report it, and the other games can still be reviewed.
                entry.error = printable(str(error) or type(error).__name__)

    def _next(self) -> Entry | None:
        with self._lock:
            self._waiting = [entry for entry in self._waiting if not (entry.played.card or entry.error)]
            if not self._waiting:
                self._thread = None
            return self._waiting[-1] if self._waiting else None

    def _review(self, entry: Entry) -> None:
        name = entry.played.name
        record, answers = self.games.load(name), Answers(self._coach, self.games.review_path(name))
        check_start(record)
        states, decisions = record.replay(), []
        for turn in own_turns(record, states):
            self.games.path(name)  # It raises if the game was deleted, whose review must not come back.
            decisions.append(decision(record, states, turn, answers))
            entry.reviewed = len(decisions)
        card = Scorecard.of(summed_up(record, self._coach, decisions))
        with contextlib.suppress(CardlabError):  # In a read-only folder it is only not kept.
            content = FORMAT.stamp({"coach": self._name, "game": _version(record), **card._asdict()})
            storage.write_atomic(self.games.scorecard_path(name), json.dumps(content))
        entry.played = entry.played._replace(card=card)
