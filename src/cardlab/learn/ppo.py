"""Masked PPO: self-play, play against a fixed opponent, or a one-player game.

Each iteration plays `envs` games for `rollout` turns and then takes gradient steps on them. The
games are split into shards. A shard plays its own games and computes its own part of each
gradient, so threads get large pieces of work, and their number does not change the result.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from itertools import cycle
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.base import Agent
from cardlab.agents.layouts import BUILT_IN, arranged
from cardlab.agents.network import RETURN, Design, NetworkAgent, split_referee, with_referee
from cardlab.core.errors import CardlabError, TrainingError
from cardlab.games.base import Game, as_bytes
from cardlab.games.streams import Purpose, spawn
from cardlab.learn import networks, process
from cardlab.learn.config import PPOConfig
from cardlab.learn.fused.network import Fused
from cardlab.learn.loss import DIAGNOSTICS, Batch, ppo_loss
from cardlab.learn.optimizer import Gradient, Optimizer
from cardlab.learn.referee import Examples, Referee
from cardlab.learn.rollout import Reward, Shard

T = TypeVar("T")

_PATIENCE = 20  # iterations in a row with too many stalls, before training gives up
_REFEREE_STRIDE = 2  # The referee learns from one turn in this many, which saves more time than it costs accuracy.


def _minibatches(rows: np.ndarray, count: int) -> np.ndarray:
    """[count, size]. Large sizes are multiples of 8: matrix libraries compile a kernel for each new shape."""
    size = len(rows) // count
    size -= size % 8 if size >= 256 else 0
    return rows[: count * size].reshape(count, size)


def _select(fields: Sequence[Tensor], rows: Tensor) -> list[Tensor]:
    return [field.index_select(0, rows) for field in fields]


def _fuse(network: networks.Network, optimizer: Optimizer) -> Fused | None:
    return Fused(network, optimizer) if optimizer.fused and isinstance(network, networks.SymmetricNetwork) else None


class PPO:
    def __init__(
        self,
        game: Game,
        reward: Reward,
        config: PPOConfig,
        seed: int = 0,
        threads: int = 1,
        device: str = "cpu",
        opponent: Agent | None = None,
        init: NetworkAgent | None = None,
    ) -> None:
        self.game, self.reward, self.config, self.seed = game, reward, config, seed
        self.device = torch.device(device)
        process.prepare()
        threads = min(threads, config.shards)
        self._pool = ThreadPoolExecutor(threads, initializer=process.prepare) if threads > 1 else None
        self._aside = ThreadPoolExecutor(1, initializer=process.prepare) if threads > 1 else None

        variants = [game.from_options(game.options() | rules) for rules in config.mix] or [game]
        encoding, *encodings = (arranged(each.encoding(), config.network) for each in (game, *variants))
        if any(other.shape[-1] != encoding.shape[-1] for other in encodings):
            raise CardlabError(f"agent.mix changes the size of the observation for agent.network={config.network}")
        own = None if config.network in BUILT_IN else config.network
        self._design = Design(own, config.width, config.layers) if own else None
        self.network = networks.build(encoding, config.width, config.layers, seed, own)
        self.network.to(self.device)
        if init and not networks.load_if_fits(self.network, init.weights):
            raise CardlabError(
                f"agent.init ({init.name}) has another network than game.observation, agent.width and agent.layers give"
            )
        self.optimizer = Optimizer(self.network, config)
        self._fused = _fuse(self.network, self.optimizer)
        self.referee: Referee | None = None
        if config.referee:
            self.referee = Referee(game.open_view(), config.referee, config.layers, seed).to(self.device)
            if init and init.referee:
                networks.load_if_fits(self.referee, init.referee)  # One of another width starts afresh.
            self._referee_optimizer = Optimizer(self.referee, config)
            self.referee.fused = _fuse(self.referee, self._referee_optimizer)
        weights = [config.value_weight, config.forecast_weight, config.forecast_weight]
        self._value_weights = torch.tensor(weights, device=self.device)

        self._tables, self._opponent = list(zip(variants, encodings, strict=True)), opponent
        self._deal(config.envs)
        self.progress = 0
        self._stalling = 0

    def _deal(self, envs: int) -> None:
        config = self.config
        deals = np.split(spawn(self.seed, Purpose.TRAINING, envs), config.shards)
        streams = np.split(spawn(self.seed, Purpose.EXPLORATION, envs), config.shards)
        self.shards = [
            Shard(game, deals[i], streams[i], config.rollout, self.device, self._opponent, encoding)
            for i, (game, encoding) in zip(range(config.shards), cycle(self._tables))
        ]
        self._turns_per_iteration = envs * config.rollout
        self.budget = math.ceil(config.steps / self._turns_per_iteration) * self._turns_per_iteration

    def advance(self) -> dict[str, float]:
        """One iteration. Returns its diagnostics."""
        batches, rows, figures = zip(*self._each(self.collect, self.shards), strict=True)
        # The two networks learn apart, so each can fill the time in which the other waits for its optimizer.
        taught = self._aside.submit(self._teach, rows) if self._aside else None
        metrics = self.update(batches, rows) | (taught.result() if taught else self._teach(rows))
        for name in dict.fromkeys(name for shard in figures for name in shard):
            metrics[name] = float(np.mean([shard[name] for shard in figures if name in shard]))
        self._check_stalls(metrics)
        self.progress += self._turns_per_iteration
        return metrics

    def collect(self, shard: Shard) -> tuple[Batch, np.ndarray, dict[str, float]]:
        with self._precision():
            shard.play(self._fused or self.network)
        return shard.batch(self.reward, self.config, self.referee)

    def update(self, batches: Sequence[Batch], rows: Sequence[np.ndarray]) -> dict[str, float]:
        """Learn from the given rows of each shard's batch."""
        config = self.config
        entropy_weight = config.entropy * (config.entropy_end + (1 - config.entropy_end) * self._remaining)

        def gradient(whole: Batch, part: Tensor) -> Gradient:
            weights = config.clip, entropy_weight, self._value_weights
            if self._fused:
                return self._fused.policy_gradient(whole, part, *weights, 1 / len(batches))
            batch = Batch(*_select(whole, part))
            with self._precision():
                hidden, values = self.network(batch.observations)
                logits = self.network.logits(hidden, batch.actions.flatten(1)).view(batch.actions.shape)
            loss, diagnostics = ppo_loss(logits, values, batch, *weights)
            return self.optimizer.gradient(loss / len(batches)), diagnostics

        return dict(zip(DIAGNOSTICS, self._descend(self.optimizer, gradient, batches, rows), strict=True))

    def _teach(self, rows: Sequence[np.ndarray]) -> dict[str, float]:
        """The referee's update."""
        if not (referee := self.referee):
            return {}

        def gradient(whole: Examples, part: Tensor) -> Gradient:
            if referee.fused:
                return referee.fused.referee_gradient(whole, part, self._value_weights, 1 / len(rows))
            errors = referee.squared_errors(Examples(*_select(whole, part)))
            return self._referee_optimizer.gradient(errors @ self._value_weights / len(rows)), errors.detach()

        lessons, some_rows = [shard.lessons for shard in self.shards], [own[::_REFEREE_STRIDE] for own in rows]
        examples = self._each(referee.examples, lessons, some_rows)
        errors = self._descend(self._referee_optimizer, gradient, examples, [np.arange(len(own)) for own in some_rows])
        return {"referee_loss": errors[RETURN]}

    def _descend(
        self,
        optimizer: Optimizer,
        gradient: Callable[[T, Tensor], Gradient],
        data: Sequence[T],
        rows: Sequence[np.ndarray],
    ) -> list[float]:
        """Take gradient steps on minibatches of each shard's rows. Returns the mean of the loss's diagnostics."""
        config = self.config
        steps = min(config.envs * config.rollout // config.minibatch, *map(len, rows))
        shuffler = np.random.default_rng([self.seed, self.progress])

        seen: list[Tensor] = []
        for _ in range(config.epochs):
            plans = [torch.from_numpy(_minibatches(shuffler.permutation(own), steps)).to(self.device) for own in rows]
            for minibatch in zip(*plans, strict=True):
                gradients, diagnostics = zip(*self._each(gradient, data, minibatch), strict=True)
                optimizer.step(gradients, config.learning_rate * self._remaining)
                seen += diagnostics

        means = torch.stack(seen).mean(0).tolist()
        if not all(map(math.isfinite, means)) or not optimizer.is_finite():
            raise TrainingError(
                f"the loss turned NaN after {self.progress:,} turns; "
                "check the reward, or try a lower agent.learning_rate"
            )
        return means

    @property
    def _remaining(self) -> float:
        return 1 - self.progress / self.budget

    def _check_stalls(self, metrics: Mapping[str, float]) -> None:
        if "stalls" in metrics:
            self._stalling = self._stalling + 1 if metrics["stalls"] > self.config.max_stalls else 0
        if self._stalling >= _PATIENCE:
            raise TrainingError(
                f"self-play collapsed into stalling after {self.progress:,} turns: {metrics['stalls']:.0%} of games "
                "reach the turn limit; raise agent.stall_penalty or agent.gae_lambda"
            )

    @property
    def healthy(self) -> bool:
        """False while play may be collapsing, so that the last good checkpoint is kept."""
        return self._stalling == 0

    def _each(self, work: Callable[..., T], *items: Sequence[Any]) -> list[T]:
        return list(self._pool.map(work, *items) if self._pool else map(work, *items))

    def _precision(self) -> AbstractContextManager:
        return (
            torch.autocast(self.device.type, torch.bfloat16) if self.config.precision == "bfloat16" else nullcontext()
        )

    def agent(self) -> NetworkAgent:
        referee = networks.weights_of(self.referee) if self.referee else None
        config, weights = self.config, networks.weights_of(self.network)
        return NetworkAgent(self.game, weights, config.forecast_weight > 0, referee=referee, design=self._design)

    def state_dict(self) -> dict[str, np.ndarray]:
        """Everything that training changes."""
        return {
            "counters": np.array([self.progress, self._stalling]),
            "states": np.stack([as_bytes(shard.states) for shard in self.shards]),
            "streams": np.stack([shard.streams for shard in self.shards]),
            **with_referee(self.optimizer.state_dict(), self._referee_optimizer.state_dict() if self.referee else None),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.progress, self._stalling = state["counters"].tolist()
        for shard, states, streams in zip(self.shards, state["states"], state["streams"], strict=True):
            as_bytes(shard.states)[:], shard.streams[:] = states, streams
        self.optimizer.load_state_dict(state)
        if self.referee:
            self._referee_optimizer.load_state_dict(split_referee(state)[1])
