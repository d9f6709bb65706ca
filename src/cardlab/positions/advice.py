"""Advice on a position of any game."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents.base import Agent, read_position
from cardlab.agents.loading import AgentLike, opened
from cardlab.agents.protocol import MAX_LINE_BYTES
from cardlab.core import catalogue, plugins, storage
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game, States
from cardlab.positions import typed

PositionLike = Mapping[str, Any] | str | bytes | os.PathLike[str]


def advise(
    position: PositionLike, agent: AgentLike | None = None, *, seed: int = 0, config_dir: plugins.Folder = None
) -> dict[str, Any]:
    """The move to make, and what each candidate is worth: what `cardlab advise --json` prints.

    `position` is a mapping, the text of one in JSON or YAML, the log of a game so far, or a file of
    either. `agent` is the adviser, by default the game's strongest.
    """
    return consult(position, agent, seed, config_dir)[0]


def consult(
    position: PositionLike, agent: AgentLike | None, seed: int, config_dir: plugins.Folder
) -> tuple[dict[str, Any], str]:
    """The advice, and the same in words."""
    plugins.load(config_dir)
    fields = _fields(position)
    typed_idea = fields.pop(typed.IDEA, None)
    game, state = read_position(fields)
    try:
        idea = None if typed_idea is None else game.read_move(state[0], typed_idea)
    except CardlabError as error:
        raise CardlabError(f"move: {error}") from None
    agent = agent or catalogue.entry(game.name).judge
    if agent is None:
        raise CardlabError(f"{game.name} has no adviser of its own; name one with --agent")
    with opened(agent, seed=seed) as adviser:
        advice = advise_at(adviser, game, state, seed, idea)
    explain = game.offer("explain")
    return advice, explain(advice, adviser.name) if explain else f"{adviser.name} would play {advice['move']}."


def advise_at(agent: Agent, game: Game, state: States, seed: int = 0, idea: int | None = None) -> dict[str, Any]:
    agent.check(game)
    if weigh := game.offer("advise"):
        return weigh(agent, game, state, seed) if idea is None else weigh(agent, game, state, seed, idea)
    return {"move": game.write_move(agent.choose(game, state, np.full(1, seed, np.uint64))[0]), "moves": []}


def _fields(position: PositionLike) -> dict[str, Any]:
    if isinstance(position, Mapping):
        return typed.normalise(position)
    if isinstance(position, str) and (": " in position or "\n" in position or position.lstrip().startswith("{")):
        position = position.encode()
    if not isinstance(position, bytes):
        position = storage.read_bytes(Path(position).expanduser(), MAX_LINE_BYTES)
    if len(position) > MAX_LINE_BYTES:
        raise CardlabError(f"the position is larger than the limit of {MAX_LINE_BYTES:,} bytes")
    return typed.read(position)
