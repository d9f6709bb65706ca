"""The games, and what each offers. Shared code asks here, and never tests a game's name.

An offer is the address of a function in the game's own folder, imported on first use:

    exact       (agent, game) -> exact_value, optimal_value and regret
    table       (agent) -> the columns and rows of its values, for policy.csv and data frames
    grade       (chart or agent, rules) -> its exact value, regret and costliest cells
    search      (policy, seed) -> the agent that `+search` names
    typed       (fields) -> a position as a person typed it, in the bot protocol
    log         (text) -> the position at the end of a game written down, or None if the text is no such log
    advise      (agent, game, state) -> the move to make, and what each is worth
    explain     (advice, judge) -> that advice in words
    background  (game) -> its rules and its fixed players in words, for the report
    section     (run) -> its part of the report
    habits      (game, agent, deals) -> counts of how the agent plays, for the report
    page        (folder, agent or None) -> its routes; static/ lies beside it, and for a tab templates/tab.html
    commands    (commands) -> adds its own subcommands and flags
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cardlab.core.errors import CardlabError, shown, suggest


@dataclass(frozen=True)
class Entry:
    title: str
    game: Any  # its class, or the address of it
    offers: Mapping[str, str] = field(default_factory=dict)
    agents: Mapping[str, str | None] = field(default_factory=dict)  # its own: a file in the package, or a baseline
    judge: str | None = None  # the agent that advises, unless the user names one
    figures: Mapping[str, str] = field(default_factory=dict)  # titles of statistics; summaries show the first
    marks: tuple[str, ...] = ()  # fields by which a typed position is known to be of this game


# The first game is the one meant where nothing says which. `games.register` adds a user's own.
GAMES = {
    "lostcities": Entry(
        "Lost Cities",
        "cardlab.games.lostcities:LostCities",
        offers={
            "search": "cardlab.lostcities.search:Search",
            "typed": "cardlab.lostcities.typed:read_fields",
            "log": "cardlab.lostcities.log:position_at_end",
            "advise": "cardlab.lostcities.advice:weigh",
            "explain": "cardlab.lostcities.words:explain",
            "background": "cardlab.lostcities.section:background",
            "section": "cardlab.lostcities.section:build",
            "habits": "cardlab.lostcities.habits:count",
            "page": "cardlab.lostcities.page:mount",
            "commands": "cardlab.lostcities.commands:add",
        },
        agents={"champion": "lostcities/champion.npz", "champion-0.1": "lostcities/champion-0.1.npz"},
        judge="champion",
        figures={"wagers": "wagers a round", "expeditions": "expeditions a round"},
    ),
    "blackjack": Entry(
        "Blackjack",
        "cardlab.games.blackjack:Blackjack",
        offers={
            "exact": "cardlab.blackjack.strategy:exact",
            "table": "cardlab.blackjack.strategy:table",
            "typed": "cardlab.blackjack.advice:read_fields",
            "advise": "cardlab.blackjack.advice:weigh",
            "explain": "cardlab.blackjack.advice:explain",
            "background": "cardlab.blackjack.section:background",
            "section": "cardlab.blackjack.section:build",
            "page": "cardlab.blackjack.page:routes",
            "commands": "cardlab.blackjack.commands:add",
        },
        agents={"optimal": None},
        judge="optimal",
        marks=("dealer",),
    ),
    "casino": Entry(
        "Casino blackjack",
        "cardlab.games.casino:Casino",
        offers={
            "exact": "cardlab.casino.strategy:exact",
            "table": "cardlab.casino.strategy:table",
            "grade": "cardlab.casino.strategy:grade",
            "typed": "cardlab.casino.advice:read_fields",
            "advise": "cardlab.casino.advice:weigh",
            "explain": "cardlab.casino.advice:explain",
            "background": "cardlab.casino.section:background",
            "section": "cardlab.casino.section:build",
            "page": "cardlab.casino.page:routes",
            "commands": "cardlab.casino.commands:add",
        },
        agents={"optimal": None},
        judge="optimal",
    ),
}


def entry(game: object) -> Entry:
    if not isinstance(game, str) or game not in GAMES:
        raise CardlabError(f"unknown game {shown(game)}; {suggest(game, GAMES)}")
    return GAMES[game]


def default_game() -> str:
    return next(iter(GAMES))


def offer(game: str, ability: str) -> Any:
    """The game's function for this ability, or None."""
    address = GAMES[game].offers.get(ability) if game in GAMES else None
    return pkgutil.resolve_name(address) if address else None


def offering(ability: str) -> list[str]:
    return [name for name, listed in GAMES.items() if ability in listed.offers]


def games_of(agent: str) -> list[str]:
    """The games that have a built-in agent of this name."""
    return [name for name, listed in GAMES.items() if agent in listed.agents]


def leading_figures(results: Mapping[str, Any]) -> dict[str, str]:
    """The title of each game's first figure, if these results have it."""
    firsts = (next(iter(listed.figures.items())) for listed in GAMES.values() if listed.figures)
    return {name: title for name, title in firsts if name in results}
