"""Progress over many games, by the points that the player's decisions gave up. Scores are mostly luck."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from cardlab.arena.stats.intervals import Estimate
from cardlab.lostcities.coach.ladder import LADDER
from cardlab.lostcities.coach.loss import KINDS

RECENT = 10  # games in the running figure
_FEWEST_COMPARED = 6  # games, for the later half to be compared with the earlier
_PUZZLES = 20  # of each kind


class Scorecard(NamedTuple):
    """What progress needs of one game's review."""

    played: float  # rounds; one that is half played counts a half
    losses: list[float]  # the points lost by each decision
    kinds: dict[str, float]  # their sum for each kind of mistake
    mistakes: list[dict[str, Any]]  # the clear ones: `turn`, `kind` and `points_lost`
    luck: float  # over the game, of the cards that are known

    @classmethod
    def of(cls, review: dict[str, Any]) -> "Scorecard":
        moves, rounds = review["moves"], review["rounds"]
        return cls(
            sum(row["played"] for row in rounds),
            [row["points_lost"] for row in moves],
            {kind: sum(row["points_lost"] for row in moves if row["kind"] == kind) for kind in KINDS},
            [{key: row[key] for key in ("turn", "kind", "points_lost")} for row in review["mistakes"]],
            sum(row["luck"]["yours"] + (row["luck"]["theirs"] or 0) for row in rounds),
        )


class Played(NamedTuple):
    """A game of the player's."""

    name: str
    level: str | None  # the opponent's; None for a person
    score: list[int]  # the player's first
    finished: bool
    card: Scorecard | None  # None until the game is reviewed


def points_lost(cards: Sequence[Scorecard]) -> Estimate | None:
    """Points a round, with a 95% interval for the player's long-run figure. None if there is nothing to go by.

    A few games say little about their own spread, but each is a sum of many decisions, whose spread is better known.
    The interval takes the larger of the two variances, since a player's errors may also come in runs.
    """
    losses, played = np.array([loss for card in cards for loss in card.losses]), np.array([c.played for c in cards])
    if not (len(losses) and played.any()):
        return None
    mean = float(losses.sum() / played.sum())
    residuals = np.array([sum(card.losses) for card in cards]) - mean * played
    variance = max(_variance_of_sum(losses), _variance_of_sum(residuals))
    half = float(stdtrit(max(len(losses) - 1, 1), 0.975) * variance**0.5 / played.sum())
    return Estimate.of(Estimate(mean, mean - half, mean + half))


def _variance_of_sum(values: np.ndarray) -> float:
    return float(len(values) * values.var(ddof=1)) if len(values) > 1 else 0.0


def progress(games: Sequence[Played], by_champion: bool = True) -> dict[str, Any]:
    """The summary of these games, oldest first. The levels' figures hold only for reviews `by_champion`."""
    reviewed = [(game, game.card) for game in games if game.card]
    cards = [card for _, card in reviewed]
    recent = points_lost(cards[-RECENT:])
    return {
        "points_lost": _plain(points_lost(cards)),
        "recent": _plain(recent),
        "recent_games": len(cards[-RECENT:]),
        "change": _plain(_change(cards)),
        "standing": _standing(recent) if recent and by_champion else None,
        "kinds": _kinds(reviewed),
        "record": _record(games),
        "games": [
            {
                "name": game.name,
                "level": game.level,
                "score": game.score,
                "finished": game.finished,
                "rounds": card.played,
                "points_lost": own.mean if (own := points_lost([card])) else None,
                "luck": card.luck,
                "running": _plain(points_lost(cards[max(0, end - RECENT) : end])),
            }
            for end, (game, card) in enumerate(reviewed, 1)
        ],
    }


def _plain(estimate: Estimate | None) -> dict[str, Any] | None:
    return estimate._asdict() if estimate else None


def _change(cards: Sequence[Scorecard]) -> Estimate | None:
    """The later half's figure less the earlier half's. Below 0 the player has improved."""
    if len(cards) < _FEWEST_COMPARED:
        return None
    earlier, later = points_lost(cards[: len(cards) // 2]), points_lost(cards[len(cards) // 2 :])
    return added(later, earlier, -1) if earlier and later else None


def added(first: Estimate, second: Estimate, sign: int = 1) -> Estimate:
    """The sum of two independent estimates, or with a `sign` of -1 their difference."""
    mean = first.mean + sign * second.mean
    half = math.hypot(*(0.0 if part.high is None else part.high - part.mean for part in (first, second)))
    return Estimate.of(Estimate(mean, mean - half, mean + half))


def _standing(figure: Estimate) -> dict[str, Any]:
    """The level whose own figure is nearest to the player's, and those nearest to the two ends of its interval."""
    levels = {level: rung.points_lost for level, rung in LADDER.items()}

    def nearest(points: float | None) -> str:
        return min(levels, key=lambda level: abs(levels[level] - (figure.mean if points is None else points)))

    return {
        "level": nearest(figure.mean),
        "weakest": nearest(figure.high),
        "strongest": nearest(figure.low),
        "levels": levels,
    }


def _kinds(reviewed: Sequence[tuple[Played, Scorecard]]) -> list[dict[str, Any]]:
    """Costliest first. Their points a round add up to the whole figure."""
    played, rows = sum(card.played for _, card in reviewed), []
    for kind, title in KINDS.items() if played else ():
        found = [{"game": game.name, **row} for game, card in reviewed for row in card.mistakes if row["kind"] == kind]
        rows.append(
            {
                "kind": kind,
                "title": title,
                "points_lost": sum(card.kinds[kind] for _, card in reviewed) / played,
                "mistakes": len(found),
                "puzzles": sorted(found, key=lambda row: -row["points_lost"])[:_PUZZLES],
            }
        )
    return sorted(rows, key=lambda row: -row["points_lost"])


def _record(games: Sequence[Played]) -> list[dict[str, Any]]:
    """The finished games against each opponent, the easiest level first."""
    rows = []
    for level in dict.fromkeys([*LADDER, "full", *(game.level for game in games)]):
        margins = np.array([g.score[0] - g.score[1] for g in games if g.finished and g.level == level])
        if len(margins):
            counts = {"wins": margins > 0, "draws": margins == 0, "losses": margins < 0}
            rows.append({"level": level, **{key: int(found.sum()) for key, found in counts.items()}})
    return rows
