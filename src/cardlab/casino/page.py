"""The routes of the casino's place in the blackjack tab: practice under a casino's rules, with each slip's cost."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

from fastapi import APIRouter

from cardlab.agents.base import Agent
from cardlab.blackjack import seat
from cardlab.blackjack.page import agent_move, replay, total_of
from cardlab.blackjack.seat import Seat, View
from cardlab.casino.advice import describe, exact_moves
from cardlab.core import storage
from cardlab.core.settings import bounded
from cardlab.games.base import States
from cardlab.games.blackjack.hands import BUST, CARD_NAMES, EMPTY, NATURAL, NEXT
from cardlab.games.casino import Casino, engine
from cardlab.games.casino.solver import solve

FORMAT = storage.Format("cardlab casino", 1)
_SLIPS_KEPT = 20


@dataclasses.dataclass(frozen=True)
class Slip:
    round: int
    where: str
    move: str
    better: str
    cost: float = bounded(0.0, ge=0, le=100)


@dataclasses.dataclass(frozen=True)
class Sitting(seat.Sitting):
    rules: dict[str, Any] = dataclasses.field(default_factory=dict)
    slips: tuple[Slip, ...] = ()  # the latest first


@dataclasses.dataclass
class _Hand:
    cards: list[int]
    last_move: str | None = None

    @property
    def number(self) -> int:
        return functools.reduce(lambda hand, card: NEXT[hand, card], self.cards, EMPTY)


def routes(folder: Path, agent: Agent | None) -> APIRouter:
    return _Practice(folder / "casino.json", agent).routes("/api/casino")


class _Practice(Seat[Sitting]):
    format, kind = FORMAT, Sitting

    def __init__(self, path: Path, agent: Agent | None) -> None:
        super().__init__(path)
        self.agent = agent

    def table(self, sitting: Sitting) -> View:
        game = Casino.from_options(sitting.rules, "")
        states = replay(game, sitting)
        held, current = _player_hands(sitting.moves, states)
        state = states[-1][0]
        dealer, done = _Hand([int(state["dealer"])]), bool(state["done"])
        if done:  # The dealer draws only against a hand that still stands.
            standing = any(hand.number != BUST and hand.last_move != "surrender" for hand in held)
            dealer.cards += engine.unpacked(int(state["dealer_hidden"]))[: None if standing else 1]
        player = [_shown(hand, alone=len(held) == 1) for hand in held]
        if done and len(held) > 1:
            for shown, hand in zip(player, held, strict=True):
                shown["result"] = _split_result(hand, game, int(state["dealer_ending"]))
        return {
            "player": player,
            "current": None if done else current,
            "dealer": [CARD_NAMES[card] for card in dealer.cards],
            "dealer_total": _shown(dealer, alone=True)["total"] if done else None,
            "done": done,
            "result": round(float(state["result"][0]), 6),
            "moves": [] if done else exact_moves(game, states[-1]),
            "optimal_value": solve(game.rules).optimal_value,
            "sign": describe(game.rules),
            "rules": game.table_rules(),
            "slips": [dataclasses.asdict(slip) for slip in sitting.slips],
        }

    def advice(self, sitting: Sitting) -> View:
        game = Casino.from_options(sitting.rules, "")
        return agent_move(self.agent, game, replay(game, sitting)[-1]) if self.agent else {}

    def fresh(self, sitting: Sitting, request: dict[str, Any]) -> Sitting:
        return Sitting(rules=Casino.from_options(request.get("rules", sitting.rules), "rules.").table_rules())

    def charged(self, sitting: Sitting, table: View, move: str, cost: float) -> Sitting:
        if cost > 0:
            where = f"{' '.join(table['player'][table['current']]['cards'])} against {table['dealer'][0]}"
            slip = Slip(sitting.hands + 1, where, move, table["moves"][0]["move"], cost)
            sitting = dataclasses.replace(sitting, slips=(slip, *sitting.slips)[:_SLIPS_KEPT])
        return super().charged(sitting, table, move, cost)


def _player_hands(moves: tuple[str, ...], states: list[States]) -> tuple[list[_Hand], int]:
    """The hands as they lie on the table, and which was played last. The engine keeps only that one."""
    held, current = [_Hand(engine.unpacked(int(states[0]["drawn"][0])))], 0
    for move, state in zip(moves, states[1:], strict=True):
        drawn = engine.unpacked(int(state["drawn"][0]))
        held[current].last_move = move
        if move == "split":
            held.insert(current + 1, _Hand([held[current].cards.pop()]))
        if move in ("hit", "double", "split"):
            held[current].cards.append(drawn.pop(0))
        for card in drawn:  # the next hand's second card
            current += 1
            held[current].cards.append(card)
    return held, current


def _split_result(hand: _Hand, game: Casino, dealer_ending: int) -> float:
    bet = 2 if hand.last_move == "double" else 1
    return bet * float(game.rules.payoffs()[engine.PLAYED_ENDING[hand.number], dealer_ending])


def _shown(hand: _Hand, alone: bool) -> View:
    natural = alone and hand.number != BUST and NATURAL[hand.number]
    return {
        "cards": [CARD_NAMES[card] for card in hand.cards],
        "total": "a natural" if natural else total_of(hand.number),
        "note": {"double": "doubled", "surrender": "surrendered"}.get(hand.last_move or ""),
    }
