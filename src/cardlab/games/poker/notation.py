"""A poker position in the bot protocol: `card`, `history` and, once it is shown, `board`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.base import States
from cardlab.games.poker import engine
from cardlab.games.poker.betting import ILLEGAL, MOVES, RANKS, Variant, betting, histories

_FIELDS = ("id", "game", "card", "board", "history")


def read_position(variant: Variant, position: Mapping[str, Any]) -> States:
    """The cards that the mover cannot see are filled in with any that are left."""
    for field in position:
        if field not in _FIELDS:
            raise CardlabError(f"unknown field {shown(field)}; {suggest(field, _FIELDS)}")
    table, moves = betting(variant), position.get("history", [])
    history, card = _read_history(variant, moves), _read_card(position, "card")
    left = list(range(len(RANKS))) * variant.copies
    left.remove(card)
    if table.round[history]:
        board = _read_card(position, "board")
    elif position.get("board") is None:
        board = left[0]
    else:
        when = "in the first round of betting" if len(variant.raises) > 1 else "in this game"
        raise CardlabError(f"board: there is no board card {when}")
    left.remove(board)

    states, mover = np.zeros(1, engine.STATE), table.mover[history]
    states["history"], states["mover"], states["turns"] = history, mover, len(moves)
    states["cards"][0, [mover, 1 - mover, engine.BOARD]] = card, left[0], board
    return states


def write_position(variant: Variant, state: Any) -> dict[str, Any]:
    history = histories(variant)[state["history"]]
    board = {"board": RANKS[state["cards"][engine.BOARD]]} if len(history.rounds) > 1 else {}
    return {"card": RANKS[state["cards"][state["mover"]]], **board, "history": [MOVES[move] for move in history.moves]}


def read_move(variant: Variant, history: int, move: Any) -> int:
    legal = [name for name, after in zip(MOVES, betting(variant).following[history], strict=True) if after != ILLEGAL]
    if not isinstance(move, str) or move not in legal:
        raise CardlabError(f"the move must be {' or '.join(legal)}, not {shown(move)}")
    return MOVES.index(move)


def _read_history(variant: Variant, moves: Any) -> int:
    if not isinstance(moves, Sequence) or isinstance(moves, str):
        raise CardlabError(f'history must be a list of moves, such as ["call", "raise"], not {shown(moves)}')
    table, history = betting(variant), 0
    for number, move in enumerate(moves, 1):
        try:
            history = table.following[history, read_move(variant, history, move)]
        except CardlabError as error:
            raise CardlabError(f"history, move {number}: {error}") from None
        if table.over[history]:
            raise CardlabError(f"history: the hand is over after move {number}, so there is no move to make")
    return history


def _read_card(position: Mapping[str, Any], field: str) -> int:
    if field not in position:
        raise CardlabError(f"{field} is missing: give J, Q or K")
    if not isinstance(card := position[field], str) or card not in RANKS:
        raise CardlabError(f"{field}: {shown(card)} is not a card; write J, Q or K")
    return RANKS.index(card)
