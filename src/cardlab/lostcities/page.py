"""The routes of the Lost Cities table. Every game lives in its file, so a restart loses nothing."""

import contextlib
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse

from cardlab.agents.base import Agent
from cardlab.agents.loading import load_agent
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities import advice
from cardlab.lostcities.levels import Level, levels
from cardlab.lostcities.review import review
from cardlab.lostcities.saved import SavedGame
from cardlab.lostcities.search import Search
from cardlab.lostcities.view import view
from cardlab.web.app import Json

_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_LISTED = 12


class Games:
    """The folder of saved games."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name) or not (self.folder / f"{name}.json").exists():
            raise HTTPException(404, f"there is no game {shown(name)}")
        return self.folder / f"{name}.json"

    def load(self, name: str) -> SavedGame:
        return SavedGame.load(self.path(name))

    def add(self, saved: SavedGame) -> str:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        saved.save(self.folder / f"{name}.json")
        return name

    @contextlib.contextmanager
    def changing(self, name: str, turn: object) -> Iterator[SavedGame]:
        """A game to change, if it still stands at `turn`: another tab may have moved on."""
        with filelock.FileLock(self.folder / ".lock"):
            saved = self.load(name)
            if turn != len(saved.moves):
                raise HTTPException(409, "the game has moved on, perhaps in another tab")
            yield saved
            saved.save(self.path(name))

    def recent(self) -> list[dict[str, Any]]:
        paths = [path for path in self.folder.glob("*.json") if _NAME.fullmatch(path.stem)]
        listed = []
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns)[:_LISTED]:
            with contextlib.suppress(CardlabError):  # A damaged file says why when it is opened.
                seen = view(SavedGame.load(path))
                listed.append(
                    {"name": path.stem, **{key: seen[key] for key in ("done", "score", "level", "rounds", "suits")}}
                )
        return listed


def mount(folder: Path, agent: Agent | None) -> APIRouter:
    """The champion is the opponent unless the user names one, and always the coach."""
    champion = load_agent("champion+search")
    return routes(folder, levels(agent or champion), advice.judge(champion))


def routes(folder: Path, levels: dict[str, Level], coach: Search) -> APIRouter:
    router, games = APIRouter(prefix="/api"), Games(folder)

    def shown_as(name: str, saved: SavedGame) -> dict[str, Any]:
        return {"name": name, "opponent": opponent(saved).title, **view(saved)}

    def opponent(saved: SavedGame) -> Level:
        return levels.get(saved.level, levels["full"])

    def at_my_turn(saved: SavedGame) -> np.ndarray:
        state = saved.replay()[-1:]
        if state["done"][0] or state["mover"][0] != saved.seat:
            raise HTTPException(409, "it is not your turn")
        return state

    def finished(name: str) -> SavedGame:
        saved = games.load(name)
        if not saved.replay()["done"][-1]:
            raise HTTPException(
                409, f"a game's file holds its hidden cards; until it ends it is saved at {games.path(name)}"
            )
        return saved

    @router.get("/setup")
    def setup() -> dict[str, Any]:
        return {
            "levels": {key: level.title for key, level in levels.items()},
            "recent": games.recent(),
            "folder": str(folder),
        }

    @router.post("/games")
    def start(body: Json) -> dict[str, Any]:
        level = body.pop("level", "full")
        if level not in tuple(levels):
            raise CardlabError(f"unknown level {shown(level)}; {suggest(level, levels)}")
        saved = SavedGame(LostCities.from_options(body, ""), secrets.randbits(64), secrets.randbelow(2), level)
        levels[level].agent.check(saved.game)
        return shown_as(games.add(saved), saved)

    @router.post("/games/load")
    def load(body: Json) -> dict[str, Any]:
        saved = SavedGame.parse(body, "that file")
        return shown_as(games.add(saved), saved)

    @router.get("/games/{name}")
    def show(name: str) -> dict[str, Any]:
        return shown_as(name, games.load(name))

    @router.post("/games/{name}/move")
    def move(name: str, body: Json) -> dict[str, Any]:
        with games.changing(name, body.get("turn")) as saved:
            saved.moves.append(saved.game.read_move(at_my_turn(saved)[0], body.get("move")))
        return shown_as(name, saved)

    @router.post("/games/{name}/reply")
    def reply(name: str, body: Json) -> dict[str, Any]:
        with games.changing(name, body.get("turn")) as saved:
            state, agent = saved.replay()[-1:], opponent(saved).agent
            if not state["done"][0] and state["mover"][0] != saved.seat:
                agent.check(saved.game)
                dice = spawn(saved.deal, Purpose.PLAY, len(saved.moves) + 1)[-1:]
                saved.moves.append(int(agent.choose(saved.game, state, dice)[0]))
        return shown_as(name, saved)

    @router.post("/games/{name}/undo")
    def undo(name: str, body: Json) -> dict[str, Any]:
        with games.changing(name, body.get("turn")) as saved:
            mine = np.flatnonzero(saved.replay()["mover"][:-1] == saved.seat)
            if not len(mine):
                raise HTTPException(409, "you have made no move yet")
            del saved.moves[mine[-1] :]
        return shown_as(name, saved)

    @router.get("/games/{name}/hint")
    def hint(name: str) -> dict[str, Any]:
        saved = games.load(name)
        return advice.weigh(coach, saved.game, at_my_turn(saved))

    @router.get("/games/{name}/review")
    def go_over(name: str) -> dict[str, Any]:
        return review(games.load(name), coach)

    @router.get("/games/{name}/file")
    def download(name: str) -> JSONResponse:
        headers = {"Content-Disposition": f'attachment; filename="lostcities-{games.path(name).name}"'}
        return JSONResponse(finished(name).content(), headers=headers)

    return router
