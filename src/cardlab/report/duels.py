"""Matches between two agents, as a table that says what its columns mean."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.stats import payoffs
from cardlab.core import catalogue
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn
from cardlab.report.templating import fill

Summary = Mapping[str, Any]


def play(game: Game, agent: Agent, opponent: Agent, deals: int) -> Summary:
    """A match on the deals that `cardlab arena` uses by default, so that the arena can repeat it."""
    with progress_bar(f"against {opponent.name}", deals, "pairs") as bar:
        return Duel(game, agent, opponent).play(spawn(0, Purpose.ARENA, deals), bar.update).summary()


def measures(game: Game, duels: Sequence[Summary]) -> list[str]:
    """The measures to show, with those that decide first. A margin that only repeats the results is left out."""
    others = ["win_rate", *["margin"] * _keeps_score(duels)]
    return list(dict.fromkeys([*payoffs.deciding(game, duels), *others]))


def _keeps_score(duels: Sequence[Summary]) -> bool:
    """Whether the score says more than who won. In some games it is 0, or a copy of the result."""
    wins = [duel["wins"] / duel["games"] for duel in duels]
    leads = [(duel["wins"] - duel["losses"]) / duel["games"] for duel in duels]
    scores = [duel["score"] for duel in duels]
    return all(
        any(abs(score - value) > 1e-9 for score, value in zip(scores, values, strict=True))
        for values in (wins, leads, [0.0] * len(duels))
    )


def table(game: Game, rows: Mapping[str, Summary]) -> Markup:
    """`rows` maps a label such as `agent against random` to that match."""
    duels = list(rows.values())
    return fill(
        __package__,
        "duels.html",
        rows=rows,
        measures=measures(game, duels),
        deciding=[payoffs.TITLES[measure] for measure in payoffs.deciding(game, duels)],
        titles=payoffs.TITLES,
        mean_of=payoffs.mean_of,
        figures=catalogue.leading_statistics(duels[0]),
        stalls=any(duel["stalled_rounds"] for duel in duels),
    )
