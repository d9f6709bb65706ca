"""Masked PPO (Schulman et al., 2017): self-play, play against a fixed opponent, or a one-player game.

Each iteration plays `envs` games for `rollout` turns and then takes gradient steps on them. The
games are split into shards. A shard has its own collector and computes its own part of each
gradient, so threads get large pieces of work, and their number does not change the result.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.custom import load_if_fits, weights_of
from cardlab.agents.trained.layouts import BUILT_IN, arranged
from cardlab.agents.trained.network import RETURN, Design, NetworkAgent, split_referee, with_referee
from cardlab.core.errors import CardlabError, TrainingError
from cardlab.games import abilities
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.base import Metrics, Task
from cardlab.learn.ppo import networks, process, referee
from cardlab.learn.ppo.collector import Collector, HostCollector, Rollout
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LOSS_METRICS, Batch, LossWeights
from cardlab.learn.ppo.passes import Gradient, Passes

T = TypeVar("T")

_PATIENCE = 20  # iterations in a row with too many stalls, before training gives up
_REFEREE_STRIDE = 2  # The referee learns from one turn in this many, which saves more time than it costs accuracy.


def _minibatches(rows: np.ndarray, count: int) -> np.ndarray:
    """[count, size]. Large sizes are multiples of 8: matrix libraries compile a kernel for each new shape."""
    size = len(rows) // count
    size -= size % 8 if size >= 256 else 0
    return rows[: count * size].reshape(count, size)


def _shaped_like_init(task: Task[PPOConfig]) -> Task[PPOConfig]:
    """An agent to start from brings its observation, its network and that network's size along."""
    if not (init := task.init):
        return task
    config = dataclasses.replace(task.settings, width=init.width, layers=init.layers, network=init.network)
    return dataclasses.replace(task, game=task.game.seen_as(init.trained_on), settings=config)


class PPO:
    @process.single_threaded()
    def __init__(
        self,
        task: Task[PPOConfig],
        passes: Callable[[networks.Network, PPOConfig], Passes] = Passes,
        collector: Callable[[Task[PPOConfig], Game, np.ndarray, np.ndarray], Collector] = HostCollector,
    ) -> None:
        self.task = task = _shaped_like_init(task)
        self.config = config = task.settings
        config.check(task.game)
        process.keep_freed_memory()
        threads = min(task.threads, config.shards)
        self._pool = process.thread_pool(threads) if threads > 1 else None
        self._aside = process.thread_pool(1) if threads > 1 else None

        self.policy = passes(self._policy_network(), config)
        self.referee = passes(self._referee_network(), config) if config.referee else None
        weights = [config.value_weight, config.forecast_weight, config.forecast_weight]
        self._value_weights = torch.tensor(weights, device=task.device)

        deals = np.split(spawn(task.seed, Purpose.TRAINING, config.envs), config.shards)
        streams = np.split(spawn(task.seed, Purpose.EXPLORATION, config.envs), config.shards)
        self.collectors = [collector(task, *own) for own in zip(cycle(config.variants(task.game)), deals, streams)]
        self._turns_per_iteration = config.envs * config.rollout
        self.budget = math.ceil(config.steps / self._turns_per_iteration) * self._turns_per_iteration
        self.progress = 0
        self._stalling = 0

    def _policy_network(self) -> networks.Network:
        task, config = self.task, self.config
        custom = None if config.network in BUILT_IN else config.network
        self._design = Design(custom, config.width, config.layers) if custom else None
        encoding = arranged(task.game.encoding(), config.network)
        network = networks.build(encoding, config.width, config.layers, task.seed, custom)
        if task.init and not load_if_fits(network, task.init.weights):
            raise CardlabError(f"agent.init ({task.init.name}) has a network that does not fit this game's rules")
        return network.to(task.device)

    def _referee_network(self) -> networks.Network:
        task = self.task
        network = referee.build(abilities.open_view(task.game), self.config.referee, self.config.layers, task.seed)
        if task.init and task.init.referee:
            load_if_fits(network, task.init.referee)  # A referee of another width starts afresh.
        return network.to(task.device)

    @process.single_threaded()
    def advance(self) -> Metrics:
        """One iteration: collect, then update the policy and the referee."""
        rollouts = self.collect()
        # The two networks learn apart, so each can fill the time in which the other waits for its optimizer.
        aside = self._aside.submit(self.update_referee, rollouts) if self._aside else None
        metrics = self.update_policy(rollouts) | (aside.result() if aside else self.update_referee(rollouts))
        for name in dict.fromkeys(name for rollout in rollouts for name in rollout.metrics):
            metrics[name] = float(np.mean([own.metrics[name] for own in rollouts if name in own.metrics]))
        self._check_stalls(metrics)
        self.progress += self._turns_per_iteration
        return metrics

    def collect(self) -> list[Rollout]:
        return self._each(lambda collector: collector.collect(self.policy, self.referee), self.collectors)

    def update_policy(self, rollouts: Sequence[Rollout]) -> Metrics:
        config = self.config
        entropy = config.entropy * (config.entropy_end + (1 - config.entropy_end) * self._remaining)
        weights = LossWeights(config.clip, entropy, self._value_weights)

        def gradient(batch: Batch, rows: Tensor) -> Gradient:
            return self.policy.policy_gradient(batch, rows, weights, 1 / len(rollouts))

        means = self._descend(self.policy, gradient, [own.batch for own in rollouts], [own.rows for own in rollouts])
        return dict(zip(LOSS_METRICS, means, strict=True))

    def update_referee(self, rollouts: Sequence[Rollout]) -> Metrics:
        if not (critic := self.referee):
            return {}

        def gradient(batch: referee.CriticBatch, rows: Tensor) -> Gradient:
            return critic.referee_gradient(batch, rows, self._value_weights, 1 / len(rollouts))

        batches = self._each(lambda own: own.critic_turns.batch(own.rows[::_REFEREE_STRIDE], critic.device), rollouts)
        errors = self._descend(critic, gradient, batches, [np.arange(len(batch.targets)) for batch in batches])
        return {"referee_loss": errors[RETURN]}

    def _descend(
        self,
        passes: Passes,
        gradient: Callable[[T, Tensor], Gradient],
        batches: Sequence[T],
        rows: Sequence[np.ndarray],
    ) -> list[float]:
        """Take gradient steps on minibatches of each shard's rows. Returns the means of the loss's metrics."""
        config = self.config
        steps = min(self._turns_per_iteration // config.minibatch, *map(len, rows))
        shuffler = np.random.default_rng([self.task.seed, self.progress])

        seen: list[Tensor] = []
        for _ in range(config.epochs):
            plans = [torch.from_numpy(_minibatches(shuffler.permutation(own), steps)).to(passes.device) for own in rows]
            for minibatch in zip(*plans, strict=True):
                gradients, metrics = zip(*self._each(gradient, batches, minibatch), strict=True)
                passes.optimizer.step(gradients, config.learning_rate * self._remaining)
                seen += metrics

        means = torch.stack(seen).mean(0).tolist()
        if not all(map(math.isfinite, means)) or not passes.optimizer.is_finite():
            raise TrainingError(
                f"the loss turned NaN after {self.progress:,} turns; "
                "check the reward, or try a lower agent.learning_rate"
            )
        return means

    @property
    def _remaining(self) -> float:
        """The share of the budget that is left. The learning rate and the entropy bonus fall with it."""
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

    def agent(self) -> NetworkAgent:
        weights, critic = weights_of(self.policy.network), weights_of(self.referee.network) if self.referee else None
        forecasts = self.config.forecast_weight > 0
        return NetworkAgent(self.task.game, weights, forecasts, referee=critic, design=self._design)

    def state_dict(self) -> dict[str, np.ndarray]:
        shards = [collector.state_dict() for collector in self.collectors]
        critic = self.referee.optimizer.state_dict() if self.referee else None
        return {
            "counters": np.array([self.progress, self._stalling]),
            **{name: np.stack([shard[name] for shard in shards]) for name in shards[0]},
            **with_referee(self.policy.optimizer.state_dict(), critic),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.progress, self._stalling = state["counters"].tolist()
        for shard, collector in enumerate(self.collectors):
            collector.load_state_dict({name: state[name][shard] for name in collector.state_dict()})
        self.policy.optimizer.load_state_dict(state)
        if self.referee:
            self.referee.optimizer.load_state_dict(split_referee(state)[1])
