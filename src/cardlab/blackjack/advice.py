"""Advice on a blackjack hand, from the exact solver."""

import re
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import States
from cardlab.games.blackjack import Blackjack
from cardlab.games.blackjack.rules import HIT, STAY
from cardlab.games.blackjack.solver import solve

_NAMES = {"ACE": "A", "1": "A", "11": "A", "JACK": "J", "QUEEN": "Q", "KING": "K"}


def read_fields(fields: dict[str, Any]) -> dict[str, Any]:
    position = dict(fields)
    for key in fields.keys() & {"hand", "dealer"}:
        value = fields[key]
        words = re.findall(r"[^\s,;]+", " ".join(map(str, value)) if isinstance(value, list) else str(value))
        cards = [_NAMES.get(word.upper(), word.upper()) for word in words]
        position[key] = cards[0] if key == "dealer" and len(cards) == 1 else cards
    return position


def exact_moves(game: Blackjack, state: States) -> list[dict[str, Any]]:
    """Stay and hit with their exact values, the better one first. Hitting assumes perfect play afterwards."""
    solution, at = solve(game.rules), (state["hand"][0], state["dealer"][0])
    moves = [
        {"move": game.write_move(m), "value": float(v[at])} for m, v in ((STAY, solution.stay), (HIT, solution.hit))
    ]
    return sorted(moves, key=lambda move: -move["value"])


def weigh(agent: Agent, game: Blackjack, state: States, seed: int = 0) -> dict[str, Any]:
    move = agent.choose(game, state, np.zeros(1, np.uint64))[0]
    return {"move": game.write_move(move), "moves": exact_moves(game, state)}


def explain(advice: dict[str, Any], adviser: str) -> str:
    values = (f"  {row['move']:<5}{row['value']:+.4f}" for row in advice["moves"])
    return "\n".join([f"{adviser} would {advice['move']}. Exact values with one deck:", *values])
