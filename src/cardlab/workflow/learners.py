"""From a checked configuration to a learner, with its device, threads and other agents."""

import dataclasses
import pkgutil
from typing import NamedTuple

import joblib

from cardlab.agents.base import Agent
from cardlab.agents.layouts import arranged
from cardlab.agents.loading import SEARCH_SUFFIX, load_agent
from cardlab.agents.network import NetworkAgent
from cardlab.core.errors import CardlabError
from cardlab.learn.config import LEARNERS, QLearningConfig
from cardlab.learn.loop import Learner
from cardlab.workflow import machine
from cardlab.workflow.schema import Config


class Company(NamedTuple):
    """The agents that `agent.opponent` and `agent.init` name."""

    opponent: Agent | None = None
    init: NetworkAgent | None = None


def check(config: Config, on_this_machine: bool = True) -> Company:
    """Refuse what the schema cannot see: a missing agent or reward function, and a GPU that this machine lacks."""
    config.reward_function()
    if isinstance(config.agent, QLearningConfig):
        return Company()
    if config.device == "cuda" and on_this_machine:
        machine.device_for(config)
    arranged(config.game.encoding(), config.agent.network)
    if config.agent.referee:
        config.game.open_view()
    opponent = _load(config, "agent.opponent", config.agent.opponent)
    if config.agent.init == "opponent":
        return Company(opponent, opponent if isinstance(opponent, NetworkAgent) else None)
    init = _load(config, "agent.init", config.agent.init)
    if not isinstance(init, NetworkAgent | None):
        raise CardlabError(f"agent.init={config.agent.init} is not a network, so it has no weights to start from")
    return Company(opponent, init)


def as_in_first_release(config: Config, company: Company) -> Company:
    """There, the name `champion` stood for the agent that is now `champion-0.1`."""
    if isinstance(config.agent, QLearningConfig) or "champion" not in (config.agent.opponent, config.agent.init):
        return company
    first, opponent = load_agent("champion-0.1"), config.agent.opponent
    init = opponent if config.agent.init == "opponent" else config.agent.init
    assert isinstance(first, NetworkAgent)
    return Company(first if opponent == "champion" else company.opponent, first if init == "champion" else company.init)


def build(config: Config, company: Company) -> Learner:
    learner = pkgutil.resolve_name(LEARNERS[config.agent_name][1])
    if isinstance(config.agent, QLearningConfig):
        return learner(config.game, config.agent, config.seed)
    game, scale = config.game, config.batch_scale
    settings = dataclasses.replace(
        config.agent, envs=config.agent.envs * scale, minibatch=config.agent.minibatch * scale
    )
    if company.init:
        game = game.seen_as(company.init.trained_on)
        init = company.init
        settings = dataclasses.replace(settings, width=init.width, layers=init.layers, network=init.network)
    threads = config.threads or joblib.cpu_count()
    return learner(game, config.reward_function(), settings, config.seed, threads, machine.device_for(config), *company)


def load_company(key: str, name: str) -> Agent:
    if name.startswith("cmd:") or name.endswith(SEARCH_SUFFIX):
        raise CardlabError(f"{key}={name} moves one game at a time, which is too slow to train with")
    try:
        return load_agent(name)
    except CardlabError as error:
        raise CardlabError(f"{key}: {error}") from None


def _load(config: Config, key: str, name: str | None) -> Agent | None:
    if name is None:
        return None
    agent = load_company(key, name)
    try:
        agent.check(config.game)
    except CardlabError as error:
        raise CardlabError(f"{key}: {error}") from None
    return agent
