"""How agents play, side by side. A game says what to count through its `habits` offer."""

from typing import NamedTuple

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.intervals import Estimate, ratio_interval
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

DEALS, SLOW_DEALS = 4000, 20  # the latter for an agent that moves one game at a time
_MOST_AT_ONCE = 1000  # games, all of whose turns are in memory


class Topic(NamedTuple):
    title: str
    note: str


class Habit(NamedTuple):
    """A figure that is Σ `amounts` / Σ `cases`. Each holds one number for each deal."""

    topic: Topic
    label: str
    form: str  # as for `format`; a percentage lies between 0 and 1
    amounts: np.ndarray
    cases: np.ndarray


class Figure(NamedTuple):
    form: str
    estimate: Estimate | None  # None if the case never arose
    cases: int


class Style(NamedTuple):
    """One agent's habits, by topic and label."""

    name: str
    game: Game
    deals: int
    figures: dict[Topic, dict[str, Figure]]

    @property
    def title(self) -> str:
        return catalogue.entry(self.game.name).title


def measure(agent: Agent, game: Game, deals: int | None = None, name: str | None = None) -> Style:
    """The agent plays itself, once on each deal."""
    if not (count := game.offer("habits")):
        titles = " and ".join(catalogue.entry(other).title for other in catalogue.offering("habits"))
        raise CardlabError(
            f"{agent.name} plays {game.name}, and only an agent of {titles} has a report without its run; "
            "give the run folder, or use `cardlab evaluate`"
        )
    agent.check(game)
    streams = spawn(0, Purpose.ARENA, deals or (DEALS if agent.batch_size > 1 else SLOW_DEALS))
    size, parts = min(agent.batch_size, _MOST_AT_ONCE), []
    with progress_bar(name or agent.name, len(streams), "deals") as bar:
        for start in range(0, len(streams), size):
            parts.append(count(game, agent, batch := streams[start : start + size]))
            bar.update(len(batch))
    figures: dict[Topic, dict[str, Figure]] = {}
    for pieces in zip(*parts, strict=True):
        topic, label, form, *_ = pieces[0]
        amounts, cases = np.concatenate([(piece.amounts, piece.cases) for piece in pieces], axis=1)
        estimate = ratio_interval(amounts, cases, is_share=form.endswith("%")) if cases.any() else None
        figures.setdefault(topic, {})[label] = Figure(form, estimate, int(cases.sum()))
    return Style(name or agent.name, game, len(streams), figures)
