"""What the poker games add to the lab. `core/catalogue.py` says what each method is for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardlab.core.catalogue import Plugin

if TYPE_CHECKING:
    from cardlab.agents.base import Agent
    from cardlab.agents.trained.base import ListsValues, TrainedAgent
    from cardlab.games.base import States
    from cardlab.games.poker import Poker
    from cardlab.positions.advice import Advises, Explains
    from cardlab.positions.typed import ReadsFields
    from cardlab.report.background import Background, Describes
    from cardlab.report.sections import AddsSection, Section
    from cardlab.runs import Run


class PokerPlugin(Plugin):
    agents: Mapping[str, Path | None] = {"optimal": None}
    adviser = "optimal"
    training_modules = ("cardlab.poker.strategy",)

    def table(self, agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
        from cardlab.poker import strategy

        return strategy.table(agent)

    def typed(self, fields: dict[str, Any]) -> dict[str, Any]:
        from cardlab.poker import advice

        return advice.read_fields(fields)

    def advise(self, agent: Agent, game: Poker, state: States, seed: int, *idea: int) -> dict[str, Any]:
        from cardlab.poker import advice

        return advice.mix(agent, game, state, seed)

    def explain(self, advice: dict[str, Any], adviser: str) -> str:
        from cardlab.poker import advice as words

        return words.explain(advice, adviser)

    def background(self, game: Poker) -> Background:
        from cardlab.poker import section

        return section.background(game)

    def section(self, run: Run) -> Section:
        from cardlab.poker import section

        return section.build(run)


class KuhnPlugin(PokerPlugin):
    title = "Kuhn poker"


class LeducPlugin(PokerPlugin):
    title = "Leduc poker"


if TYPE_CHECKING:  # mypy checks each method against its protocol.
    _: tuple[ListsValues, ReadsFields, Advises, Explains, Describes, AddsSection] = (KuhnPlugin(),) * 6
