"""Whether one agent is ahead of another: by the game's own payoff, and only if the 95% interval shows it."""

import enum
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cardlab.arena.stats import payoffs
from cardlab.arena.stats.formatting import percent, points
from cardlab.arena.stats.intervals import Estimate
from cardlab.games.base import Game


class Outcome(enum.StrEnum):
    AHEAD = "ahead"
    BEHIND = "behind"
    NOT_SHOWN = "not shown"
    NO_VERDICT = "no verdict"  # The game does not say what its payoff is, and the two candidates disagree.


class Verdict(NamedTuple):
    """A duel's outcome for its first agent."""

    outcome: Outcome
    measures: list[str]  # the keys of the duel's summary that decided it
    evidence: str  # as in "it wins 66.4% [65.5%, 67.3%] of 8,000 games"
    reason: str  # why the evidence is not enough, if its interval alone does not say; otherwise empty

    def sentence(self, agent: str, opponent: str) -> str:
        opening = {
            Outcome.AHEAD: f"{agent} beats {opponent}",
            Outcome.BEHIND: f"{agent} loses to {opponent}",
            Outcome.NOT_SHOWN: f"{agent} is not shown to be ahead of {opponent}, or behind",
            Outcome.NO_VERDICT: f"{agent} gets no verdict against {opponent}",
        }[self.outcome]
        return f"{opening}: {self.evidence}. {self.reason}".rstrip()


def verdict(game: Game, duel: Mapping[str, Any]) -> Verdict:
    """The verdict on a duel's summary, such as a run's `metrics["vs_heuristic"]`."""
    measures = payoffs.deciding(game, [duel])
    leads = [Estimate.of(duel[measure]).shifted(-payoffs.EVEN[measure]) for measure in measures]
    found, reason = outcome(*leads), ""
    if found == Outcome.NO_VERDICT:
        reason = f"The two disagree. {undeclared(game)}"
    elif found == Outcome.NOT_SHOWN and any(lead.side for lead in leads):
        reason = f"Only one of the two shows a lead. {undeclared(game)}"
    elif found == Outcome.NOT_SHOWN and duel["pairs"] < 2:
        reason = "One deal gives no interval."
    elif found == Outcome.NOT_SHOWN and all(lead.low is None for lead in leads):
        reason = "Every deal came out the same, which gives no interval."
    return Verdict(found, measures, " and ".join(_evidence(duel, measure) for measure in measures), reason)


def outcome(*leads: Estimate) -> Outcome:
    """The outcome by one estimate of a lead, or by two that must agree. A lead of 0 is even.

    A lead without an interval shows nothing by itself, but it can contradict the other.
    """
    shown = {lead.side for lead in leads} - {0}
    if not shown:
        return Outcome.NOT_SHOWN
    if len({np.sign(lead.mean) for lead in leads}) > 1:
        return Outcome.NO_VERDICT
    if not all(lead.side or lead.low is None for lead in leads):
        return Outcome.NOT_SHOWN
    return Outcome.AHEAD if shown == {1} else Outcome.BEHIND


def undeclared(game: Game) -> str:
    """The sentence that tells a game's author how to get a verdict."""
    return (
        f"The game {game.name} does not say what its payoff is: "
        f'set payoff = "result" or payoff = "margin" in its class {type(game).__name__}.'
    )


def _evidence(duel: Mapping[str, Any], measure: str) -> str:
    if measure == "win_rate":
        return f"it wins {percent(duel[measure])} of {duel['games']:,} games"
    verb = "its margin is" if measure == "margin" else "its winnings are"
    return f"{verb} {points(duel[measure])} points a game over {duel['games']:,} games"
