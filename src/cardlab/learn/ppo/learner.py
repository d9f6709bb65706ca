"""Masked PPO (Schulman et al., 2017): self-play, play against a fixed opponent, or a one-player game.

Each iteration plays `envs` games for `rollout` turns and then takes gradient steps on them. The
games are split into shards. A shard has its own collector and computes its own part of each
gradient, so threads get large pieces of work, and their number does not change the result.
A GPU gains nothing from shards, so there they are joined. `base.py` has the set-up and the checkpoint.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.network import RETURN
from cardlab.games.base import Game
from cardlab.learn.base import Metrics, Task
from cardlab.learn.ppo import networks, process
from cardlab.learn.ppo.base import REFEREE_STRIDE, BasePPO, minibatches
from cardlab.learn.ppo.collector import Collector, HostCollector, Rollout
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.descent import Descent, take_part
from cardlab.learn.ppo.loss import LOSS_METRICS
from cardlab.learn.ppo.passes import Gradient, Passes

T = TypeVar("T")


class PPO(BasePPO[Collector]):
    def __init__(
        self,
        task: Task[PPOConfig],
        passes: Callable[[networks.Network, PPOConfig], Passes] = Passes,
        collector: Callable[[Task[PPOConfig], Game, np.ndarray, np.ndarray], Collector] = HostCollector,
    ) -> None:
        process.keep_freed_memory()
        super().__init__(task, passes, collector, join_shards=task.device != "cpu")
        self._threads = min(task.threads, len(self.collectors))
        self._pool = process.thread_pool(self._threads) if self._threads > 1 else None

    def _iterate(self) -> tuple[Metrics, list[Metrics]]:
        rollouts = self.collect()
        return self.update(rollouts), [rollout.metrics for rollout in rollouts]

    def collect(self) -> list[Rollout]:
        return self._each(lambda collector: collector.collect(self.policy, self.referee), self.collectors)

    def update(self, rollouts: Sequence[Rollout]) -> Metrics:
        """The policy and the referee learn apart, so a thread works on one while the other takes its step."""
        descents = [self._policy_descent(rollouts)]
        if self.referee:
            descents.append(self._referee_descent(self.referee, rollouts))
        shards = [range(thread, len(rollouts), self._threads) for thread in range(self._threads)]
        self._each(lambda own: take_part(descents, own), shards)
        metrics = dict(zip(LOSS_METRICS, descents[0].mean_metrics(), strict=True))
        return metrics | ({"referee_loss": descents[1].mean_metrics()[RETURN]} if self.referee else {})

    def _policy_descent(self, rollouts: Sequence[Rollout]) -> Descent:
        weights = self._loss_weights()

        def gradient(shard: int, rows: Tensor) -> Gradient:
            return self.policy.policy_gradient(rollouts[shard].batch, rows, weights, self._shares[shard])

        return self._descent(self.policy, gradient, [own.rows for own in rollouts])

    def _referee_descent(self, critic: Passes, rollouts: Sequence[Rollout]) -> Descent:
        batches = [own.critic_batch for own in rollouts if own.critic_batch]

        def gradient(shard: int, rows: Tensor) -> Gradient:
            return critic.referee_gradient(batches[shard], rows, self._value_weights, self._shares[shard])

        return self._descent(critic, gradient, [own.rows[::REFEREE_STRIDE] for own in rollouts])

    def _descent(
        self, passes: Passes, gradient: Callable[[int, Tensor], Gradient], rows: Sequence[np.ndarray]
    ) -> Descent:
        """Gradient steps on minibatches of each collector's rows, which are shuffled for each epoch."""
        steps = self._steps_per_epoch(map(len, rows))
        shuffler = np.random.default_rng([self.task.seed, self.progress])
        plan: list[tuple[Tensor, ...]] = []  # for each step, each shard's minibatch
        for _ in range(self.config.epochs):
            parts = [torch.from_numpy(minibatches(shuffler.permutation(own), steps)).to(passes.device) for own in rows]
            plan += zip(*parts, strict=True)
        return Descent(
            lambda step, shard: gradient(shard, plan[step][shard]),
            lambda gradients: passes.optimizer.step(gradients, self.config.learning_rate * self._remaining),
            len(plan),
            len(rows),
        )

    def _each(self, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        return list(self._pool.map(work, items) if self._pool else map(work, items))
