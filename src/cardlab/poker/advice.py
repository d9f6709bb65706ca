"""Advice on a poker position. A good player mixes, so the advice is a probability for each move."""

import re
from typing import Any

from cardlab.agents.base import Agent
from cardlab.core.text import tidy
from cardlab.games.base import States
from cardlab.games.poker import Poker
from cardlab.games.poker.betting import MOVES
from cardlab.games.streams import Purpose, spawn

_CARDS = {"JACK": "J", "QUEEN": "Q", "KING": "K"}
_MOVES = {"check": "call", "bet": "raise"}


def read_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Cards in any case or by name, and a history such as `check, bet, call / bet`."""
    position = dict(fields)
    for key in fields.keys() & {"card", "board"}:
        card = tidy(str(fields[key])).upper()
        position[key] = _CARDS.get(card, card)
    history = fields.get("history", [])
    text = tidy(" ".join(map(str, history)) if isinstance(history, list) else str(history)).lower()
    return position | {"history": [_MOVES.get(word, word) for word in re.findall(r"[^\s,;/|-]+", text)]}


def mix(agent: Agent, game: Poker, state: States, seed: int) -> dict[str, Any]:
    """The legal moves, likeliest first, and one `move` that is drawn from them."""
    chances = agent.probabilities(game, state)
    table = chances.table(len(MOVES))[0]
    moves = sorted(game.legal_moves(state), key=lambda move: -table[move])
    return {
        "move": MOVES[chances.sample(spawn(seed, Purpose.CHOICES, 1))[0]],
        "moves": [{"move": MOVES[move], "probability": float(table[move])} for move in moves],
    }


def explain(advice: dict[str, Any], adviser: str) -> str:
    rows = (f"  {row['move']:<6}{row['probability']:>7.1%}" for row in advice["moves"])
    return "\n".join([f"{adviser} would {advice['move']} this time. How often it makes each move here:", *rows])
