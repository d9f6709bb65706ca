"""Going over a game, decision by decision, on what the player could know at the time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from cardlab.games.base import States
from cardlab.games.lostcities.cards import DECK, HAND_SIZE, SUIT_SIZE, split_move
from cardlab.lostcities.coach.kept import Answers
from cardlab.lostcities.coach.loss import Loss, kind
from cardlab.lostcities.coach.luck import luck
from cardlab.lostcities.records.record import Record, check_start
from cardlab.lostcities.search.agent import WIN_POINTS, Search

_THREADS = 2  # Kernels and matrix products run outside the interpreter's lock; a third thread mostly waits for it.


def review(record: Record, search: Search, on_progress: Callable[[int], object] = int) -> dict[str, Any]:
    """`moves` has each of the player's decisions in order; `mistakes` has the clear ones, costliest first."""
    search.check(record.game)
    check_start(record)
    answers, states, decisions = Answers(search), record.replay(), []

    def evaluated(turn: int) -> list[dict[str, Any]]:
        return [decision(record, states, turn, answers)] if states["mover"][turn] == record.seat else []

    with ThreadPoolExecutor(_THREADS) as pool:
        for found in pool.map(evaluated, range(len(record.moves))):
            decisions += found
            on_progress(1)
    return summed_up(record, search, decisions)


def own_turns(record: Record, states: States) -> list[int]:
    """The turns, counted from 0, at which the player moved."""
    return np.flatnonzero(states["mover"][:-1] == record.seat).tolist()


def decision(record: Record, states: States, turn: int, answers: Answers) -> dict[str, Any]:
    """The player's move number `turn`, counted from 0, beside the others that the coach weighed."""
    game, state, move = record.game, states[turn : turn + 1], record.moves[turn]
    ranked = answers.ranking(game, state, move)
    played = next(row for row in ranked if row["move"] == game.write_move(move))
    better = game.read_move(state[0], ranked[0]["move"])
    lost = Loss()._asdict() if better == move else answers.loss(game, state, move, better)
    return {
        "turn": turn + 1,
        "round": int(states["round"][turn]),
        "position": game.write_position(states[turn]),
        "deck": int(states["deck_size"][turn]),
        **played,
        "verdict": "mistake" if played["verdict"] == "worse" else played["verdict"],
        **lost,
        "cost": lost["points_lost"] + WIN_POINTS * lost["win_chance_lost"],
        "kind": None if better == move else kind(state[0], move, better),
        "better": ranked[0]["move"],
        "ranked": ranked,
    }


def summed_up(record: Record, coach: Search, decisions: list[dict[str, Any]]) -> dict[str, Any]:
    """The review of a game, from all its decisions. `points_lost` is a rate: points for each whole round."""
    states, rounds = record.replay(), []
    full_deck = record.game.rules.suits * SUIT_SIZE - 2 * HAND_SIZE
    from_deck = np.array([split_move(move)[3] == DECK for move in record.moves], bool)
    for number, lucky in luck(record, coach).items():
        own = [row for row in decisions if row["round"] == number]
        rounds.append(
            {
                "round": number,
                "played": int(from_deck[states["round"][:-1] == number].sum()) / full_deck,
                "points_lost": sum((row["points_lost"] for row in own), 0.0),
                "points_lost_error": sum(row["points_lost_error"] ** 2 for row in own) ** 0.5,
                "luck": lucky._asdict(),
            }
        )
    played = sum(row["played"] for row in rounds)
    return {
        "finished": bool(states["done"][-1]),
        "score": [int(states["score"][-1, seat]) for seat in (record.seat, 1 - record.seat)],
        "points_lost": sum(row["points_lost"] for row in rounds) / played if played and decisions else None,
        "rounds": rounds,
        "moves": decisions,
        "mistakes": sorted((row for row in decisions if row["verdict"] == "mistake"), key=lambda row: -row["cost"]),
    }
