"""The versions that a followed game's log has had, so that every edit can be taken back."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.log import read_stored_log
from cardlab.lostcities.records.record import write_log

FORMAT = storage.Format("cardlab edits", 1)
_KEPT = 200  # versions of each kind


@dataclass
class Edits:
    """Each list holds whole logs, the nearest last. The game's own file holds the present one."""

    earlier: list[str] = field(default_factory=list)  # for Undo
    later: list[str] = field(default_factory=list)  # for Redo
    dropped: list[str] = field(default_factory=list)  # undone, and then put out of Redo's reach by another edit

    def rewrite(self, old: FollowedGame, new: FollowedGame) -> FollowedGame:
        """Note that `new` takes the place of `old`, and return it."""
        before, after = write_log(old), write_log(new)
        if before != after:
            logs = list(dict.fromkeys(self.dropped + self.later))
            self.dropped = [
                log for log in logs if not after.startswith(log) and sum(other.startswith(log) for other in logs) == 1
            ][-_KEPT:]
            self.earlier, self.later = [*self.earlier, before][-_KEPT:], []
        return new

    def can_undo(self, game: FollowedGame) -> bool:
        return bool(self.earlier or game.moves)

    def undo(self, game: FollowedGame) -> FollowedGame:
        """The game before its last edit or, if none is known, before its last turn."""
        if not self.can_undo(game):
            raise CardlabError("there is nothing to take back")
        self.later.append(write_log(game))
        return read_stored_log(self.earlier.pop() if self.earlier else write_log(game, len(game.moves) - 1))

    def redo(self, game: FollowedGame) -> FollowedGame:
        if not self.later:
            raise CardlabError("nothing has been taken back")
        self.earlier.append(write_log(game))
        return read_stored_log(self.later.pop())

    def save(self, path: Path) -> None:
        storage.write_json(path, FORMAT.stamp(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Edits":
        """A missing or damaged file gives no edits, since the game itself does not depend on them."""
        try:
            return _ADAPTER.validate_python(FORMAT.check(storage.read_json(path), path))
        except (CardlabError, ValidationError):
            return cls()


_ADAPTER = TypeAdapter(Edits)
