"""`agent.npz`: a table or a network, with the rules it learned. It holds numbers and JSON, never code."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents.trained import own_code
from cardlab.agents.trained.network import HEADS, Design, NetworkAgent, Weights, forward, split_referee, with_referee
from cardlab.agents.trained.own_code import OwnCode
from cardlab.agents.trained.strategy import StrategyAgent
from cardlab.agents.trained.table import TableAgent
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError, shown
from cardlab.games import abilities, registry
from cardlab.games.base import PLAY_MODES, Game

FORMAT = storage.Format("cardlab agent", 1)
FILE_NAME = "agent.npz"
Trained = TableAgent | StrategyAgent | NetworkAgent


def save(agent: Trained, path: Path) -> None:
    game = agent.trained_on
    meta = {"game": game.name, "rules": game.options(), "rules_version": game.rules_version} | registry.origin(game)
    if (code := agent.record_code()) and code.in_agent_file:
        meta["code"] = code.meta()
    if agent.samples(game):
        meta["play_mode"] = "sample"  # A file without this key plays greedily, as all did before release 0.3.
    if isinstance(agent, StrategyAgent):
        storage.write_archive(path, FORMAT, meta | {"kind": "strategy"}, {"keys": agent.keys, "table": agent.table})
    elif isinstance(agent, TableAgent):
        storage.write_archive(path, FORMAT, meta | {"kind": "table"}, {"values": agent.values})
    else:
        arrays = with_referee(agent.weights, agent.referee)
        meta |= {"design": agent.design} if agent.design else {}
        storage.write_archive(path, FORMAT, meta | {"kind": "network", "forecasts": agent.forecasts}, arrays)


def load(path: Path) -> Trained:
    """Open an agent file, or the one in a run folder."""
    if path.is_dir():
        if not (path / FILE_NAME).exists():
            raise CardlabError(f"{path} has no {FILE_NAME}: it is not a run folder, or its training has not finished")
        path = path / FILE_NAME
    meta, arrays = storage.read_archive(path, FORMAT)
    with _naming(path):
        game, design, code = _requirements(path, meta)
        if code:
            code.check(own_code.modules_of(game, design))
        kinds = "fi" if meta.get("kind") == "strategy" else "f"
        if not all(array.dtype.kind in kinds and np.isfinite(array).all() for array in arrays.values()):
            raise CardlabError("it holds values that are NaN, infinite or not numbers")
        agent = _build(game, design, meta, arrays)
        agent.own_code, agent.play_mode = code, meta.get("play_mode", "greedy")
        if agent.play_mode not in PLAY_MODES:
            raise CardlabError(f"its play_mode is {shown(agent.play_mode)}, not sample or greedy")
        agent.check(game)
        return agent


def requirements(path: Path) -> tuple[Game, Design | None, OwnCode | None]:
    """An agent file's game, and the network and code of the user's that it needs, whether or not that has changed."""
    meta, _ = storage.read_archive(path, FORMAT)
    with _naming(path):
        return _requirements(path, meta)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except CardlabError as error:
        raise CardlabError(f"{path} is not a usable agent: {error}") from None


def _requirements(path: Path, meta: dict[str, Any]) -> tuple[Game, Design | None, OwnCode | None]:
    game = registry.find_stored(meta).from_options(meta.get("rules", {}), "rules.")
    if meta.get("rules_version") != game.rules_version:
        raise CardlabError(f"it learned version {shown(meta.get('rules_version'))} of the rules; upgrade cardlab")
    design = _design(meta["design"]) if "design" in meta else None
    if "code" in meta:
        return game, design, OwnCode.from_meta(meta["code"])
    modules = own_code.modules_of(game, design)
    return game, design, own_code.recorded_beside(path, modules) if modules else None


def _build(game: Game, design: Design | None, meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> Trained:
    if meta.get("kind") == "table":
        if "values" not in arrays or arrays["values"].shape != abilities.table_of(game).tabular()[:2]:
            raise CardlabError("its table does not fit its rules")
        return TableAgent(game, arrays["values"])
    if meta.get("kind") == "strategy":
        return StrategyAgent(game, arrays.get("keys", np.empty(0)), arrays.get("table", np.empty(0)))
    if meta.get("kind") != "network":
        raise CardlabError(f"its kind is {shown(meta.get('kind'))}, not table, strategy or network")
    weights, referee = split_referee(arrays)
    agent = NetworkAgent(game, weights, meta.get("forecasts") is True, referee=referee or None, design=design)
    encoding = agent.encoding(game)
    if not design and not _fits(weights, encoding.shape, encoding.outputs):
        raise CardlabError("its layers do not fit its rules")
    if referee and not _fits(referee, (view := abilities.open_view(game)).shape, view.cards * HEADS):
        raise CardlabError("its referee's layers do not fit its rules")
    return agent


def _design(stored: Any) -> Design:
    match stored:
        case [str(name), int(width), int(layers)] if 1 <= width <= 2048 and 1 <= layers <= 16:
            if name not in user_code.NETWORKS:
                raise user_code.unknown("network", name, user_code.NETWORKS)
            return Design(name, width, layers)
    raise CardlabError(f"its design is {shown(stored)}, not a name, a width and a number of layers")


def _fits(weights: Weights, shape: tuple[int, ...], outputs: int) -> bool:
    try:
        logits, values = forward(weights, np.zeros((1, *shape), np.float32))
    except (KeyError, ValueError):
        return False
    return logits.shape == (1, np.prod(shape[:-1]) * outputs) and values.shape == (1, HEADS)
