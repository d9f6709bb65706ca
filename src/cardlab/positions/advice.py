"""Advice on a position of any game."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from cardlab.agents.base import Agent, read_position
from cardlab.agents.loading import AgentLike, opened
from cardlab.agents.policy import Distribution, UnknownProbabilities
from cardlab.agents.protocol import MAX_LINE_BYTES
from cardlab.core import catalogue, storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States, wants_sampling
from cardlab.positions import typed

PositionLike = Mapping[str, Any] | str | bytes | os.PathLike[str]


@runtime_checkable
class Advises(Protocol):
    def advise(self, agent: Agent, game: Any, state: States, seed: int, *idea: int) -> dict[str, Any]:
        """The best `move`, and the candidate `moves` with their values. `idea` is a move that the user asks about."""


@runtime_checkable
class Explains(Protocol):
    def explain(self, advice: dict[str, Any], adviser: str) -> str:
        """The advice in words."""


def advise(
    position: PositionLike, agent: AgentLike | None = None, *, seed: int = 0, config_dir: user_code.Folder = None
) -> dict[str, Any]:
    """The move to make, and what each candidate is worth: what `cardlab advise --json` prints.

    `position` is a mapping, the text of one in JSON or YAML, the log of a game so far, or a file of
    either. `agent` is the adviser, by default the game's strongest.
    """
    return consult(position, agent, seed, config_dir)[0]


def consult(
    position: PositionLike, agent: AgentLike | None, seed: int, config_dir: user_code.Folder
) -> tuple[dict[str, Any], str]:
    """The advice, and the same in words."""
    user_code.load(config_dir)
    fields = _fields(position)
    typed_idea = fields.pop(typed.IDEA, None)
    game, state = read_position(fields)
    try:
        idea = None if typed_idea is None else abilities.move_reader(game).read_move(state[0], typed_idea)
    except CardlabError as error:
        raise CardlabError(f"move: {error}") from None
    plugin = catalogue.plugin(game.name)
    agent = agent or plugin.adviser
    if agent is None:
        raise CardlabError(f"{game.name} has no adviser of its own; name one with --agent")
    with opened(agent, seed=seed) as adviser:
        advice = advise_at(adviser, game, state, seed, idea)
    if isinstance(plugin, Explains):
        return advice, plugin.explain(advice, adviser.name)
    mixture = ", ".join(f"{own['move']} {own['probability']:.0%}" for own in advice["moves"] if "probability" in own)
    return advice, f"{adviser.name} would play {advice['move']}." + (f" It mixes its moves: {mixture}." * bool(mixture))


def advise_at(agent: Agent, game: Game, state: States, seed: int = 0, idea: int | None = None) -> dict[str, Any]:
    agent.check(game)
    if isinstance(plugin := catalogue.plugin(game.name), Advises):
        return plugin.advise(agent, game, state, seed, *([] if idea is None else [idea]))
    move = agent.choose(game, state, np.full(1, seed, np.uint64))
    try:
        _, moves, chances = agent.probabilities(game, state) if wants_sampling(game) else Distribution.certain(move)
    except UnknownProbabilities:
        _, moves, chances = Distribution.certain(move)
    mixed = [{"move": game.write_move(m), "probability": float(p)} for m, p in zip(moves, chances, strict=True)]
    return {"move": game.write_move(move[0]), "moves": mixed if len(mixed) > 1 else []}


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
