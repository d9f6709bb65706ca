"""A round robin on one list of deals."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.outside import BotError
from cardlab.arena.duel import Duel
from cardlab.arena.ratings import ratings
from cardlab.games.base import Game


def round_robin(
    game: Game, agents: Sequence[Agent], deals: np.ndarray, on_progress: Callable[[int], object] = int
) -> dict[str, Any]:
    """Every agent against every other. A bot that fails is named and sits out; finished pairs still count."""
    for agent in agents:
        agent.check(game)
    duels = {(i, j): Duel(game, agents[i], agents[j]) for i, j in itertools.combinations(range(len(agents)), 2)}
    failures: dict[int, str] = {}
    interrupted = False
    for (i, j), duel in duels.items():
        if i in failures or j in failures:
            continue
        try:
            duel.play(deals, on_progress)
        except BotError as error:
            failures[i if error.bot is agents[i] else j] = str(error)
        except KeyboardInterrupt:
            interrupted = True
            break

    played = {pairing: duel for pairing, duel in duels.items() if duel.pairs}
    results: dict[str, Any] = {
        "agents": [agent.name for agent in agents],
        "matches": [
            {"agent": agents[i].name, "opponent": agents[j].name, **d.summary()} for (i, j), d in played.items()
        ],
        "failures": [{"agent": agents[i].name, "error": message} for i, message in failures.items()],
        "interrupted": interrupted,
    }
    rated = sorted({i for pairing in played for i in pairing})
    if len(agents) >= 3 and played:
        shares = {(rated.index(i), rated.index(j)): duel.shares() for (i, j), duel in played.items()}
        table = [
            {"agent": agents[i].name, **e._asdict()} for i, e in zip(rated, ratings(len(rated), shares), strict=True)
        ]
        results["ratings"] = sorted(table, key=lambda row: -row["mean"])
        cross: list[list[float | None]] = [[None] * len(agents) for _ in agents]
        for (i, j), duel in played.items():
            rate = float(duel.shares().mean())
            cross[i][j], cross[j][i] = rate, 1 - rate
        results["cross_table"] = cross
    return results
