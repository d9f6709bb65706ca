"""The routes of the Lost Cities table.

A game's view names its position in `at`. A request that carries that name is refused at any other.
"""

import dataclasses
import secrets
import threading
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import JSONResponse

from cardlab.agents.base import Agent
from cardlab.agents.loading import load_agent
from cardlab.core.errors import CardlabError, printable, shown, suggest
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach import advice
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.log import read_log
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import AnyGame, SavedGame, read_record
from cardlab.lostcities.search.agent import Search
from cardlab.lostcities.web import bodies
from cardlab.lostcities.web.background import Reviewer, Traffic
from cardlab.lostcities.web.coach_routes import at_my_turn, coach_routes
from cardlab.lostcities.web.folder import Games, check_position
from cardlab.lostcities.web.levels import Level, levels
from cardlab.lostcities.web.log_routes import followed_view, log_routes
from cardlab.lostcities.web.progress_routes import progress_routes
from cardlab.lostcities.web.view import view


def mount(folder: Path, agent: Agent | None) -> APIRouter:
    """The champion is the opponent unless the user names one, and always the coach."""
    champion = load_agent("champion+search")
    ladder, is_named = levels(agent or champion), agent is not None and agent.name != champion.name
    return routes(folder, ladder, "full" if is_named else next(iter(ladder)), advice.adviser(champion))


def _read_my_move(saved: SavedGame, move: dict[str, str]) -> int:
    return saved.game.read_move(at_my_turn(saved)[0], move)


def routes(folder: Path, levels: dict[str, Level], first: str, coach: Search) -> APIRouter:
    """`first` is the level that a first game is offered at."""
    games, traffic = Games(folder), Traffic()
    router = APIRouter(prefix="/api", dependencies=[Depends(traffic.request)])
    router.include_router(progress_routes(Reviewer(games, coach, traffic)))
    router.include_router(coach_routes(games, coach))
    router.include_router(log_routes(games))
    thinking = threading.Lock()  # An outside bot answers one position at a time.

    def shown_as(name: str, record: AnyGame) -> dict[str, Any]:
        title = {"opponent": opponent(record).title} if record.level is not None else {}
        if isinstance(record, SavedGame):
            return {"name": name, **title, **view(record)}
        return title | followed_view(games, name, record)

    def opponent(record: AnyGame) -> Level:
        return levels.get(record.level or "full", levels["full"])

    def chosen_level(level: str) -> str:
        if level not in levels:
            raise CardlabError(f"unknown level {shown(level)}; {suggest(level, levels)}")
        return level

    def begun(saved: SavedGame, friend: bool = False) -> dict[str, Any]:
        opponent(saved).agent.check(saved.game)
        return shown_as(games.add(saved, friend), saved)

    @router.get("/setup")
    def setup(page: int = 1) -> dict[str, Any]:
        """`level` is the one to offer for a new game: that of the player's latest."""
        listed = games.listed(page)
        played = [row["level"] for row in listed["recent"] if row["level"] in levels and not row["friend"]]
        return {
            "levels": {key: level.title for key, level in levels.items()},
            "level": next(iter(played), first),
            **listed,
            "folder": printable(str(folder)),
        }

    @router.post("/games")
    def start(body: bodies.NewGame) -> dict[str, Any]:
        game = LostCities.from_options({"suits": body.suits, "rounds": body.rounds}, "")
        return begun(SavedGame(game, secrets.randbits(64), secrets.randbelow(2), chosen_level(body.level)))

    @router.post("/games/upload")
    def upload(body: bodies.Upload) -> dict[str, Any]:
        """The log of an unfinished game against one of the levels goes on at that level."""
        record = read_record(body.content, printable(body.name[:100]))
        if isinstance(record, FollowedGame) and record.level in levels and record.dealt and not record.now["done"][0]:
            record = SavedGame.playing_on(record, secrets.randbits(64), record.level)
        return shown_as(games.add_once(record, friend=not body.mine), record)

    @router.get("/games/{name}")
    def show(name: str) -> dict[str, Any]:
        return shown_as(name, games.load(name))

    @router.post("/games/{name}/play-on")
    def play_on(name: str, body: bodies.PlayOn) -> dict[str, Any]:
        """A new game from the table after so many `turns`. It knows no more of the old deal than the player did."""
        record = games.load(name)
        check_position(record, body.at)
        turns = len(record.moves) if body.turns is None else body.turns
        if not 0 <= turns <= len(record.moves):
            raise CardlabError(f"turns must be from 0 to {len(record.moves)}, not {shown(turns)}")
        own_level = record.level if record.level in levels else "full"
        level = chosen_level(own_level if body.level is None else body.level)
        saved = SavedGame.playing_on(read_log(write_log(record, turns)), secrets.randbits(64), level)
        if body.move is not None:
            saved.make(_read_my_move(saved, body.move))
        return begun(saved, games.from_friend(name))

    @router.post("/games/{name}/move")
    def move(name: str, body: bodies.Move) -> dict[str, Any]:
        return shown_as(name, games.make(name, body.at, lambda saved: _read_my_move(saved, body.move)))

    @router.post("/games/{name}/reply")
    def reply(name: str, body: bodies.Change) -> dict[str, Any]:
        """The opponent thinks outside the folder's lock, so that other games need not wait."""
        asked = games.dealt_here(name)
        check_position(asked, body.at)
        state, agent = asked.replay()[-1:], opponent(asked).agent
        if state["done"][0] or state["mover"][0] == asked.seat:
            return shown_as(name, asked)
        agent.check(asked.game)
        dice = spawn(asked.deal, Purpose.PLAY, len(asked.moves) + 1)[-1:]
        with thinking:
            answer = int(agent.choose(asked.game, state, dice)[0])
        return shown_as(name, games.make(name, body.at, lambda _: answer))

    @router.post("/games/{name}/undo")
    def undo(name: str, body: bodies.Change) -> dict[str, Any]:
        with games.changing(name, body.at) as saved:
            mine = np.flatnonzero(saved.replay()["mover"][:-1] == saved.seat)
            if not len(mine) or mine[-1] < saved.given:
                raise HTTPException(409, "you have made no move yet")
            saved.moves, saved.undone = saved.moves[: mine[-1]], saved.moves[mine[-1] :] + saved.undone
        return shown_as(name, saved)

    @router.get("/games/{name}/redo")
    def can_redo(name: str) -> dict[str, Any]:
        return {"turns": len(games.dealt_here(name).undone)}

    @router.post("/games/{name}/redo")
    def redo(name: str, body: bodies.Change) -> dict[str, Any]:
        """The player's next move that was taken back, and the answers to it."""
        with games.changing(name, body.at) as saved:
            if not saved.undone:
                raise HTTPException(409, "no move has been taken back")
            line = saved.moves + saved.undone
            movers = dataclasses.replace(saved, moves=line).replay()["mover"]
            end = next((i for i in range(len(saved.moves) + 1, len(line)) if movers[i] == saved.seat), len(line))
            saved.moves, saved.undone = line[:end], line[end:]
        return shown_as(name, saved)

    @router.post("/games/{name}/delete")
    def delete(name: str, page: int = 1) -> dict[str, Any]:
        games.delete(name)
        return setup(page)

    @router.get("/games/{name}/file")
    def download(name: str) -> JSONResponse:
        saved, path = games.dealt_here(name), games.path(name)
        if not saved.replay()["done"][-1]:
            raise HTTPException(409, f"a game's file holds its hidden cards; until it ends it is saved at {path}")
        headers = {"Content-Disposition": f'attachment; filename="lostcities-{path.name}"'}
        return JSONResponse(saved.content(), headers=headers)

    return router
