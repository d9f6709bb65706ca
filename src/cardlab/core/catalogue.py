"""The list of games, each with its plugin. Shared code asks the plugin, and never tests a game's name.

A plugin holds what a game adds to the lab beyond its rules. Each further ability is a method. The
code that uses an ability states it as a protocol, and tests for it with `isinstance`:

    method      protocol                         what it gives
    exact       arena.evaluation.Solves          an agent's exact value and regret
    table       agents.trained.base.ListsValues  an agent's values as rows, for policy.csv and data frames
    search      agents.loading.Searches          the agent that `+search` names
    typed       positions.typed.ReadsFields      a position from the fields that a person typed
    log         positions.typed.ReadsLogs        the position at the end of a game that is written down
    advise      positions.advice.Advises         the move to make, and what each move is worth
    explain     positions.advice.Explains        that advice in words
    background  report.background.Describes      the rules and the fixed players in words
    section     report.sections.AddsSection      the game's own part of a run's report
    habits      report.habits.CountsHabits       counts of how an agent plays
    page        web.app.ServesPage               the routes of its table in the browser

A game from outside the package maps these method names to "module:function" in its `offers`.
"""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cardlab.core.commands import Commands
from cardlab.core.errors import CardlabError, shown, suggest


class Plugin:
    """It must be quick to import, since `--help` reads it. So each ability imports its code when it is called."""

    title: str
    agents: Mapping[str, Path | None] = {}  # its built-in agents: a file, or None for one of the game's baselines
    adviser: str | None = None  # its strongest agent, which gives advice unless the user names another
    statistics: Mapping[str, str] = {}  # titles for `Game.statistics`; summaries show the first
    telling_fields: tuple[str, ...] = ()  # A typed position with one of these fields is of this game.
    training_modules: tuple[str, ...] = ()  # the code of `exact` and `table`, which a run's results depend on

    def commands(self, commands: Commands) -> None:
        """Add the game's own subcommands and flags."""


# A built-in plugin is listed by its address until it is first used. The first game is the default one.
PLUGINS: dict[str, Plugin | str] = {}


def plugin(game: object) -> Plugin:
    if not isinstance(game, str) or game not in PLUGINS:
        raise CardlabError(f"unknown game {shown(game)}; {suggest(game, PLUGINS)}")
    if isinstance(found := PLUGINS[game], str):
        found = PLUGINS[game] = pkgutil.resolve_name(found)()
    return found


def plugins() -> dict[str, Plugin]:
    return {game: plugin(game) for game in PLUGINS}


def default_game() -> str:
    return next(iter(PLUGINS))


def titles(ability: type) -> str:
    """The games that have an ability, for a message."""
    return " and ".join(own.title for own in plugins().values() if isinstance(own, ability))


def built_in_agents() -> dict[str, Path | None]:
    return {name: file for own in plugins().values() for name, file in own.agents.items()}


def games_of(agent: str) -> list[str]:
    """The games that have a built-in agent of this name."""
    return [game for game, own in plugins().items() if agent in own.agents]


def leading_statistics(results: Mapping[str, Any]) -> dict[str, str]:
    """The title of each game's first statistic, if these results have it."""
    firsts = (next(iter(own.statistics.items())) for own in plugins().values() if own.statistics)
    return {name: title for name, title in firsts if name in results}


def agent_help() -> str:
    titles_by_names: dict[str, list[str]] = {}
    for own in plugins().values():
        titles_by_names.setdefault(" or ".join(own.agents), []).append(own.title)
    named = [f"{names} ({', '.join(titles)})" for names, titles in titles_by_names.items() if names]
    return (
        "AGENT is a run folder, an agent.npz, an MLflow models:/ URI, or a built-in name: random, heuristic, "
        f"{', '.join(named)}. AGENT+search adds search; 'cmd:PROGRAM ARGS' is an outside bot."
    )
