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
from cardlab.learn.ppo import networks, process, referee
from cardlab.learn.ppo.base import REFEREE_STRIDE, BasePPO, minibatches
from cardlab.learn.ppo.collector import Collector, HostCollector, Rollout
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LOSS_METRICS, Batch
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
        threads = min(task.threads, len(self.collectors))
        self._pool = process.thread_pool(threads) if threads > 1 else None
        self._aside = process.thread_pool(1) if threads > 1 else None

    def _iterate(self) -> tuple[Metrics, list[Metrics]]:
        rollouts = self.collect()
        # The two networks learn apart, so each can fill the time in which the other waits for its optimizer.
        aside = self._aside.submit(self.update_referee, rollouts) if self._aside else None
        metrics = self.update_policy(rollouts) | (aside.result() if aside else self.update_referee(rollouts))
        return metrics, [rollout.metrics for rollout in rollouts]

    def collect(self) -> list[Rollout]:
        return self._each(lambda collector: collector.collect(self.policy, self.referee), self.collectors)

    def update_policy(self, rollouts: Sequence[Rollout]) -> Metrics:
        weights = self._loss_weights()

        def gradient(batch: Batch, rows: Tensor, share: float) -> Gradient:
            return self.policy.policy_gradient(batch, rows, weights, share)

        means = self._descend(self.policy, gradient, [own.batch for own in rollouts], [own.rows for own in rollouts])
        return dict(zip(LOSS_METRICS, means, strict=True))

    def update_referee(self, rollouts: Sequence[Rollout]) -> Metrics:
        if not (critic := self.referee):
            return {}

        def gradient(batch: referee.CriticBatch, rows: Tensor, share: float) -> Gradient:
            return critic.referee_gradient(batch, rows, self._value_weights, share)

        batches = [own.critic_batch for own in rollouts if own.critic_batch]
        errors = self._descend(critic, gradient, batches, [own.rows[::REFEREE_STRIDE] for own in rollouts])
        return {"referee_loss": errors[RETURN]}

    def _descend(
        self,
        passes: Passes,
        gradient: Callable[[T, Tensor, float], Gradient],
        batches: Sequence[T],
        rows: Sequence[np.ndarray],
    ) -> list[float]:
        """Take gradient steps on minibatches of each collector's rows. Returns the means of the loss's metrics."""
        steps = self._steps_per_epoch(map(len, rows))
        shuffler = np.random.default_rng([self.task.seed, self.progress])

        seen: list[Tensor] = []
        for _ in range(self.config.epochs):
            plans = [torch.from_numpy(minibatches(shuffler.permutation(own), steps)).to(passes.device) for own in rows]
            for minibatch in zip(*plans, strict=True):
                gradients, metrics = zip(*self._each(gradient, batches, minibatch, self._shares), strict=True)
                passes.optimizer.step(gradients, self.config.learning_rate * self._remaining)
                seen += metrics
        return torch.stack(seen).mean(0).tolist()

    def _each(self, work: Callable[..., T], *items: Sequence[Any]) -> list[T]:
        return list(self._pool.map(work, *items) if self._pool else map(work, *items))
