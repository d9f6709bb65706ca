"""The routes of the blackjack tab's game of hit and stay."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from fastapi import APIRouter

from cardlab.agents.base import Agent
from cardlab.blackjack.advice import exact_moves
from cardlab.blackjack.seat import Seat, Sitting, View
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States
from cardlab.games.blackjack import Blackjack, engine, hands
from cardlab.games.blackjack.solver import solve
from cardlab.learn.base import Task
from cardlab.learn.tabular.config import QLearningConfig
from cardlab.learn.tabular.qlearning import QLearning

FORMAT = storage.Format("cardlab blackjack", 1)
_QUICK_GAMES = 10_000_000  # about a second, and few enough that the learner still errs at times
_RULES = (
    "One deck, shuffled for each hand. The dealer stands on every 17; no doubling or splitting. "
    "A natural (an ace and a ten) is an ordinary 21: it wins even money, and ties with any other 21."
)


def routes(folder: Path, agent: Agent | None) -> APIRouter:
    return _HitOrStay(folder / "blackjack.json", agent).routes("/api/blackjack")


class _HitOrStay(Seat[Sitting]):
    format, kind = FORMAT, Sitting

    def __init__(self, path: Path, agent: Agent | None) -> None:
        super().__init__(path)
        self.game, self._agent = Blackjack(), agent

    @functools.cached_property
    def agent(self) -> Agent:
        if self._agent:
            return self._agent
        learner = QLearning(Task(self.game, QLearningConfig(games=_QUICK_GAMES)))
        while learner.progress < learner.budget:
            learner.advance()
        return dataclasses.replace(learner.agent(), name=f"Q-learning after {_QUICK_GAMES:,} hands")

    def table(self, sitting: Sitting) -> View:
        game, states = self.game, replay(self.game, sitting)
        first, last = states[0][0], states[-1][0]
        mine, shown = hands.cards_in(first["hand"]), hands.CARD_NAMES[first["dealer"]]
        hidden = hands.cards_in(first["dealer_hand"])
        hidden.remove(shown)
        for move, (before, after) in zip(sitting.moves, itertools.pairwise(states), strict=True):
            drawn = engine.dealt_cards(int(after["dealt"][0] - before["dealt"][0]))
            if move == "hit":
                mine += [hands.CARD_NAMES[card] for card in drawn]
            else:
                hidden += [hands.CARD_NAMES[card] for card in _in_dealing_order(game, first["dealer_hand"], drawn)]
        done = bool(last["done"])
        return {
            "hand": mine,
            "total": total_of(last["hand"]),
            "dealer": [shown, *hidden * done],
            "dealer_total": total_of(last["dealer_hand"]) if done else None,
            "done": done,
            "result": float(last["result"][0]),
            "moves": [] if done else exact_moves(game, states[-1]),
            "optimal_value": solve(game.rules).optimal_value,
            "sign": _RULES,
        }

    def advice(self, sitting: Sitting) -> View:
        return agent_move(self.agent, self.game, replay(self.game, sitting)[-1])


def replay(game: Game, sitting: Sitting) -> list[States]:
    """The sitting's hand at the deal, and after each move."""
    states = [game.new(np.array([sitting.deal], np.uint64))]
    for move in sitting.moves:
        if states[-1]["done"][0]:
            raise CardlabError("there are moves after the hand's end")
        states.append(states[-1].copy())
        game.step(states[-1], np.array([abilities.move_reader(game).read_move(states[-1][0], move)], np.int32))
    return states


def agent_move(agent: Agent, game: Game, state: States) -> View:
    move = None if state["done"][0] else game.write_move(agent.choose(game, state, np.zeros(1, np.uint64))[0])
    return {"agent": agent.name, "agent_move": move}


def total_of(hand: int) -> str:
    return "bust" if hand == hands.BUST else f"{'soft ' if hands.SOFT[hand] else ''}{hands.TOTAL[hand]}"


def _in_dealing_order(game: Blackjack, start: int, cards: Sequence[int]) -> Sequence[int]:
    """The engine keeps hands as sets. Find an order in which the dealer had to take every one of these."""
    draws = game.rules.dealer_draws()

    def possible(order: Sequence[int]) -> bool:
        return all(
            draws[hand] for hand in itertools.accumulate(order[:-1], lambda h, c: hands.NEXT[h, c], initial=start)
        )

    return next(order for order in itertools.permutations(cards[::-1]) if possible(order)) if cards else []
