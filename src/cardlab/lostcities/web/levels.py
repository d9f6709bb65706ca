"""The opponents that a player can choose from."""

from typing import NamedTuple

from cardlab.agents.base import Agent
from cardlab.lostcities.coach.ladder import LADDER, champion, rung_agent
from cardlab.lostcities.search.agent import Search


class Level(NamedTuple):
    title: str
    agent: Agent


def levels(agent: Agent) -> dict[str, Level]:
    """From easy to `agent` itself. A saved game names only a level, never a file or a program."""
    found = {level: Level(rung.title, rung_agent(champion(), level)) for level, rung in LADDER.items()}
    if isinstance(agent, Search):
        found["hard"] = Level(f"Hard: {agent.policy.name}", agent.policy)
    return found | {"full": Level(f"Full strength: {agent.name}", agent)}
