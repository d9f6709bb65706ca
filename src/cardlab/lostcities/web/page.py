"""The routes of the Lost Cities table.

A game's view names its position in `at`. A request that carries that name is refused at any other.
"""

import dataclasses
import secrets
import threading
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse

from cardlab.agents.base import Agent
from cardlab.agents.loading import load_agent
from cardlab.core.errors import CardlabError, printable, shown, suggest
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach import advice
from cardlab.lostcities.records.log import read_log
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import AnyGame, SavedGame, read_record
from cardlab.lostcities.search.agent import Search
from cardlab.lostcities.web import bodies
from cardlab.lostcities.web.coach_routes import at_my_turn, coach_routes
from cardlab.lostcities.web.folder import Games, check_position
from cardlab.lostcities.web.levels import Level, levels
from cardlab.lostcities.web.log_routes import followed_view, log_routes
from cardlab.lostcities.web.view import view


def mount(folder: Path, agent: Agent | None) -> APIRouter:
    """The champion is the opponent unless the user names one, and always the coach."""
    champion = load_agent("champion+search")
    return routes(folder, levels(agent or champion), advice.adviser(champion))


def routes(folder: Path, levels: dict[str, Level], coach: Search) -> APIRouter:
    router, games = APIRouter(prefix="/api"), Games(folder)
    router.include_router(coach_routes(games, coach))
    router.include_router(log_routes(games))
    thinking = threading.Lock()  # An outside bot answers one position at a time.

    def shown_as(name: str, record: AnyGame) -> dict[str, Any]:
        if isinstance(record, SavedGame):
            return {"name": name, "opponent": opponent(record).title, **view(record)}
        return followed_view(games, name, record)

    def opponent(saved: SavedGame) -> Level:
        return levels.get(saved.level, levels["full"])

    def chosen_level(level: str) -> str:
        if level not in levels:
            raise CardlabError(f"unknown level {shown(level)}; {suggest(level, levels)}")
        return level

    def begun(saved: SavedGame) -> dict[str, Any]:
        opponent(saved).agent.check(saved.game)
        return shown_as(games.add(saved), saved)

    @router.get("/setup")
    def setup() -> dict[str, Any]:
        listed = games.listed()
        return {
            "levels": {key: level.title for key, level in levels.items()},
            "recent": [row for row in listed if "error" not in row],
            "damaged": [row for row in listed if "error" in row],
            "folder": printable(str(folder)),
        }

    @router.post("/games")
    def start(body: bodies.NewGame) -> dict[str, Any]:
        game = LostCities.from_options({"suits": body.suits, "rounds": body.rounds}, "")
        return begun(SavedGame(game, secrets.randbits(64), secrets.randbelow(2), chosen_level(body.level)))

    @router.post("/games/upload")
    def upload(body: bodies.Upload) -> dict[str, Any]:
        record = read_record(body.content, printable(body.name[:100]))
        return shown_as(games.add(record), record)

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
        start = read_log(write_log(record, turns))
        return begun(SavedGame.playing_on(start, secrets.randbits(64), chosen_level(body.level)))

    @router.post("/games/{name}/move")
    def move(name: str, body: bodies.Move) -> dict[str, Any]:
        with games.changing(name, body.at) as saved:
            chosen = saved.game.read_move(at_my_turn(saved)[0], body.move)
            whole = dataclasses.replace(saved, moves=saved.moves + saved.undone, undone=[])
            if saved.undone and whole.replay()["done"][-1]:
                games.add(whole)  # A finished game stays, when its player tries another line.
            saved.moves, saved.undone = [*saved.moves, chosen], []
        return shown_as(name, saved)

    @router.post("/games/{name}/reply")
    def reply(name: str, body: bodies.Change) -> dict[str, Any]:
        """The opponent thinks outside the folder's lock, so that other games need not wait."""
        asked = games.dealt_here(name)
        check_position(asked, body.at)
        state, agent, answer = asked.replay()[-1:], opponent(asked).agent, []
        if not state["done"][0] and state["mover"][0] != asked.seat:
            agent.check(asked.game)
            dice = spawn(asked.deal, Purpose.PLAY, len(asked.moves) + 1)[-1:]
            with thinking:
                answer = [int(agent.choose(asked.game, state, dice)[0])]
        with games.changing(name, body.at) as saved:
            if answer:
                saved.moves, saved.undone = saved.moves + answer, []
        return shown_as(name, saved)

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
    def delete(name: str) -> dict[str, Any]:
        games.delete(name)
        return setup()

    @router.get("/games/{name}/file")
    def download(name: str) -> JSONResponse:
        saved, path = games.dealt_here(name), games.path(name)
        if not saved.replay()["done"][-1]:
            raise HTTPException(409, f"a game's file holds its hidden cards; until it ends it is saved at {path}")
        headers = {"Content-Disposition": f'attachment; filename="lostcities-{path.name}"'}
        return JSONResponse(saved.content(), headers=headers)

    return router
