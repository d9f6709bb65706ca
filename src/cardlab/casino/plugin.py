"""What the casino's game adds to the lab. `core/catalogue.py` says what each method is for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardlab.core.catalogue import Plugin
from cardlab.core.commands import Commands

if TYPE_CHECKING:
    from fastapi import APIRouter

    from cardlab.agents.base import Agent
    from cardlab.agents.trained.base import ListsValues, TrainedAgent
    from cardlab.arena.evaluation import Solves
    from cardlab.games.base import States
    from cardlab.games.casino import Casino
    from cardlab.positions.advice import Advises, Explains
    from cardlab.positions.typed import ReadsFields
    from cardlab.report.background import Background, Describes
    from cardlab.report.sections import AddsSection, Section
    from cardlab.runs import Run
    from cardlab.web.app import ServesPage


class CasinoPlugin(Plugin):
    title = "Casino blackjack"
    agents: Mapping[str, Path | None] = {"optimal": None}
    adviser = "optimal"
    training_modules = ("cardlab.casino.strategy",)
    web_package = "cardlab.casino"

    def commands(self, commands: Commands) -> None:
        from cardlab.casino.commands import add

        add(commands)

    def exact(self, agent: Agent, game: Casino) -> dict[str, float]:
        from cardlab.casino import strategy

        return strategy.exact(agent, game)

    def table(self, agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
        from cardlab.casino import strategy

        return strategy.table(agent)

    def typed(self, fields: dict[str, Any]) -> dict[str, Any]:
        from cardlab.casino import advice

        return advice.read_fields(fields)

    def advise(self, agent: Agent, game: Casino, state: States, seed: int, *idea: int) -> dict[str, Any]:
        from cardlab.casino import advice

        return advice.weigh(agent, game, state, seed)

    def explain(self, advice: dict[str, Any], adviser: str) -> str:
        from cardlab.casino import advice as words

        return words.explain(advice, adviser)

    def background(self, game: Casino) -> Background:
        from cardlab.casino import section

        return section.background(game)

    def section(self, run: Run) -> Section:
        from cardlab.casino import section

        return section.build(run)

    def page(self, folder: Path, agent: Agent | None) -> APIRouter:
        from cardlab.casino import page

        return page.routes(folder, agent)


if TYPE_CHECKING:  # mypy checks each method against its protocol.
    _: tuple[Solves, ListsValues, ReadsFields, Advises, Explains, Describes, AddsSection, ServesPage] = (
        CasinoPlugin(),
    ) * 8
