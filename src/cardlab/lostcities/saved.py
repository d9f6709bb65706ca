"""A saved Lost Cities game: its rules, its deal and its moves. Everything else follows by replaying them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cardlab.core import settings, storage
from cardlab.core.errors import CardlabError, shown
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities

FORMAT = storage.Format("cardlab game", 1)
MAX_BYTES = 1 << 18


@dataclass
class SavedGame:
    game: LostCities
    deal: int  # the stream that deals every round, so whoever knows it knows the hidden cards
    seat: int  # the player's
    level: str
    moves: list[int] = field(default_factory=list)

    def replay(self) -> States:
        """The game before each move, and last as it stands."""
        states = np.repeat(self.game.new(np.array([self.deal], np.uint64)), len(self.moves) + 1)
        for i, move in enumerate(self.moves, 1):
            states[i] = states[i - 1]
            self.game.step(states[i : i + 1], np.array([move], np.int32))
        return states

    def content(self) -> dict[str, Any]:
        return FORMAT.stamp(
            {
                "game": self.game.name,
                "rules": self.game.table_rules(),
                "deal": f"{self.deal:016x}",
                "seat": self.seat,
                "level": self.level,
                "moves": [" ".join(self.game.write_move(move).values()) for move in self.moves],
            }
        )

    def save(self, path: Path) -> None:
        storage.write_json(path, self.content())

    @classmethod
    def load(cls, path: Path) -> "SavedGame":
        return cls.parse(storage.read_json(path, MAX_BYTES), path)

    @classmethod
    def parse(cls, content: Any, source: object) -> "SavedGame":
        content = FORMAT.check(content, source)
        try:
            saved = cls(LostCities.from_options(content.get("rules", {}), "rules."), *_header(content))
            saved._read_moves(content.get("moves"))
        except CardlabError as error:
            raise CardlabError(f"{source}: {error}") from None
        return saved

    def _read_moves(self, moves: Any) -> None:
        if not isinstance(moves, list):
            raise CardlabError(f"moves must be a list, not {shown(moves)}")
        state = self.replay()
        for number, text in enumerate(moves, 1):
            if state["done"][0]:
                raise CardlabError(f"move {number} comes after the game's end")
            words = text.split() if isinstance(text, str) else []
            try:
                if len(words) != 3:
                    raise CardlabError(f"{shown(text)} is not of the form 'G5 expedition deck'")
                self.moves.append(self.game.read_move(state[0], dict(zip(("card", "to", "draw"), words, strict=True))))
            except CardlabError as error:
                raise CardlabError(f"move {number}: {error}") from None
            self.game.step(state, np.array(self.moves[-1:], np.int32))


@dataclass(frozen=True)
class _Header:
    game: Literal["lostcities"]
    deal: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    seat: Literal[0, 1]
    level: str


def _header(content: dict[str, Any]) -> tuple[int, int, str]:
    header = settings.parse(_Header, {key: content[key] for key in ("game", "deal", "seat", "level") if key in content})
    return int(header.deal, 16), header.seat, header.level
