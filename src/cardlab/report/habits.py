"""How an agent plays, and how two agents differ. A game's plugin says what to count."""

import math
import re
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from scipy.special import stdtrit

from cardlab.agents.base import Agent
from cardlab.arena.stats.intervals import Estimate, ratio_interval
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

DEALS, SLOW_DEALS = 4000, 20  # the latter for an agent that moves one game at a time
_MOST_AT_ONCE = 1000  # games, all of whose turns are in memory
_MOST_NAMED = 3  # differences in a conclusion


class Topic(NamedTuple):
    title: str
    note: str


class Habit(NamedTuple):
    """A figure that is Σ `amounts` / Σ `cases`. Each holds one number for each deal."""

    topic: Topic
    label: str  # which must make sense without its topic, since a conclusion may quote it
    form: str  # as for `format`; a percentage lies between 0 and 1
    amounts: np.ndarray
    cases: np.ndarray


class Figure(NamedTuple):
    form: str
    estimate: Estimate | None  # None if the case never arose
    cases: int
    deals: int  # those in which it arose

    def text(self, interval: bool = True) -> str:
        """An interval is left out if both of its ends would read alike."""
        if self.estimate is None:
            return "never arose"
        form = re.sub(r"^\+?", r"\g<0>z", self.form)  # so that nothing reads -0.0
        mean, low, high = (None if value is None else format(value, form) for value in self.estimate)
        return f"{mean} [{low}, {high}]" if interval and low != high else f"{mean}"

    def error(self) -> float:
        """The standard error that the longer side of its interval implies, or 0 if it has no interval."""
        assert self.estimate is not None
        mean, low, high = self.estimate
        if low is None or high is None:
            return 0.0
        return max(high - mean, mean - low) / float(stdtrit(self.deals - 1, 0.975))


class Style(NamedTuple):
    """One agent's habits, by topic and label."""

    name: str
    game: Game
    deals: int
    figures: dict[Topic, dict[str, Figure]]


@runtime_checkable
class CountsHabits(Protocol):
    def habits(self, game: Game, agent: Agent, deals: np.ndarray) -> list[Habit]:
        """What the agent does when it plays itself, once on each deal."""


def measure(agent: Agent, game: Game, deals: int | None = None, name: str | None = None) -> Style:
    """The agent plays itself, once on each deal."""
    if not isinstance(plugin := catalogue.plugin(game.name), CountsHabits):
        titles = catalogue.titles(CountsHabits)
        raise CardlabError(
            f"{agent.name} plays {game.name}, and only an agent of {titles} has a report without its run; "
            "give the run folder, or use `cardlab evaluate`"
        )
    agent.check(game)
    streams = spawn(0, Purpose.ARENA, deals or (DEALS if agent.batch_size > 1 else SLOW_DEALS))
    size, parts = min(agent.batch_size, _MOST_AT_ONCE), []
    with progress_bar(name or agent.name, len(streams), "deals") as bar:
        for start in range(0, len(streams), size):
            parts.append(plugin.habits(game, agent, batch := streams[start : start + size]))
            bar.update(len(batch))
    figures: dict[Topic, dict[str, Figure]] = {}
    for pieces in zip(*parts, strict=True):
        topic, label, form, *_ = pieces[0]
        amounts, cases = np.concatenate([(piece.amounts, piece.cases) for piece in pieces], axis=1)
        estimate = ratio_interval(amounts, cases, is_share=form.endswith("%")) if cases.any() else None
        figures.setdefault(topic, {})[label] = Figure(form, estimate, int(cases.sum()), int(np.count_nonzero(cases)))
    return Style(name or agent.name, game, len(streams), figures)


def differences(first: Style, second: Style) -> list[tuple[str, Figure, Figure]]:
    """The few habits in which two agents differ most clearly, and at most one from each topic.

    A gap must pass a t test at 5% divided by the number of habits (Bonferroni), since some would differ by luck.
    """
    habits = [(topic, label) for topic, rows in first.figures.items() for label in rows]
    shown = []
    for topic, label in habits:
        one, other = first.figures[topic][label], second.figures[topic][label]
        deals = min(one.deals, other.deals)
        if one.estimate is None or other.estimate is None or deals < 2 or one.text(False) == other.text(False):
            continue
        if error := math.hypot(one.error(), other.error()):
            score = abs(one.estimate.mean - other.estimate.mean) / error
            if score > stdtrit(deals - 1, 1 - 0.025 / len(habits)):
                shown.append((score, topic, (label, one, other)))
    clearest: dict[Topic, tuple[str, Figure, Figure]] = {}
    for _, topic, difference in sorted(shown, key=lambda found: -found[0]):
        clearest.setdefault(topic, difference)
    return list(clearest.values())[:_MOST_NAMED]
