"""The routes of logs: saving any game as one, and following a game by editing its log."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from cardlab.lostcities.records.edits import Edits
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.log import read_log, read_log_below
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.web import bodies
from cardlab.lostcities.web.folder import Games
from cardlab.lostcities.web.view import view


def followed_view(games: Games, name: str, followed: FollowedGame) -> dict[str, Any]:
    """The game as the page shows it, with the edits that can be taken back or made again."""
    edits = games.edits(name)
    history = {"can_undo": edits.can_undo(followed), "can_redo": bool(edits.later), "dropped": edits.dropped}
    return {"name": name, **view(followed), **history}


def log_routes(games: Games) -> APIRouter:
    router = APIRouter()

    def edited(name: str, at: str, change: Callable[[Edits, FollowedGame], FollowedGame]) -> dict[str, Any]:
        return followed_view(games, *games.edit(name, at, change))

    @router.get("/games/{name}/log")
    def download(name: str) -> PlainTextResponse:
        headers = {"Content-Disposition": f'attachment; filename="lostcities-{games.path(name).stem}.txt"'}
        return PlainTextResponse(write_log(games.load(name)), headers=headers)

    @router.post("/logs")
    def follow(body: bodies.Log) -> dict[str, Any]:
        followed = read_log(body.log)
        return followed_view(games, games.add(followed), followed)

    @router.post("/positions")
    def set_up(body: bodies.Log) -> dict[str, Any]:
        position = read_log(body.log)
        return followed_view(games, games.add_position(position), position)

    @router.post("/games/{name}/log")
    def rewrite(name: str, body: bodies.NewLog) -> dict[str, Any]:
        """A new turn and a corrected one alike: the whole log is read again."""

        def change(edits: Edits, old: FollowedGame) -> FollowedGame:
            return edits.rewrite(old, read_log(body.log) if old.moves or old.dealt else read_log_below(old, body.log))

        return edited(name, body.at, change)

    @router.post("/games/{name}/log/undo")
    def undo(name: str, body: bodies.Change) -> dict[str, Any]:
        return edited(name, body.at, Edits.undo)

    @router.post("/games/{name}/log/redo")
    def redo(name: str, body: bodies.Change) -> dict[str, Any]:
        return edited(name, body.at, Edits.redo)

    return router
