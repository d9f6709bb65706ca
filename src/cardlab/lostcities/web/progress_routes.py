"""The routes of the Progress view."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from cardlab.lostcities.coach.ladder import TITLES
from cardlab.lostcities.coach.progress import progress
from cardlab.lostcities.web.background import Entry, Reviewer
from cardlab.web.app import RequestBody

_LISTED = 20  # of the games that do not count


class Whose(RequestBody):
    mine: bool


def sort_out(entries: list[Entry], friends: set[str]) -> tuple[list[Entry], list[dict[str, Any]]]:
    """The games that count, oldest first; and the others, each with the `reason`."""
    counted: dict[str, Entry] = {}
    left_out = []
    for entry in entries:
        reasons = {
            "played_on": entry.is_played_on,
            "friend": entry.played.name in friends,
            "replayed": entry.opening in counted,
            "failed": entry.error is not None,
        }
        if reason := next((name for name, holds in reasons.items() if holds), None):
            name, level, score, *_ = entry.played
            left_out.append({"name": name, "level": level, "score": score, "reason": reason, "error": entry.error})
        else:
            counted[entry.opening] = entry
    return sorted(counted.values(), key=lambda entry: entry.played.name), left_out


def progress_routes(reviewer: Reviewer) -> APIRouter:
    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(reviewer.close)

    router, games = APIRouter(lifespan=lifespan), reviewer.games

    @router.get("/progress")
    def show() -> dict[str, Any]:
        """What is known so far. Asking starts the missing reviews, which go on when the page has left."""
        entries = reviewer.finished()
        friends = {entry.played.name for entry in entries if games.from_friend(entry.played.name)}
        counted, left_out = sort_out(entries, friends)
        work = reviewer.catch_up(counted)  # before the summary, so that one with no work left is whole
        summary = progress([entry.played for entry in counted])
        return summary | {"work": work, "left_out": left_out[::-1][:_LISTED], "titles": TITLES}

    @router.post("/games/{name}/whose")
    def mark(name: str, body: Whose) -> dict[str, Any]:
        games.mark_friend(name, not body.mine)
        return show()

    return router
