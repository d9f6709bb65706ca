"""What Lost Cities adds to the lab. `core/catalogue.py` says what each method is for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardlab.core.catalogue import Plugin
from cardlab.core.commands import Commands

if TYPE_CHECKING:
    import numpy as np
    from fastapi import APIRouter

    from cardlab.agents.base import Agent
    from cardlab.agents.loading import Searches
    from cardlab.games.base import Game, States
    from cardlab.games.lostcities import LostCities
    from cardlab.positions.advice import Advises, Explains
    from cardlab.positions.typed import ReadsFields, ReadsLogs
    from cardlab.report.background import Background, Describes
    from cardlab.report.habits import CountsHabits, Habit
    from cardlab.report.sections import AddsSection, Section
    from cardlab.runs import Run
    from cardlab.web.app import ServesPage


class LostCitiesPlugin(Plugin):
    title = "Lost Cities"
    agents: Mapping[str, Path | None] = {
        name: Path(__file__).with_name(f"{name}.npz") for name in ("champion", "champion-0.1")
    }
    adviser = "champion"
    statistics: Mapping[str, str] = {"wagers": "wagers a round", "expeditions": "expeditions a round"}
    web_package = "cardlab.lostcities.web"

    def commands(self, commands: Commands) -> None:
        from cardlab.lostcities.commands import add

        add(commands)

    def search(self, policy: Agent, seed: int) -> Agent:
        from cardlab.lostcities.search.agent import Search

        return Search(policy, seed)

    def typed(self, fields: dict[str, Any]) -> dict[str, Any]:
        from cardlab.lostcities.records import typed

        return typed.read_fields(fields)

    def log(self, text: str) -> dict[str, Any] | None:
        from cardlab.lostcities.records import log

        return log.position_at_end(text)

    def advise(self, agent: Agent, game: Game, state: States, seed: int, *idea: int) -> dict[str, Any]:
        from cardlab.lostcities.coach import advice

        return advice.weigh(agent, game, state, seed, *idea)

    def explain(self, advice: dict[str, Any], adviser: str) -> str:
        from cardlab.lostcities.coach import words

        return words.explain(advice, adviser)

    def background(self, game: LostCities) -> Background:
        from cardlab.lostcities.report import section

        return section.background(game)

    def section(self, run: Run) -> Section:
        from cardlab.lostcities.report import section

        return section.build(run)

    def habits(self, game: Game, agent: Agent, deals: np.ndarray) -> list[Habit]:
        from cardlab.lostcities.report import habits

        return habits.count(game, agent, deals)

    def page(self, folder: Path, agent: Agent | None) -> APIRouter:
        from cardlab.lostcities.web import page

        return page.mount(folder, agent)


if TYPE_CHECKING:  # mypy checks each method against its protocol.
    _: tuple[Searches, ReadsFields, ReadsLogs, Advises, Explains, Describes, AddsSection, CountsHabits, ServesPage] = (
        LostCitiesPlugin(),
    ) * 9
