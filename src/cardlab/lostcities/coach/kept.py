"""Reviews that are kept: a decision is evaluated once, however often its game is opened."""

import contextlib
import hashlib
import json
import threading
from pathlib import Path
from typing import Any

from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States
from cardlab.lostcities.coach.advice import rank
from cardlab.lostcities.search.agent import Search

FORMAT = storage.Format("cardlab review", 1)
_METHOD = "0.2.0"  # the last release whose search, belief model or facts give other verdicts than the one before
_WRITING = threading.Lock()


def coach_name(coach: Search) -> str:
    """Changes with whatever changes the coach's opinion."""
    settings = repr((_METHOD, coach.name, coach.seed, coach.effort))
    digest = hashlib.sha256(settings.replace(" shallow_", " glance_").encode())  # as stored reviews spell these keys
    for weights in getattr(coach.policy, "weights", {}).values():
        digest.update(weights.tobytes())
    return digest.hexdigest()[:16]


class KeptRanking:
    """A `Ranking` that files its answers under position and move, so an undo or a correction spoils none."""

    def __init__(self, coach: Search, path: Path) -> None:
        self.coach, self.path, self._name = coach, path, coach_name(coach)
        self._rankings = self._read()

    def has(self, game: Game, state: States, include: list[int]) -> bool:
        return _key(game, state, include) in self._rankings

    def __call__(self, game: Game, state: States, include: list[int]) -> list[dict[str, Any]]:
        key = _key(game, state, include)
        if key not in self._rankings:
            ranked = rank(self.coach, game, state, include)
            with _WRITING, contextlib.suppress(CardlabError):  # In a read-only folder it is only not kept.
                self._rankings = self._rankings | self._read() | {key: ranked}
                content = FORMAT.stamp({"coach": self._name, "rankings": self._rankings})
                storage.write_atomic(self.path, json.dumps(content))
        return self._rankings[key]

    def _read(self) -> dict[str, Any]:
        try:
            content = FORMAT.check(storage.read_json(self.path), self.path)
        except CardlabError:
            return {}
        rankings = content.get("rankings")
        return rankings if content.get("coach") == self._name and isinstance(rankings, dict) else {}


def _key(game: Game, state: States, include: list[int]) -> str:
    return hashlib.sha256(
        json.dumps([abilities.notation(game).write_position(state[0]), include]).encode()
    ).hexdigest()[:16]
