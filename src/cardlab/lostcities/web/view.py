"""What the page is told about a game. It is built from the player's own position, so it has no hidden card."""

from typing import Any

import numpy as np

from cardlab.games.base import States
from cardlab.games.lostcities import engine, notation, positions
from cardlab.games.lostcities.cards import SCORE
from cardlab.games.lostcities.history import describe_turn
from cardlab.lostcities.records.record import Record, log_lines, mover_word, position_name, seen_from, seen_turn
from cardlab.lostcities.records.saved import AnyGame, SavedGame


def view(saved: AnyGame) -> dict[str, Any]:
    states = saved.replay()
    ends = np.flatnonzero((states["round"][1:] != states["round"][:-1]) | states["done"][1:])
    if isinstance(saved, SavedGame):
        own: dict[str, Any] = {"can_undo": bool((states["mover"][saved.given : -1] == saved.seat).any())}
    else:
        own = {"lines": [line._asdict() for line in log_lines(saved)]}
    return {
        **step(saved, states, len(saved.moves)),
        **own,
        "level": saved.level,
        "at": position_name(saved),
        "followed": not isinstance(saved, SavedGame),
        "finished_rounds": [_finished_round(saved, states, int(turn)) for turn in ends],
    }


def step(record: Record, states: States, turn: int) -> dict[str, Any]:
    """The table after so many turns."""
    game, seat = record.game, record.seat
    now = seen_from(states[turn : turn + 1], seat)
    state = now[0]
    my_turn = bool(states["mover"][turn] == seat and not state["done"] and state["hand"][seat].any())
    position = game.write_position(state)
    unseen = notation.card_names([engine.unseen(state, colour) for colour in range(state["suits"])])
    if state["done"] and turn and not isinstance(record, SavedGame):
        last = describe_turn(game, states[turn - 1 : turn], record.moves[turn - 1])
        if last["seat"] == seat and last["deck"] == 1 and last["move"]["draw"] == "deck":
            position["hand"].remove(last["drawn"])  # A log does not name the last card, so this one is a stand-in.
            unseen.append(last["drawn"])
    return {
        **position,
        "turn": turn,
        "mover": mover_word(record, states, turn),
        "my_turn": my_turn,
        "done": bool(state["done"]),
        "deck": int(state["deck_size"]),
        "piles": positions.piles(state),
        "unseen": unseen,
        "expedition_scores": _scores(state, seat),
        "score": _mine_first(state["score"], seat),
        "legal": [game.write_move(move) for move in game.legal_moves(now)] if my_turn else [],
        "recent": [seen_turn(record, states, before) for before in range(max(0, turn - 2), turn)],
    }


def headline(record: AnyGame) -> dict[str, Any]:
    """Enough to tell a game from the others in a list."""
    state = record.replay()[-1]
    return {
        "done": bool(state["done"]),
        "score": _mine_first(state["score"], record.seat),
        "level": record.level,
        "turn": len(record.moves),
        "hand": notation.card_names(state["hand"][record.seat]),
        **{key: int(state[key]) for key in ("round", "rounds", "suits")},
    }


def _mine_first(pair: np.ndarray, seat: int) -> list[Any]:
    return pair[[seat, 1 - seat]].astype(int).tolist()


def _scores(state: Any, seat: int) -> list[list[int]]:
    return _mine_first(SCORE[state["laid"][:, : state["suits"]]], seat)


def _finished_round(record: Record, states: States, turn: int) -> dict[str, Any]:
    """The table as a round ended. The engine has dealt the next by then, so replay its move as a last round's."""
    end = states[turn : turn + 1].copy()
    end["rounds"] = end["round"]
    record.game.step(end, np.array(record.moves[turn : turn + 1], np.int32))
    state, seat = end[0], record.seat
    return {
        "turn": turn + 1,
        "round": int(state["round"]),
        "stalled": bool(state["deck_size"]),
        "score": _mine_first(state["score"] - state["banked"], seat),
        "expedition_scores": _scores(state, seat),
        "cards": [notation.card_names(state["laid"][side]) for side in (seat, 1 - seat)],
        "closing": [seen_turn(record, states, before) for before in range(max(0, turn - 1), turn + 1)],
    }
