"""Trains the belief model to pick the real hand out of a line-up, in the champions' games against themselves.

The others in the line-up are dealt by `Beliefs.guess`. The best score for a hand is then the log
of its real probability over its probability there: noise-contrastive estimation, in the ranking
form of Ma and Collins (2018).
"""

import math
from pathlib import Path

import numpy as np
import torch

from cardlab.agents.loading import load
from cardlab.arena.stats.intervals import mean_interval
from cardlab.core.progress import progress_bar
from cardlab.core.storage import read_yaml, write_archive, write_json
from cardlab.games.base import take
from cardlab.lostcities.search import belief_model
from cardlab.lostcities.search.beliefs import Beliefs, hidden_hands, self_play

_KEPT = 0.3  # the share of turns that is learned from; neighbouring turns are much alike
_BATCH, _LINE_UP = 128, 16
_TEST_LINE_UP = 128


class Games:
    """Positions from one agent's games against itself."""

    def __init__(self, agent: str, suits: int, count: int, seed: int) -> None:
        policy, self.dice = load(agent), np.random.default_rng(seed)
        self.beliefs = Beliefs(policy, suits)
        turns = self_play(policy, suits, count, seed)
        self.states = np.concatenate([take(s, np.flatnonzero(self.dice.random(len(s)) < _KEPT)) for s in turns])

    def line_up(self, rows: np.ndarray, size: int) -> list[torch.Tensor]:
        """The network's inputs for `size` hands in each position, the real one first."""
        states = take(self.states, rows)
        real, others = hidden_hands(states, self.beliefs.suits), self.beliefs.guess(states, size - 1, self.dice)
        return [torch.from_numpy(part) for part in belief_model.describe(states, np.hstack([real[:, None], others]))]


def gains(weights: dict[str, torch.Tensor], line_up: list[torch.Tensor]) -> torch.Tensor:
    """For each position, the log of how much more probability the real hand gets than by an even guess."""
    scores: torch.Tensor = belief_model.log_odds(weights, *line_up)
    return scores.log_softmax(1)[:, 0] + math.log(scores.shape[1])


def _new_weights(view: int, guess: int, width: int) -> dict[str, torch.Tensor]:
    inputs = {"view": view, "guess": guess} | dict.fromkeys(("own", "all", "colour", "hand", "odds"), width)
    weights = {}
    for name, size in inputs.items():
        outputs = 1 if name == "odds" else width
        weights[f"{name}.weight"] = (torch.randn(size, outputs) / (3 * size) ** 0.5).requires_grad_()
        weights[f"{name}.bias"] = torch.zeros(outputs, requires_grad=True)
    return weights


def fit(sources: list[Games], steps: int, width: int, learning_rate: float) -> dict[str, torch.Tensor]:
    view, guess = sources[0].line_up(np.arange(1), 2)
    weights = _new_weights(view.shape[-1], guess.shape[-1], width)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, total_steps=steps, pct_start=0.1)
    with progress_bar("hands", steps, "steps") as bar:
        for step in range(steps):
            games = sources[step % len(sources)]
            loss = -gains(weights, games.line_up(games.dice.integers(len(games.states), size=_BATCH), _LINE_UP)).mean()
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            bar.update(1)
    return {name: weight.detach() for name, weight in weights.items()}


def _test(weights: dict[str, torch.Tensor], games: Games) -> dict[str, float]:
    """The mean gain in nats, with its interval over whole games."""
    pieces = np.array_split(np.arange(len(games.states)), -(-len(games.states) // _BATCH))
    gained = np.concatenate([gains(weights, games.line_up(rows, _TEST_LINE_UP)).numpy() for rows in pieces])
    game = np.unique(games.states["stream"], return_inverse=True)[1]
    return mean_interval(np.bincount(game, gained) / np.bincount(game))._asdict()


def train(params: Path, out: Path, metrics: Path) -> None:
    settings = read_yaml(params)
    torch.set_num_threads(1)
    torch.manual_seed(settings["seed"])
    tables = [(agent, suits) for agent in settings["agents"] for suits in (5, 6)]
    seeds = iter(range(settings["seed"], settings["seed"] + 2 * len(tables)))
    sources = [Games(*table, settings["games"], next(seeds)) for table in tables]
    weights = fit(sources, settings["steps"], settings["width"], settings["learning_rate"])
    write_archive(out, belief_model.FORMAT, {}, {name: weight.numpy() for name, weight in weights.items()})
    tests = {
        f"{agent}, {suits} colours": Games(agent, suits, settings["test_games"], next(seeds)) for agent, suits in tables
    }
    write_json(metrics, {name: _test(weights, games) for name, games in tests.items()})
