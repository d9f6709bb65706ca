"""Agents to export, and games to play in their pages."""

import numpy as np

from cardlab.agents.trained.layouts import arranged
from cardlab.agents.trained.network import HEADS, NetworkAgent
from cardlab.games.lostcities import LostCities, Rules
from cardlab.lostcities.records.saved import SavedGame
from tests.helpers import streams


def untrained(observation, network, width=24, layers=2, suits=5):
    """A built-in network with random weights."""
    game, dice = LostCities(Rules(suits=suits, observation=observation)), np.random.default_rng(0)
    encoding = arranged(game.encoding(), network)
    sizes = {"policy": (width, encoding.outputs), "value": (width, HEADS)}
    if network == "mlp":
        for i in range(layers):
            sizes[f"actor.{i}"] = sizes[f"critic.{i}"] = (width if i else encoding.shape[0], width)
    else:
        square = ["critic", *(f"{kind}.{i}" for i in range(layers - 1) for kind in ("gather", "spread", "mix"))]
        sizes |= {"embed": (encoding.shape[1], width), **dict.fromkeys(square, (width, width))}
    weights = {}
    for name, size in sizes.items():
        matrix, bias = dice.normal(0, size[0] ** -0.5, size), dice.normal(0, 0.1, size[1])
        weights |= {name: matrix} if name.startswith("mix") else {f"{name}.weight": matrix, f"{name}.bias": bias}
    return NetworkAgent(game, {name: array.astype(np.float32) for name, array in weights.items()})


def played(agents, rules, count, seed=0):
    """Whole games, in which the agents take turns."""
    game = LostCities(rules)
    saved = [SavedGame(game, int(deal), i % 2, "medium") for i, deal in enumerate(streams(count, seed))]
    states, dice, turn = game.new(streams(count, seed)), streams(count, seed + 1), 0
    while len(rows := np.flatnonzero(~states["done"])):
        moves = np.zeros(count, np.int32)
        moves[rows] = agents[turn % len(agents)].choose_at(game, states, dice, rows)
        game.step(states, moves)
        for row in rows:
            saved[row].moves.append(int(moves[row]))
        turn += 1
    return saved
