"""A player's seat in the blackjack tab: one hand in progress and a running tally, kept in a file."""

import dataclasses
import hashlib
import itertools
import secrets
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import filelock
from fastapi import APIRouter, HTTPException

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded, parse
from cardlab.web.app import Json

View = dict[str, Any]
_MAX_BYTES = 1 << 16


@dataclasses.dataclass(frozen=True)
class Sitting:
    deal: int = bounded(0, ge=0, lt=2**63)
    moves: tuple[str, ...] = ()
    hands: int = bounded(0, ge=0, lt=2**53)  # finished
    winnings: float = bounded(0.0, ge=-1e15, le=1e15)
    given_up: float = bounded(0.0, ge=-1e15, le=1e15)  # the exact value lost by the player's choices


S = TypeVar("S", bound=Sitting)


class Seat(ABC, Generic[S]):
    format: ClassVar[storage.Format]
    kind: type[S]

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def table(self, sitting: S) -> View:
        """What the player sees, with `done`, `result`, and the `moves` and their values. A bad move is an error."""

    def advice(self, sitting: S) -> View:
        """What an agent would do, for the page to show beside the table."""
        return {}

    def fresh(self, sitting: S, request: dict[str, Any]) -> S:
        """The sitting that a reset starts."""
        return self.kind()

    def charged(self, sitting: S, table: View, move: str, cost: float) -> S:
        """The sitting after a move that was worth `cost` less than the best."""
        return dataclasses.replace(sitting, given_up=sitting.given_up + cost)

    def routes(self, prefix: str) -> APIRouter:
        router, lock = APIRouter(prefix=prefix), self.path.with_name(".lock")

        @router.get("")
        def show() -> dict[str, Any]:
            with filelock.FileLock(lock):
                sitting, notice = self._load()
                return self._view(sitting) | notice

        @router.post("")
        def act(body: Json) -> dict[str, Any]:
            with filelock.FileLock(lock):
                sitting, notice = self._load()
                if _sets_rules(body) or not notice:  # After a notice, a move was meant for a hand that is gone.
                    sitting = self._save(self._act(sitting, body))
                return self._view(sitting) | notice

        return router

    def _view(self, sitting: S) -> View:
        tally = {key: getattr(sitting, key) for key in ("hands", "winnings", "given_up")}
        return {**tally, "step": _step(sitting), **self.table(sitting), **self.advice(sitting)}

    def _act(self, sitting: S, request: dict[str, Any]) -> S:
        if request.get("step") != _step(sitting) and not _sets_rules(request):
            raise HTTPException(409, "the hand has moved on, perhaps in another tab")
        move = str(request.get("move"))
        if move == "reset":
            return self._dealt(self.fresh(sitting, request))
        allowed = sorted(row["move"] for row in self.table(sitting)["moves"]) or ["deal"]
        if move not in allowed:
            raise CardlabError(f"the move must be {' or '.join(allowed)}")
        return self._dealt(sitting) if move == "deal" else self._moved(sitting, move)

    def _dealt(self, sitting: S) -> S:
        sitting = dataclasses.replace(sitting, deal=secrets.randbits(63), moves=())
        first, *others = self.table(sitting)["moves"]
        return sitting if others else self._moved(sitting, first["move"])  # A deal with no choice plays itself.

    def _moved(self, sitting: S, move: str) -> S:
        before = self.table(sitting)
        values = {row["move"]: row["value"] for row in before["moves"]}
        sitting = self.charged(sitting, before, move, max(values.values()) - values[move])
        sitting = dataclasses.replace(sitting, moves=(*sitting.moves, move))
        if not (after := self.table(sitting))["done"]:
            return sitting
        return dataclasses.replace(sitting, hands=sitting.hands + 1, winnings=sitting.winnings + after["result"])

    def _save(self, sitting: S) -> S:
        storage.write_json(self.path, self.format.stamp(dataclasses.asdict(sitting)))
        return sitting

    def _load(self) -> tuple[S, dict[str, str]]:
        """The stored sitting. A damaged one is set aside, with a notice; one from a later release is left alone."""
        content, notice = None, {}
        if self.path.exists():
            try:
                content = storage.read_json(self.path, _MAX_BYTES)
                fields = self.format.check(content, self.path).items()
                sitting = parse(self.kind, {key: value for key, value in fields if key not in ("format", "version")})
                self.table(sitting)
                return sitting, {}
            except CardlabError:
                match content:
                    case {"format": self.format.name, "version": int(version)} if version > self.format.version:
                        raise
                notice = {"notice": f"The tally was damaged, so it starts afresh. It is kept as {self._set_aside()}."}
        return self._save(self._dealt(self.kind())), notice

    def _set_aside(self) -> str:
        names = (self.path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
        try:
            return self.path.rename(next(name for name in names if not name.exists())).name
        except OSError as error:
            raise CardlabError(f"{self.path} is damaged, and cannot be moved away: {error.strerror}") from None


def _sets_rules(request: dict[str, Any]) -> bool:
    """New house rules start a new tally, so they hold whichever hand the player's tab was showing."""
    return request.get("move") == "reset" and "rules" in request


def _step(sitting: Sitting) -> str:
    """A name for the position that no other has, and that does not give the deal away."""
    return f"{sitting.hands}.{len(sitting.moves)}.{hashlib.sha256(str(sitting.deal).encode()).hexdigest()[:6]}"
