"""Advice on a casino hand, from the exact solver."""

import re
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.blackjack import advice as plain
from cardlab.core.text import tidy
from cardlab.games.base import States
from cardlab.games.blackjack.rules import ENDING
from cardlab.games.casino import Casino
from cardlab.games.casino.rules import MOVES, STAY, Rules
from cardlab.games.casino.solver import solve
from cardlab.games.casino.spots import SETTLED
from cardlab.positions.typed import whole_number

_SWITCHES = ("hits_soft_17", "double_after_split", "surrender", "dealer_natural")
_ANSWERS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_ODDS = re.compile(r"([0-9]{1,3}(?:[.,][0-9]{1,20})?)(?: ?(?::|/|to) ?([1-9][0-9]{0,2}))?")


def read_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return read_options(plain.read_fields(fields))


def read_options(fields: dict[str, Any]) -> dict[str, Any]:
    """Numbers, yes and no, and odds such as 6:5, as people type them. The rest is left for the game to refuse."""
    options = dict(fields)
    for key, value in fields.items():
        text = tidy(str(value)).lower()
        if key in _SWITCHES:
            options[key] = _ANSWERS.get(text, value)
        elif key in ("decks", "hands", "max_hands"):
            options[key] = text if text == "infinite" else whole_number(value)
        elif key == "blackjack_pays" and (odds := _ODDS.fullmatch(text)):
            options[key] = float(odds[1].replace(",", ".")) / int(odds[2] or 1)
    return options


def exact_moves(game: Casino, state: States) -> list[dict[str, Any]]:
    """The legal moves with their exact values in first bets, the best first. Play goes on perfectly."""
    hand, spot, dealer, hands = (int(state[field][0]) for field in ("hand", "spot", "dealer", "hands"))
    if spot == SETTLED:
        return [{"move": MOVES[STAY], "value": float(game.rules.payoffs()[ENDING[hand], state["dealer_ending"][0]])}]
    values = solve(game.rules).values_at(hand, dealer, hands)
    moves: list[dict[str, Any]] = [{"move": MOVES[m], "value": float(values[m])} for m in game.legal_moves(state)]
    return sorted(moves, key=lambda move: -move["value"])


def weigh(agent: Agent, game: Casino, state: States, seed: int = 0) -> dict[str, Any]:
    move = agent.choose(game, state, np.full(1, seed, np.uint64))[0]
    return {"move": game.write_move(move), "moves": exact_moves(game, state), "rules": game.table_rules()}


def explain(advice: dict[str, Any], adviser: str) -> str:
    values = (f"  {row['move']:<10}{row['value']:+.4f}" for row in advice["moves"])
    return "\n".join([f"{adviser} would {advice['move']}. Exact values:", *values, describe(Rules(**advice["rules"]))])


def describe(rules: Rules) -> str:
    """The rules, as a sign on the table would give them."""
    shoe = {"infinite": "An infinite shoe", 1: "One deck"}.get(rules.decks, f"{rules.decks} decks")
    odds = {1.5: "3:2", 1.2: "6:5"}.get(rules.blackjack_pays, f"{rules.blackjack_pays:g} to 1")
    after = "also" if rules.double_after_split else "but not"
    splitting = f"Double on any two cards, {after} after a split. Split up to {rules.max_hands} hands; aces once."
    return (
        f"{shoe}, shuffled for each round. The dealer {'hits' if rules.hits_soft_17 else 'stands on'} soft 17 and "
        f"looks for a natural first. A natural pays {odds}. "
        f"{splitting if rules.max_hands > 1 else 'Double on any two cards. No splitting.'} "
        f"{'Late' if rules.surrender else 'No'} surrender."
    )
