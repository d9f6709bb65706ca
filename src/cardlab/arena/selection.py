"""Choosing among checkpoints, on deals that no published figure uses."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

A = TypeVar("A", bound=Agent)

_DEALS = 400  # for each candidate, opponent and set of rules


def best_against(candidates: Sequence[A], pool: Sequence[Agent], games: Sequence[Game]) -> tuple[A, dict[str, float]]:
    """The candidate with the best mean win rate against the pool, and every candidate's rate."""
    pairings = [(game, opponent) for game in games for opponent in pool]
    deals = spawn(0, Purpose.SELECTION, len(pairings) * _DEALS).reshape(len(pairings), _DEALS)
    rates = [
        float(
            np.mean(
                [
                    Duel(game, agent, opponent).play(own).shares()
                    for (game, opponent), own in zip(pairings, deals, strict=True)
                ]
            )
        )
        for agent in candidates
    ]
    return candidates[int(np.argmax(rates))], {agent.name: rate for agent, rate in zip(candidates, rates, strict=True)}
