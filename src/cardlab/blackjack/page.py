"""The routes of the blackjack tab: one hand in progress and a running tally, kept in a file."""

import dataclasses
import functools
import itertools
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from fastapi import APIRouter, HTTPException

from cardlab.agents.base import Agent
from cardlab.blackjack.advice import exact_moves
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded, parse
from cardlab.games.blackjack import Blackjack, engine, hands
from cardlab.games.blackjack.solver import solve
from cardlab.learn.config import QLearningConfig
from cardlab.learn.qlearning import QLearning
from cardlab.web.app import Json

FORMAT = storage.Format("cardlab blackjack", 1)
_QUICK_GAMES = 10_000_000  # about a second, and few enough that the learner still errs at times


@dataclasses.dataclass(frozen=True)
class Sitting:
    deal: int = bounded(0, ge=0, lt=2**63)
    moves: tuple[str, ...] = ()
    hands: int = 0  # finished
    winnings: float = 0.0
    given_up: float = 0.0  # the exact value lost by the player's choices


def _in_dealing_order(game: Blackjack, start: int, cards: Sequence[int]) -> Sequence[int]:
    """The engine keeps hands as sets. Find an order in which the dealer had to take every one of these."""
    draws = game.rules.dealer_draws()

    def possible(order: Sequence[int]) -> bool:
        return all(
            draws[hand] for hand in itertools.accumulate(order[:-1], lambda h, c: hands.NEXT[h, c], initial=start)
        )

    return next(order for order in itertools.permutations(cards[::-1]) if possible(order)) if cards else []


def _view(game: Blackjack, sitting: Sitting, agent: Agent) -> dict[str, Any]:
    state = game.new(np.array([sitting.deal], np.uint64))
    shown, start = int(state["dealer"][0]), int(state["dealer_hand"][0])
    mine, theirs = hands.cards_in(state["hand"][0]), [hands.CARD_NAMES[shown]]
    hole = hands.cards_in(start)
    hole.remove(theirs[0])
    for move in sitting.moves:
        before = int(state["dealt"][0])
        game.step(state, np.array([game.read_move(state[0], move)], np.int32))
        drawn = engine.dealt_cards(int(state["dealt"][0]) - before)
        if move == "hit":
            mine += [hands.CARD_NAMES[card] for card in drawn]
        else:
            hole += [hands.CARD_NAMES[card] for card in _in_dealing_order(game, start, drawn)]
    done = bool(state["done"][0])
    return {
        **{key: getattr(sitting, key) for key in ("hands", "winnings", "given_up")},
        "step": f"{sitting.hands}.{len(sitting.moves)}",
        "hand": mine,
        "total": _total(state["hand"][0]),
        "dealer": theirs + hole * done,
        "dealer_total": _total(state["dealer_hand"][0]) if done else None,
        "done": done,
        "result": float(state["result"][0, 0]),
        "moves": [] if done else exact_moves(game, state),
        "agent": agent.name,
        "agent_move": None if done else game.write_move(agent.choose(game, state, np.zeros(1, np.uint64))[0]),
        "optimal_value": solve(game.rules).optimal_value,
    }


def _total(hand: int) -> str:
    return "bust" if hand == hands.BUST else f"{'soft ' if hands.SOFT[hand] else ''}{hands.TOTAL[hand]}"


def routes(folder: Path, agent: Agent | None) -> APIRouter:
    router, game, path = APIRouter(prefix="/api/blackjack"), Blackjack(), folder / "blackjack.json"

    @functools.cache
    def learned() -> Agent:
        if agent:
            return agent
        learner = QLearning(game, QLearningConfig(games=_QUICK_GAMES))
        while learner.progress < learner.budget:
            learner.advance()
        return dataclasses.replace(learner.agent(), name=f"Q-learning after {_QUICK_GAMES:,} hands")

    def load() -> Sitting:
        if not path.exists():
            return save(Sitting(secrets.randbits(63)))
        content = FORMAT.check(storage.read_json(path), path)
        return parse(
            Sitting, {key: value for key, value in content.items() if key not in ("format", "version")}, f"{path}: "
        )

    def save(sitting: Sitting) -> Sitting:
        storage.write_json(path, FORMAT.stamp(dataclasses.asdict(sitting)))
        return sitting

    @router.get("")
    def show() -> dict[str, Any]:
        with filelock.FileLock(folder / ".lock"):
            return _view(game, load(), learned())

    @router.post("")
    def act(body: Json) -> dict[str, Any]:
        with filelock.FileLock(folder / ".lock"):
            sitting, move = load(), str(body.get("move"))
            now = _view(game, sitting, learned())
            if body.get("step") != now["step"]:
                raise HTTPException(409, "the hand has moved on, perhaps in another tab")
            if move not in (("deal",) if now["done"] else ("hit", "stay")):
                raise CardlabError("the move must be deal" if now["done"] else "the move must be hit or stay")
            if move == "deal":
                sitting = dataclasses.replace(sitting, deal=secrets.randbits(63), moves=())
            else:
                values = {row["move"]: row["value"] for row in now["moves"]}
                given_up = sitting.given_up + max(values.values()) - values[move]
                sitting = dataclasses.replace(sitting, moves=(*sitting.moves, move), given_up=given_up)
                if (after := _view(game, sitting, learned()))["done"]:
                    sitting = dataclasses.replace(
                        sitting, hands=sitting.hands + 1, winnings=sitting.winnings + after["result"]
                    )
            return _view(game, save(sitting), learned())

    return router
