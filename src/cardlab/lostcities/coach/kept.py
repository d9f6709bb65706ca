"""The coach's answers, which can be kept in a file: a decision is evaluated once, however often its game is opened."""

import contextlib
import hashlib
import json
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States
from cardlab.lostcities.coach.advice import rank
from cardlab.lostcities.coach.loss import loss
from cardlab.lostcities.search.agent import Search

FORMAT = storage.Format("cardlab review", 1)
_PARTS = ("rankings", "losses")  # Release 0.2 stored no losses. They are added when a review is next opened.
_METHOD = "0.2.0"  # the last release whose search, belief model or facts give other verdicts than the one before
_WRITING = threading.Lock()


def coach_name(coach: Search) -> str:
    """Changes with whatever changes the coach's opinion."""
    settings = repr((_METHOD, coach.name, coach.seed, coach.effort))
    digest = hashlib.sha256(settings.replace(" shallow_", " glance_").encode())  # as stored reviews spell these keys
    for weights in getattr(coach.policy, "weights", {}).values():
        digest.update(weights.tobytes())
    return digest.hexdigest()[:16]


class Answers:
    """They are filed under position and move, so an undo or a correction spoils none. `path` is where to keep them."""

    def __init__(self, coach: Search, path: Path | None = None) -> None:
        self.coach, self.path, self._name = coach, path, coach_name(coach)
        self._kept = self._read()

    def has(self, game: Game, state: States, played: int) -> bool:
        """Whether the search for this decision is done, which is most of the work."""
        return _key(game, state, played) in self._kept["rankings"]

    def ranking(self, game: Game, state: States, played: int) -> list[dict[str, Any]]:
        return self._answer("rankings", _key(game, state, played), lambda: rank(self.coach, game, state, [played]))

    def loss(self, game: Game, state: States, played: int, better: int) -> dict[str, float]:
        key = _key(game, state, played, better)
        return self._answer("losses", key, lambda: loss(self.coach, game, state, played, better)._asdict())

    def _answer(self, part: str, key: str, work_out: Callable[[], Any]) -> Any:
        if key not in self._kept[part]:
            answer = work_out()
            with _WRITING, contextlib.suppress(CardlabError):  # In a read-only folder it is only not kept.
                self._kept = {name: self._kept[name] | stored for name, stored in self._read().items()}
                self._kept[part][key] = answer
                if self.path:
                    storage.write_atomic(self.path, json.dumps(FORMAT.stamp({"coach": self._name, **self._kept})))
        return self._kept[part][key]

    def _read(self) -> dict[str, dict[str, Any]]:
        content = read_kept(self.path, FORMAT, self._name) if self.path else {}
        return {part: content[part] if isinstance(content.get(part), dict) else {} for part in _PARTS}


def read_kept(path: Path, form: storage.Format, coach: str) -> dict[str, Any]:
    """A file of this coach's answers. One that is missing, damaged or another's counts as empty."""
    try:
        content = form.check(storage.read_json(path), path)
    except CardlabError:
        return {}
    return content if content.get("coach") == coach else {}


def _key(game: Game, state: States, *moves: int) -> str:
    return hashlib.sha256(json.dumps([abilities.notation(game).write_position(state[0]), moves]).encode()).hexdigest()[
        :16
    ]
