"""From an AGENT, as users write it, to an agent."""

from pathlib import Path

from cardlab.agents import files
from cardlab.agents.base import Agent, Baseline
from cardlab.agents.outside import DEFAULT_TIMEOUT, OutsideBot
from cardlab.errors import CardlabError, suggest

CHAMPION = Path(__file__).parent / "data" / "champion.npz"
BASELINES = ("random", "heuristic", "optimal")
SEARCH_SUFFIX = "+search"


def load_agent(name: str, *, seed: int = 0, timeout: float = DEFAULT_TIMEOUT) -> Agent:
    """`seed` is for search and `timeout` for outside bots. A built-in name wins over a folder of that name."""
    if name.startswith("cmd:"):
        return OutsideBot(name.removeprefix("cmd:"), timeout)
    if name.endswith(SEARCH_SUFFIX):
        from cardlab.agents.search import Search

        return Search(load_agent(name.removesuffix(SEARCH_SUFFIX)), seed=seed)
    if name in BASELINES:
        return Baseline(name)
    if name.startswith("models:/"):
        from cardlab.workflow.models import download

        agent = download(name)
    else:
        agent = files.load(_path(name))
    agent.name = name
    return agent


def _path(name: str) -> Path:
    if name == "champion":
        return CHAMPION
    path = Path(name).expanduser()
    try:
        if name and path.exists():
            return path
    except OSError:
        pass
    hint = suggest(name, [*BASELINES, "champion"])
    raise CardlabError(f"no agent {name!r}: there is no such run folder or file, nor a built-in agent; {hint}")
