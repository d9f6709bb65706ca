"""The routes of the coach: hints, the analysis board, reviews, and the logs of games that are followed."""

import base64
import binascii
from typing import Any

import numpy as np
from fastapi import APIRouter, HTTPException
from fastapi.responses import PlainTextResponse

from cardlab.core.errors import CardlabError, printable, shown
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities
from cardlab.lostcities import advice
from cardlab.lostcities.folder import Games, check_position
from cardlab.lostcities.kept import KeptRanking
from cardlab.lostcities.log import read_log
from cardlab.lostcities.record import Record, position_name, write_log
from cardlab.lostcities.review import decision, review_by
from cardlab.lostcities.saved import AnyGame, read_record
from cardlab.lostcities.search import Search
from cardlab.lostcities.view import step, view
from cardlab.web.app import Json


def at_my_turn(record: Record) -> States:
    state = record.replay()[-1:]
    if state["done"][0] or state["mover"][0] != record.seat or not state["hand"][0, record.seat].any():
        raise HTTPException(409, "it is not your turn")
    return state


def text_in(body: dict[str, Any], key: str) -> str:
    if not isinstance(body.get(key), str):
        raise CardlabError(f"{key} must be text, not {shown(body.get(key))}")
    return body[key]


def uploaded(body: dict[str, Any]) -> AnyGame:
    """A file comes as base64, so that its encoding is read here as `cardlab review` reads it."""
    try:
        content = base64.b64decode(text_in(body, "content").encode(errors="replace"), validate=True)
    except binascii.Error:
        raise CardlabError("content must be base64") from None
    return read_record(content, printable(text_in(body, "name")[:100]))


def coach_routes(games: Games, coach: Search) -> APIRouter:
    router = APIRouter()

    def load_at(name: str, at: str | None) -> AnyGame:
        record = games.load(name)
        check_position(record, at)
        return record

    def ranking(name: str) -> KeptRanking:
        return KeptRanking(coach, games.review_path(name))

    def advise(game: LostCities, state: States, idea: int | None = None) -> dict[str, Any]:
        moves = advice.rank(coach, game, state, [] if idea is None else [idea])
        return advice.advice_from(moves, game, state, idea)

    @router.get("/games/{name}/hint")
    def hint(name: str, at: str | None = None) -> dict[str, Any]:
        record = load_at(name, at)
        return advise(record.game, at_my_turn(record)) | {"at": position_name(record)}

    @router.post("/advice")
    def weigh(body: Json) -> dict[str, Any]:
        """Any `position` of the bot protocol, and perhaps a `move` to try in it."""
        if not isinstance(body.get("position"), dict):
            raise CardlabError(f"position must be an object, not {shown(body.get('position'))}")
        game, state = LostCities.read_position(body["position"])
        return advise(game, state, game.read_move(state[0], body["move"]) if body.get("move") else None)

    @router.get("/games/{name}/steps")
    def steps(name: str) -> dict[str, Any]:
        """The table after each turn, and the decisions that are judged already."""
        record, kept = games.load(name), ranking(name)
        states = record.replay()
        mine = np.flatnonzero(states["mover"][:-1] == record.seat).tolist()
        judged = [turn for turn in mine if kept.has(record.game, states[turn : turn + 1], [record.moves[turn]])]
        return {
            "game": {"name": name, **view(record)},
            "steps": [step(record, states, turn) for turn in range(len(states))],
            "decisions": [decision(record, states, turn, kept) for turn in judged],
        }

    @router.get("/games/{name}/review")
    def go_over(name: str) -> dict[str, Any]:
        return review_by(games.load(name), ranking(name))

    @router.get("/games/{name}/review/{turn:int}")
    def judge(name: str, turn: int, at: str | None = None) -> dict[str, Any]:
        """The page asks for one decision after another, so its progress is true, and leaving stops the work."""
        record = load_at(name, at)
        states = record.replay()
        if not 1 <= turn <= len(record.moves) or states["mover"][turn - 1] != record.seat:
            raise HTTPException(404, f"turn {turn} is no decision of yours")
        return decision(record, states, turn - 1, ranking(name))

    @router.get("/games/{name}/log")
    def download_log(name: str) -> PlainTextResponse:
        headers = {"Content-Disposition": f'attachment; filename="lostcities-{games.path(name).stem}.txt"'}
        return PlainTextResponse(write_log(games.load(name)), headers=headers)

    @router.post("/logs")
    def follow(body: Json) -> dict[str, Any]:
        followed = read_log(text_in(body, "log"))
        return {"name": games.add(followed), **view(followed)}

    @router.post("/games/{name}/log")
    def rewrite(name: str, body: Json) -> dict[str, Any]:
        """A new turn and a corrected one alike: the whole log is read again."""
        followed = read_log(text_in(body, "log"))
        games.replace(name, body.get("at"), followed)
        return {"name": name, **view(followed)}

    return router
