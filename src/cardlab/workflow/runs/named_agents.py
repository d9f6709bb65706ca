"""The agents that a configuration names: an opponent, and one whose weights training starts from."""

from typing import NamedTuple

from cardlab.agents.base import Agent
from cardlab.agents.loading import SEARCH_SUFFIX, load_agent
from cardlab.agents.trained.network import NetworkAgent
from cardlab.core.errors import CardlabError
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import machine


class NamedAgents(NamedTuple):
    """The agents that `agent.opponent` and `agent.init` name."""

    opponent: Agent | None = None
    init: NetworkAgent | None = None


def check(config: Config, on_this_machine: bool = True) -> NamedAgents:
    """Refuse what the schema cannot see: a missing agent or reward function, and a GPU that this machine lacks."""
    config.reward_function()
    if config.device == "cuda" and on_this_machine:
        machine.device_for(config)
    named = config.agent.named_agents()
    opponent = _load(config, "agent.opponent", named.get("opponent"))
    if named.get("init") == "opponent":
        return NamedAgents(opponent, opponent if isinstance(opponent, NetworkAgent) else None)
    init = _load(config, "agent.init", named.get("init"))
    if not isinstance(init, NetworkAgent | None):
        raise CardlabError(f"agent.init={named['init']} is not a network, so it has no weights to start from")
    return NamedAgents(opponent, init)


def as_in_first_release(config: Config, agents: NamedAgents) -> NamedAgents:
    """There, the name `champion` stood for the agent that is now `champion-0.1`."""
    named = config.agent.named_agents()
    if "champion" not in named.values():
        return agents
    first, opponent = load_agent("champion-0.1"), named.get("opponent")
    init = opponent if named.get("init") == "opponent" else named.get("init")
    assert isinstance(first, NetworkAgent)
    return NamedAgents(
        first if opponent == "champion" else agents.opponent, first if init == "champion" else agents.init
    )


def load_named(key: str, name: str) -> Agent:
    if name.startswith("cmd:") or name.endswith(SEARCH_SUFFIX):
        raise CardlabError(f"{key}={name} moves one game at a time, which is too slow to train with")
    try:
        return load_agent(name)
    except CardlabError as error:
        raise CardlabError(f"{key}: {error}") from None


def _load(config: Config, key: str, name: str | None) -> Agent | None:
    if name is None:
        return None
    agent = load_named(key, name)
    try:
        agent.check(config.game)
    except CardlabError as error:
        raise CardlabError(f"{key}: {error}") from None
    return agent
