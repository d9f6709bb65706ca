"""Going over a game, decision by decision, on what the player could know at the time."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cardlab.games.base import Game, States
from cardlab.lostcities.coach.advice import rank
from cardlab.lostcities.records.record import Record, check_start
from cardlab.lostcities.search.agent import WIN_POINTS, Search

Ranking = Callable[[Game, States, list[int]], list[dict[str, Any]]]
"""`rank`, with its search given."""

_THREADS = 2  # Kernels and matrix products run outside the interpreter's lock; a third thread mostly waits for it.


def review(record: Record, search: Search, on_progress: Callable[[int], object] = int) -> dict[str, Any]:
    """`moves` has each of the player's decisions in order; `mistakes` has the clear ones, costliest first."""
    search.check(record.game)
    check_start(record)
    ranking = functools.partial(rank, search)
    states, decisions = record.replay(), []

    def evaluated(turn: int) -> list[dict[str, Any]]:
        return [decision(record, states, turn, ranking)] if states["mover"][turn] == record.seat else []

    with ThreadPoolExecutor(_THREADS) as pool:
        for found in pool.map(evaluated, range(len(record.moves))):
            decisions += found
            on_progress(1)
    return {
        "finished": bool(states["done"][-1]),
        "score": [int(states["score"][-1, seat]) for seat in (record.seat, 1 - record.seat)],
        "moves": decisions,
        "mistakes": sorted((row for row in decisions if row["verdict"] == "mistake"), key=lambda row: -row["cost"]),
    }


def decision(record: Record, states: States, turn: int, ranking: Ranking) -> dict[str, Any]:
    """The player's move number `turn`, counted from 0, beside the others that the coach weighed."""
    game, move = record.game, record.moves[turn]
    ranked = ranking(game, states[turn : turn + 1], [move])
    played = next(row for row in ranked if row["move"] == game.write_move(move))
    return {
        "turn": turn + 1,
        "round": int(states["round"][turn]),
        "position": game.write_position(states[turn]),
        "deck": int(states["deck_size"][turn]),
        **played,
        "verdict": "mistake" if played["verdict"] == "worse" else played["verdict"],
        "cost": played["margin_loss"] + WIN_POINTS * played["win_chance_loss"],
        "better": ranked[0]["move"],
        "ranked": ranked,
    }
