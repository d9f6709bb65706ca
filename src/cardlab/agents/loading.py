"""From an AGENT, as users write it, to an agent."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

from cardlab.agents.asked import Function, FunctionAgent
from cardlab.agents.base import Agent, Baseline, Likeliest
from cardlab.agents.outside import DEFAULT_TIMEOUT, OutsideBot
from cardlab.agents.trained import files
from cardlab.core import catalogue, user_code
from cardlab.core.errors import CardlabError, suggest
from cardlab.games.base import PLAY_MODES
from cardlab.games.registry import own_games

AgentLike = Agent | str | os.PathLike[str] | Function

BASELINES = ("random", "heuristic", *(name for name, file in catalogue.built_in_agents().items() if file is None))
SEARCH_SUFFIX = "+search"
MODEL_SCHEMES = ("models:/", "runs:/")


@runtime_checkable
class Searches(Protocol):
    def search(self, policy: Agent, seed: int) -> Agent:
        """The agent that improves on `policy` by looking ahead."""


def load(agent: AgentLike, *, seed: int = 0, config_dir: user_code.Folder = None) -> Agent:
    """Open an agent; its `act(position)` answers positions of the bot protocol.

    `agent` is a run folder, an `agent.npz`, an MLflow `models:/` URI, a built-in name such as
    `heuristic` or `champion`, any of those with `+sample`, `+greedy` or `+search`, or `cmd:PROGRAM ARGS`. `config_dir`
    configures the game, observation or network of your own that it needs. `seed` is that of its random choices.
    """
    user_code.load(config_dir)
    return _open(agent, seed, DEFAULT_TIMEOUT)


def _open(agent: AgentLike, seed: int, timeout: float) -> Agent:
    if isinstance(agent, Agent):
        return agent
    if isinstance(agent, str | os.PathLike):
        return load_agent(os.fspath(agent), seed=seed, timeout=timeout)
    if not callable(agent):
        raise CardlabError(
            f"an agent must be a name, a path, a run, a function or an Agent, not {type(agent).__name__}"
        )
    function = FunctionAgent(agent)
    function.seed = seed
    return function


def load_agent(name: str, *, seed: int = 0, timeout: float = DEFAULT_TIMEOUT) -> Agent:
    """`seed` is for search and for `act`, and `timeout` for outside bots. A built-in name wins over a folder's."""
    if name.startswith("cmd:"):
        return OutsideBot(name.removeprefix("cmd:"), timeout)
    for mode in PLAY_MODES:
        if name.endswith(f"+{mode}"):
            agent = load_agent(name.removesuffix(f"+{mode}"), seed=seed).playing(mode)
            agent.name = name
            return agent
    if name.endswith(SEARCH_SUFFIX):
        policy = load_agent(name.removesuffix(SEARCH_SUFFIX))
        game = game_of(policy) or catalogue.default_game()
        if isinstance(plugin := catalogue.plugin(game), Searches):
            return plugin.search(policy, seed)
        raise CardlabError(f"{name}: search is for {catalogue.titles(Searches)}, which {policy.name} does not play")
    if name in BASELINES or _games_with_baseline(name):
        agent = Baseline(name)
    else:
        agent = download(name) if name.startswith(MODEL_SCHEMES) else files.load(path_of(name))
    agent.name, agent.seed = name, seed
    return agent


def without_play_mode(name: str) -> str:
    """An agent's name without its `+sample` or `+greedy`."""
    return re.sub(rf"(\+({'|'.join(PLAY_MODES)}))+$", "", name)


def download(uri: str) -> files.Trained:
    """The agent of an MLflow model. Only its weights are opened; the model's code never runs."""
    from cardlab.store import models

    with models.fetched(uri) as folder:
        try:
            return files.load(path := folder / files.FILE_NAME)
        except CardlabError as error:
            raise CardlabError(str(error).replace(str(path), uri)) from None


def _built_in() -> list[str]:
    return list(dict.fromkeys([*BASELINES, *catalogue.built_in_agents()]))


@contextlib.contextmanager
def opened(agent: AgentLike, *, seed: int = 0, timeout: float = DEFAULT_TIMEOUT) -> Iterator[Agent]:
    """An agent as it is, or the one that a name or a run stands for, which is closed afterwards."""
    loaded = _open(agent, seed, timeout)
    with contextlib.nullcontext() if loaded is agent else loaded:
        yield loaded


def game_of(agent: Agent) -> str | None:
    """The game that an agent is for, unless it plays any."""
    if isinstance(agent, Likeliest):
        return game_of(agent.mixed)
    own = (
        (catalogue.games_of(agent.policy) or _games_with_baseline(agent.policy)) if isinstance(agent, Baseline) else []
    )
    return agent.game_name or next(iter(own), None)


def _games_with_baseline(name: str) -> list[str]:
    """The user's games that have a further fixed policy of this name. A built-in agent or a folder comes first."""
    if name in _built_in() or name.startswith(MODEL_SCHEMES) or os.path.exists(name):  # noqa: PTH110 - any name
        return []
    return [game for game, kind in own_games().items() if name in kind.from_options({}).baselines()]


def path_of(name: str) -> Path:
    """The file or run folder of a trained agent."""
    if shipped := catalogue.built_in_agents().get(name):
        return shipped
    path = Path(name).expanduser()
    with contextlib.suppress(OSError):
        if name and path.exists():
            return path
    hint = suggest(name, _built_in())
    raise CardlabError(f"no agent {name!r}: there is no such run folder or file, nor a built-in agent; {hint}")
