"""What a reader needs to know of a game, and whom its agents are measured against."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from cardlab.agents.base import Agent
from cardlab.agents.loading import load_agent
from cardlab.core import catalogue
from cardlab.games.base import Game


@dataclass(frozen=True)
class Background:
    """A game in words."""

    brief: str  # a sentence or two that define the words which the conclusions use
    rules: str  # under the options that were played
    episode: str = "game"  # what one play of it is called
    players: Mapping[str, str] = field(default_factory=dict)  # a built-in agent's name -> what it is, as a noun phrase
    settings: Mapping[str, str] = field(default_factory=dict)  # a key -> what a comparison of its values needs said

    def player(self, name: str) -> str | None:
        """What a built-in agent is, as in `a player that picks any legal move by chance`."""
        return self.players.get(name) or _PLAYERS.get(name)


@runtime_checkable
class Describes(Protocol):
    def background(self, game: Any) -> Background: ...


_PLAYERS = {
    "random": "a player that picks any legal move by chance",
    "heuristic": "a fixed strategy that comes with the game and does not learn",
}


def of(game: Game) -> Background:
    """If its plugin does not describe a game, the first paragraph of its docstring and its options do."""
    if isinstance(plugin := catalogue.plugin(game.name), Describes):
        return plugin.background(game)
    brief = " ".join(inspect.cleandoc(type(game).__doc__ or "").split("\n\n")[0].split())
    options = ", ".join(f"{key}={value}" for key, value in game.table_rules().items())
    seats = "one player" if game.seats == 1 else "two players"
    return Background(brief, f"It is a game for {seats}" + (f", played here with {options}." if options else "."))


def champion(game: Game) -> Agent | None:
    """The strongest trained agent that comes with a game for two, if there is one that can play these rules."""
    name = catalogue.plugin(game.name).adviser
    agent = load_agent(name) if name and game.seats == 2 else None
    return agent if agent and agent.plays(game) else None
