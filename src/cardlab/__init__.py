"""A reproducible reinforcement-learning lab for blackjack and Lost Cities."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any

from cardlab.errors import CardlabError

if TYPE_CHECKING:
    from cardlab.agents.base import Agent

__version__ = "0.1.0"
__all__ = ["CardlabError", "__version__", "load"]


def load(agent: str | os.PathLike[str]) -> Agent:
    """Open an agent; its `act(position)` answers positions of the bot protocol.

    `agent` is a run folder, an `agent.npz`, an MLflow `models:/` URI, a built-in name
    (`random`, `heuristic`, `champion`, `optimal`), any of those with `+search`, or
    `cmd:PROGRAM ARGS`.
    """
    from cardlab.loading import load_agent

    return load_agent(os.fspath(agent))


def __getattr__(name: str) -> Any:
    if name == "envs":
        return importlib.import_module("cardlab.envs")
    raise AttributeError(f"module 'cardlab' has no attribute {name!r}")
