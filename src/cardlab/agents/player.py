"""The process in which an MLflow model plays with the code that it carries. See `workflow/tracking/pyfunc.py`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from cardlab.agents.base import Agent
from cardlab.agents.protocol import answer
from cardlab.agents.trained import files
from cardlab.core import user_code
from cardlab.core.errors import CardlabError


def open_agent(path: str, imports: Iterable[str] = ()) -> Agent:
    for module in imports:
        user_code.resolve(module, "the model's code")
    agent = files.load(Path(path))
    agent.name = "the model"
    return agent


def reply(agent: Agent, position: str) -> dict[str, Any]:
    """What `cardlab bot` answers to this JSON text."""
    return answer(agent, position.encode(errors="surrogatepass"))


def serve(path: str, imports: Iterable[str], requests: IO[str], replies: IO[str]) -> None:
    """The first reply says whether the agent opened. Each request is a position's text, as a JSON string."""
    try:
        agent = open_agent(path, imports)
    except CardlabError as error:
        print(json.dumps({"error": str(error)}), file=replies, flush=True)
        return
    print("{}", file=replies, flush=True)
    for request in requests:
        print(json.dumps(reply(agent, json.loads(request))), file=replies, flush=True)
