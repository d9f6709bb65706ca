"""A round robin on one list of deals."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.outside import BotError
from cardlab.arena.duel import Duel
from cardlab.arena.stats import payoffs
from cardlab.arena.stats.intervals import Estimate
from cardlab.arena.stats.ratings import elo_ratings, point_ratings
from cardlab.arena.stats.verdicts import Outcome, undeclared, verdict
from cardlab.games.base import Game

Pairing = tuple[int, int]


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
    matches = {pairing: _match(duel) for pairing, duel in played.items()}
    results: dict[str, Any] = {
        "payoff": payoffs.declared(game),
        "agents": [agent.name for agent in agents],
        "matches": list(matches.values()),
        "failures": [{"agent": agents[i].name, "error": message} for i, message in failures.items()],
        "interrupted": interrupted,
    }
    if len(agents) >= 3 and played:
        results |= _standings(game, results["agents"], played, matches)
    return results


def _match(duel: Duel) -> dict[str, Any]:
    agent, opponent = (player.name for player in duel.agents)
    summary = duel.summary()
    found = verdict(duel.game, summary)
    return {
        "agent": agent,
        "opponent": opponent,
        **summary,
        "verdict": found.outcome.value,
        "explanation": found.sentence(agent, opponent),
        "shares": {measure: duel.share(measure)._asdict() for measure in found.measures},
    }


def _standings(
    game: Game, names: Sequence[str], duels: Mapping[Pairing, Duel], matches: Mapping[Pairing, Mapping[str, Any]]
) -> dict[str, Any]:
    """The cross-table and the ratings. A game that does not say its payoff is rated only if both measures agree."""
    measures = payoffs.deciding(game, matches.values())
    means = payoffs.cross_table(len(names), matches, measures[0])
    cross = [[None if np.isnan(mean) else float(mean) for mean in row] for row in means]
    standings = {"measure": measures[0], "cross_table": cross}

    rated = sorted({i for pairing in duels for i in pairing})
    tables = [
        (elo_ratings if measure == "win_rate" else point_ratings)(
            len(rated), {(rated.index(i), rated.index(j)): duel.values(measure) for (i, j), duel in duels.items()}
        )
        for measure in measures
    ]
    is_disputed = any(match["verdict"] == Outcome.NO_VERDICT for match in matches.values())
    if is_disputed or any(_reverses(*pair) for pair in itertools.permutations(tables, 2)):
        reason = f"There are no ratings, because the {payoffs.TITLES[measures[0]]} and the margin disagree."
        return standings | {"no_ratings": f"{reason} {undeclared(game)}"}
    rows = [{"agent": names[i], **rating._asdict()} for i, rating in zip(rated, tables[0], strict=True)]
    return standings | {"ratings": sorted(rows, key=lambda row: -row["mean"])}


def _reverses(ratings: Sequence[Estimate], others: Sequence[Estimate]) -> bool:
    """Whether one agent's whole interval is above another's in `ratings`, while its mean is lower in `others`."""
    return any(
        upper.low is not None and lower.high is not None and upper.low > lower.high and first.mean < second.mean
        for (upper, first), (lower, second) in itertools.permutations(zip(ratings, others, strict=True), 2)
    )
