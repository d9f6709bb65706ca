"""What the page is told about a game. It is built from the player's own position, so it has no hidden card."""

from typing import Any

import numpy as np

from cardlab.games.base import States
from cardlab.games.lostcities import notation, positions
from cardlab.games.lostcities.cards import SCORE
from cardlab.games.lostcities.history import describe_turn
from cardlab.lostcities.saved import SavedGame


def view(saved: SavedGame) -> dict[str, Any]:
    game, states, seat = saved.game, saved.replay(), saved.seat
    now = states[-1:].copy()
    done, my_turn = bool(now["done"][0]), bool(now["mover"][0] == seat and not now["done"][0])
    legal = game.legal_moves(now).tolist() if my_turn else []
    now["mover"] = seat
    ends = np.flatnonzero((states["round"][1:] != states["round"][:-1]) | states["done"][1:])
    return {
        **game.write_position(now[0]),
        "level": saved.level,
        "turn": len(saved.moves),
        "my_turn": my_turn,
        "done": done,
        "deck": int(now["deck_size"][0]),
        "piles": positions.piles(now[0]),
        "expedition_scores": _scores(now[0], seat),
        "score": _mine_first(now["score"][0], seat),
        "legal": [game.write_move(move) for move in legal],
        "can_undo": bool((states["mover"][:-1] == seat).any()),
        "recent": [_seen(saved, states, turn) for turn in range(max(0, len(saved.moves) - 2), len(saved.moves))],
        "finished_rounds": [_finished_round(saved, states, int(turn)) for turn in ends],
    }


def _mine_first(pair: np.ndarray, seat: int) -> list[Any]:
    return pair[[seat, 1 - seat]].astype(int).tolist()


def _scores(state: Any, seat: int) -> list[list[int]]:
    return _mine_first(SCORE[state["laid"][:, : state["suits"]]], seat)


def _seen(saved: SavedGame, states: States, turn: int) -> dict[str, Any]:
    whole = describe_turn(saved.game, states[turn : turn + 1], saved.moves[turn])
    mine = whole["seat"] == saved.seat
    visible = mine or whole["move"]["draw"] != "deck"
    return {"mine": mine, "round": whole["round"], **whole["move"], "drawn": whole["drawn"] if visible else None}


def _finished_round(saved: SavedGame, states: States, turn: int) -> dict[str, Any]:
    """The table as a round ended. The engine has dealt the next by then, so replay its move as a last round's."""
    end = states[turn : turn + 1].copy()
    end["rounds"] = end["round"]
    saved.game.step(end, np.array(saved.moves[turn : turn + 1], np.int32))
    state, seat = end[0], saved.seat
    return {
        "turn": turn + 1,
        "stalled": bool(state["deck_size"]),
        "score": _mine_first(state["score"] - state["banked"], seat),
        "expedition_scores": _scores(state, seat),
        "cards": [notation.card_names(state["laid"][side]) for side in (seat, 1 - seat)],
    }
