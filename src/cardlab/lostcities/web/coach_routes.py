"""The routes of the coach: hints, the analysis board, and reviews."""

from typing import Any

from fastapi import APIRouter, HTTPException

from cardlab.core.errors import CardlabError
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities
from cardlab.lostcities.coach import advice
from cardlab.lostcities.coach.kept import Answers
from cardlab.lostcities.coach.luck import luck
from cardlab.lostcities.coach.review import decision, own_turns
from cardlab.lostcities.records.record import Record, check_start, position_name
from cardlab.lostcities.records.saved import AnyGame
from cardlab.lostcities.search.agent import Search
from cardlab.lostcities.web import bodies
from cardlab.lostcities.web.folder import Games, check_position
from cardlab.lostcities.web.view import step, view


def at_my_turn(record: Record) -> States:
    state = record.replay()[-1:]
    if state["done"][0] or state["mover"][0] != record.seat or not state["hand"][0, record.seat].any():
        raise HTTPException(409, "it is not your turn")
    return state


def coach_routes(games: Games, coach: Search) -> APIRouter:
    router = APIRouter()

    def load_at(name: str, at: str | None) -> AnyGame:
        record = games.load(name)
        check_position(record, at)
        check_start(record)
        return record

    def answers(name: str) -> Answers:
        return Answers(coach, games.review_path(name))

    def advise(game: LostCities, state: States, idea: int | None = None) -> dict[str, Any]:
        moves = advice.rank(coach, game, state, [] if idea is None else [idea])
        return advice.advice_from(moves, game, state, idea)

    @router.get("/games/{name}/hint")
    def hint(name: str, at: str | None = None) -> dict[str, Any]:
        record = load_at(name, at)
        return advise(record.game, at_my_turn(record)) | {"at": position_name(record)}

    @router.post("/advice")
    def weigh(body: bodies.Question) -> dict[str, Any]:
        game, state = LostCities.read_position(body.position)
        return advise(game, state, game.read_move(state[0], body.move) if body.move else None)

    @router.get("/games/{name}/steps")
    def steps(name: str) -> dict[str, Any]:
        """The table after each turn, and the decisions that are evaluated already."""
        record, kept = games.load(name), answers(name)
        states = record.replay()
        mine = own_turns(record, states)
        ready = [turn for turn in mine if kept.has(record.game, states[turn : turn + 1], record.moves[turn])]
        try:
            check_start(record)
        except CardlabError:  # Verdicts on an impossible game mean nothing. The page asks anew, and is told why.
            ready = []
        return {
            "game": {"name": name, **view(record)},
            "steps": [step(record, states, turn) for turn in range(len(states))],
            "decisions": [decision(record, states, turn, kept) for turn in ready],
        }

    @router.get("/games/{name}/review/{turn}")
    def review(name: str, turn: int, at: str | None = None) -> dict[str, Any]:
        """The page asks for one decision after another, so its progress is true, and leaving stops the work."""
        record = load_at(name, at)
        states = record.replay()
        if not 1 <= turn <= len(record.moves) or states["mover"][turn - 1] != record.seat:
            raise HTTPException(404, f"turn {turn} is no decision of yours")
        return decision(record, states, turn - 1, answers(name))

    @router.get("/games/{name}/luck")
    def luck_by_round(name: str, at: str | None = None) -> dict[int, Any]:
        return {number: found._asdict() for number, found in luck(load_at(name, at), coach).items()}

    return router
