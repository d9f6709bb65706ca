"""Choosing among checkpoints, on deals that no published result uses."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.stats import payoffs, verdicts
from cardlab.arena.stats.intervals import mean_interval
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

A = TypeVar("A", bound=Agent)

_DEALS = 400  # for each candidate, opponent and set of rules


class Selection(NamedTuple, Generic[A]):
    chosen: A
    measure: str  # the one that stands for the game's payoff
    means: dict[str, float]  # each candidate's, against the pool


def select(candidates: Sequence[A], pool: Sequence[Agent], games: Sequence[Game]) -> Selection[A]:
    """The candidate with the highest mean payoff against the opponent pool, under all these rules of one game."""
    pairings = [(game, opponent) for game in games for opponent in pool]
    deals = spawn(0, Purpose.SELECTION, len(pairings) * _DEALS).reshape(len(pairings), _DEALS)
    duels = [
        [Duel(game, agent, opponent).play(own) for (game, opponent), own in zip(pairings, deals, strict=True)]
        for agent in candidates
    ]
    measures = payoffs.deciding(games[0], (duel.summary() for row in duels for duel in row))
    # For each measure, an array [candidate, deal].
    values = [np.array([np.concatenate([duel.values(m) for duel in row]) for row in duels]) for m in measures]
    first, last = (int(own.mean(axis=1).argmax()) for own in (values[0], values[-1]))
    if verdicts.outcome(*(mean_interval(own[first] - own[last]) for own in values)) == verdicts.Outcome.NO_VERDICT:
        raise CardlabError(
            f"{candidates[first].name} leads by {payoffs.TITLES[measures[0]]}, and {candidates[last].name} by margin. "
            + verdicts.undeclared(games[0])
        )
    means = {agent.name: float(row.mean()) for agent, row in zip(candidates, values[0], strict=True)}
    return Selection(candidates[first], measures[0], means)
