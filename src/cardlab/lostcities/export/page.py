"""`cardlab export AGENT --html FILE`."""

import hashlib
import re
from pathlib import Path
from typing import Any

from cardlab.agents.base import Agent
from cardlab.agents.loading import game_of
from cardlab.agents.trained.network import NetworkAgent
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.games.lostcities import LostCities, Rules
from cardlab.lostcities.coach.ladder import FIRST, LADDER
from cardlab.lostcities.export import weights
from cardlab.lostcities.export.bundle import bundle, embedded
from cardlab.lostcities.search.agent import Search
from cardlab.web.frame import frame

MAX_BYTES = 1_500_000
OBSERVATIONS = ("symmetric", "ranked", "flat901", "flat_top")  # those that static/engine/ has

_WEB = "cardlab.lostcities.web"
_PACKAGES = ("cardlab.lostcities.export", _WEB, "cardlab.web")
_SCRIPTS = ("bot.js", "lostcities.js", "main.js")
_AGENT = '<script type="application/json" id="agent">{}</script>\n</body>'


def export_page(agent: Agent, path: Path) -> int:
    """Write the page, and return its size in bytes."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise CardlabError(f"{path} must end in .html, or a browser will not open it as a page")
    content = page_of(_exportable(agent))
    storage.write_atomic(path, content)
    return len(content)


def page_of(agent: NetworkAgent) -> bytes:
    """The weights get as many digits as the page has room for."""
    policy = weights.policy_weights(agent)
    count = sum(int((array != 0).sum()) for array in policy.values())
    html = bundle(frame({LostCities.name: _WEB}, served=False), _PACKAGES, _SCRIPTS)
    most_digits = min(weights.EXACT_DIGITS, MAX_BYTES // max(count, 1))
    for digits in range(most_digits, weights.LEAST_DIGITS - 1, -1):
        described = _describe(agent, policy) | {"weights": weights.written(policy, digits)}
        content = html.replace("</body>", _AGENT.format(embedded(described))).encode()
        if len(content) <= MAX_BYTES:
            if digits == weights.LEAST_DIGITS:
                say("The weights are rounded to 19 bits to fit. Between two almost equal moves, the page may differ.")
            return content
    room = (MAX_BYTES - len(html.encode())) // weights.LEAST_DIGITS
    raise CardlabError(
        f"{agent.name} has {count:,} weights, and a page of {MAX_BYTES / 1e6} MB holds about {round(room, -4):,}; "
        "train with a smaller agent.width or fewer agent.layers"
    )


def _describe(agent: NetworkAgent, policy: dict[str, Any]) -> dict[str, Any]:
    """A page is made to be published, so it names the agent without the folders above it."""
    name = re.split(r"[\\/]", re.sub(r"[\\/]+(agent\.npz)?$", "", agent.name))[-1]
    return {
        "name": name,
        "id": hashlib.sha256(b"".join(array.tobytes() for array in policy.values())).hexdigest()[:8],
        "observation": agent.trained_on.rules.observation,
        "suits": [suits for suits in (5, 6) if agent.plays(LostCities(Rules(suits=suits)))],
        "levels": {key: rung._asdict() for key, rung in LADDER.items()},
        "first": FIRST if agent.name == "champion" else list(LADDER)[-1],  # Another agent is there to be shown.
    }


def _exportable(agent: Agent) -> NetworkAgent:
    if isinstance(agent, Search):
        reason = f"search needs the installed table; export {agent.policy.name}"
    elif (game := game_of(agent)) not in (None, LostCities.name):
        reason = f"it plays {game}, and the page plays only Lost Cities"
    elif not isinstance(agent, NetworkAgent):
        reason = "it is not a trained network; export champion, or a run of game=lostcities"
    elif agent.design:
        reason = f"its network, {agent.design.name}, is your own Python code, which a browser cannot run"
    elif (observation := agent.trained_on.rules.observation) not in OBSERVATIONS:
        reason = f"its observation, {observation}, is your own Python code, which a browser cannot run"
    elif agent.samples(agent.trained_on):
        reason = "it samples its moves, and the page plays the likeliest; export it with +greedy"
    else:
        return agent
    raise CardlabError(f"{agent.name} cannot be exported: {reason}")
