"""A saved Lost Cities game: its rules, its deal and its moves. Everything else follows by replaying them."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cardlab.core import settings, storage
from cardlab.core.errors import CardlabError, shown
from cardlab.core.text import decode
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.log import read_log, read_stored_log
from cardlab.lostcities.records.record import Remark, deal_hidden, write_log

FORMAT = storage.Format("cardlab game", 1)
PLAYED_ON = storage.Format("cardlab game played on", 1)  # from the end of a log
FOLLOWED = storage.Format("cardlab followed game", 1)
MAX_BYTES = 1 << 18


@dataclass
class SavedGame:
    game: LostCities
    deal: int  # the stream that deals every round, so whoever knows it knows the hidden cards
    seat: int  # the player's
    level: str
    moves: list[int] = field(default_factory=list)
    undone: list[int] = field(default_factory=list)  # the moves taken back, in the order of play
    start: FollowedGame | None = None  # the first of the moves, if they were made elsewhere

    @classmethod
    def playing_on(cls, start: FollowedGame, deal: int, level: str) -> "SavedGame":
        """A game that goes on where a log ends, with the unseen cards dealt afresh."""
        if not start.dealt:
            raise CardlabError("the log needs this round's hand before the game can go on")
        start.level = None  # The new game has its own.
        return cls(start.game, deal, start.seat, level, list(start.moves), start=start)

    @property
    def given(self) -> int:
        """How many moves were made elsewhere. They cannot be taken back."""
        return len(self.start.moves) if self.start else 0

    def make(self, move: int) -> None:
        """Add a move. If it is the one that was taken back here, the later ones can still be made again."""
        self.moves, self.undone = [*self.moves, move], self.undone[1:] if self.undone[:1] == [move] else []

    @property
    def remarks(self) -> list[Remark]:
        return self.start.remarks if self.start else []

    def replay(self) -> States:
        """The game before each move, and last as it stands."""
        states, given = np.repeat(self.game.new(np.array([self.deal], np.uint64)), len(self.moves) + 1), self.given
        if self.start:
            states[: given + 1] = self.start.replay()
            states["stream"][given] = self.deal
            deal_hidden(states[given : given + 1], self.seat)
        for i, move in enumerate(self.moves[given:], given + 1):
            states[i] = states[i - 1]
            self.game.step(states[i : i + 1], np.array([move], np.int32))
        return states

    def content(self) -> dict[str, Any]:
        def written(moves: list[int]) -> list[str]:
            return [" ".join(self.game.write_move(move).values()) for move in moves]

        return (PLAYED_ON if self.start else FORMAT).stamp(
            {
                "game": self.game.name,
                **({"log": write_log(self.start)} if self.start else {"rules": self.game.table_rules()}),
                "deal": f"{self.deal:016x}",
                "seat": self.seat,
                "level": self.level,
                "moves": written(self.moves[self.given :]),
                **({"undone": written(self.undone)} if self.undone else {}),
            }
        )

    @classmethod
    def load(cls, path: Path) -> "SavedGame":
        return cls.parse(storage.read_json(path, MAX_BYTES), path)

    @classmethod
    def parse(cls, content: Any, source: object) -> "SavedGame":
        played_on = _is(content, PLAYED_ON)
        content = (PLAYED_ON if played_on else FORMAT).check(content, source)
        try:
            deal, seat, level = _header(content)
            if played_on:
                saved = cls.playing_on(_log_in(content), deal, level)
            else:
                saved = cls(LostCities.from_options(content.get("rules", {}), "rules."), deal, seat, level)
            state = saved.replay()[-1:]
            saved.moves += _read_moves(saved.game, state, content.get("moves"), "move")
            saved.undone = _read_moves(saved.game, state, content.get("undone", []), "undone move")
        except CardlabError as error:
            raise CardlabError(f"{source}: {error}") from None
        return saved


AnyGame = SavedGame | FollowedGame


def load_record(path: Path) -> AnyGame:
    """The saved game or the log in a file. `-` is standard input."""
    content = sys.stdin.buffer.read(MAX_BYTES + 1) if str(path) == "-" else storage.read_bytes(path, MAX_BYTES)
    if len(content) > MAX_BYTES:
        raise CardlabError(f"the game is larger than the limit of {MAX_BYTES:,} bytes")
    return read_record(content, path)


def read_record(content: bytes, source: object) -> AnyGame:
    text = decode(content)
    if text.lstrip().startswith(("{", "[")):
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise CardlabError(f"{source} is not valid JSON: {error}") from None
        if not _is(fields, FOLLOWED):
            return SavedGame.parse(fields, source)
        return _log_in(FOLLOWED.check(fields, source))
    try:
        followed = read_log(text)
    except CardlabError as error:
        raise CardlabError(f"{source}, {error}") from None
    if not (followed.moves or followed.dealt):
        raise CardlabError(f"{source} is not a saved game, and has no `hand:` line to begin a log")
    return followed


def save_record(record: AnyGame, path: Path) -> None:
    storage.write_atomic(path, file_text(record))


def file_text(record: AnyGame) -> str:
    kept = record.content() if isinstance(record, SavedGame) else FOLLOWED.stamp({"log": write_log(record)})
    text = json.dumps(kept, indent=1) + "\n"
    if len(text) > MAX_BYTES:  # It would not open again.
        raise CardlabError(f"the game would be larger than the limit of {MAX_BYTES:,} bytes; shorten its remarks")
    return text


def _is(content: Any, form: storage.Format) -> bool:
    return isinstance(content, dict) and content.get("format") == form.name


def _log_in(content: dict[str, Any]) -> FollowedGame:
    if not isinstance(content.get("log"), str):
        raise CardlabError(f"log must be text, not {shown(content.get('log'))}")
    return read_stored_log(content["log"])


def _read_moves(game: LostCities, state: States, texts: Any, noun: str) -> list[int]:
    """Check the moves, and make them in `state`."""
    if not isinstance(texts, list):
        raise CardlabError(f"{noun}s must be a list, not {shown(texts)}")
    moves = []
    for number, text in enumerate(texts, 1):
        if state["done"][0]:
            raise CardlabError(f"{noun} {number} comes after the game's end")
        words = text.split() if isinstance(text, str) else []
        try:
            if len(words) != 3:
                raise CardlabError(f"{shown(text)} is not of the form 'G5 expedition deck'")
            moves.append(game.read_move(state[0], dict(zip(("card", "to", "draw"), words, strict=True))))
        except CardlabError as error:
            raise CardlabError(f"{noun} {number}: {error}") from None
        game.step(state, np.array(moves[-1:], np.int32))
    return moves


@dataclass(frozen=True)
class _Header:
    game: Literal["lostcities"]
    deal: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    seat: Literal[0, 1]
    level: str


def _header(content: dict[str, Any]) -> tuple[int, int, str]:
    if isinstance(level := content.get("level"), str) and level.encode(errors="ignore").decode() != level:
        raise CardlabError(f"level must be Unicode text, not {shown(level)}")
    header = settings.parse(_Header, {key: content[key] for key in ("game", "deal", "seat", "level") if key in content})
    return int(header.deal, 16), header.seat, header.level
