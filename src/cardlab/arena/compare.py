"""Named agents against each other, from loading them to their results."""

import contextlib
import copy
import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cardlab import games
from cardlab.agents.base import Agent
from cardlab.agents.loading import AgentLike, game_of, opened
from cardlab.agents.outside import DEFAULT_TIMEOUT
from cardlab.arena.tournament import round_robin
from cardlab.core import catalogue, settings, user_code
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn


@dataclasses.dataclass(frozen=True)
class _Terms:
    deals: int = settings.bounded(1000, ge=1, le=1_000_000)
    seed: int = settings.bounded(0, ge=0, lt=2**63)
    timeout: float = settings.bounded(DEFAULT_TIMEOUT, ge=0.01, le=86_400)


def compare(
    *agents: AgentLike,
    deals: int = 1000,
    seed: int = 0,
    game: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    config_dir: user_code.Folder = None,
    **rules: Any,
) -> dict[str, Any]:
    """Play every agent against every other on paired deals: what `cardlab arena --json` prints.

    The game is the agents' own. `rules` are its options, such as `suits=6`, and `timeout` is for
    an outside bot's move.
    """
    if len(agents) < 2:
        raise CardlabError("the arena needs two or more agents")
    with seated(agents, deals, seed, game, timeout, config_dir, rules) as (played, players, streams):
        if played.seats != 2:
            raise CardlabError(f"the arena needs a game for two, not {played.name}; `cardlab evaluate` grades an agent")
        with progress_bar("arena", math.comb(len(agents), 2) * len(streams), "pairs") as bar:
            results = round_robin(played, players, streams, bar.update)
    return {"game": played.name, **played.table_rules(), "deals": len(streams), "seed": int(seed)} | results


@contextlib.contextmanager
def seated(
    agents: Sequence[AgentLike],
    deals: int,
    seed: int,
    game: str | None,
    timeout: float,
    config_dir: user_code.Folder,
    rules: Mapping[str, Any],
) -> Iterator[tuple[Game, list[Agent], np.ndarray]]:
    """The game, the opened agents and the deals that the arguments of `compare` stand for."""
    terms = settings.parse(_Terms, {"deals": deals, "seed": seed, "timeout": timeout})
    user_code.load(config_dir)
    with contextlib.ExitStack() as stack:
        loaded = [stack.enter_context(opened(agent, seed=terms.seed, timeout=terms.timeout)) for agent in agents]
        yield choose_game(loaded, game, rules), _told_apart(loaded), spawn(terms.seed, Purpose.ARENA, terms.deals)


def choose_game(agents: Sequence[Agent], name: str | None, rules: Mapping[str, Any]) -> Game:
    """The agents' game under its default rules, or under those of a trained agent that cannot play these."""
    named = [name, *(agent.game_name for agent in agents), *map(game_of, agents)]  # A baseline may play several.
    kind = games.find(next(filter(None, named), catalogue.default_game()))
    trained = [own for agent in agents if isinstance(own := getattr(agent, "trained_on", None), kind)]
    choices = [
        kind.from_options(rules, ""),
        *(kind.from_options(own.options() | dict(rules), "") for own in trained[:1]),
    ]
    return next((game for game in choices if all(agent.plays(game) for agent in agents)), choices[0])


def _told_apart(agents: Sequence[Agent]) -> list[Agent]:
    """Agents of one name get numbers. They are copies, so that a caller's agent keeps its name."""
    names, renamed = [agent.name for agent in agents], list(agents)
    for number, name in enumerate(names):
        if copies := names[:number].count(name):
            renamed[number] = copy.copy(agents[number])
            renamed[number].name = f"{name} ({copies + 1})"
    return renamed
