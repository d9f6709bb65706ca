"""PPO's iteration as three steps that can be replayed: the rollout, a step of the policy, and one of the referee.

The host only starts the steps. It waits for the device at the end of an iteration, to report the metrics.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.network import RETURN
from cardlab.core.jit import each, portable
from cardlab.games.streams import bits
from cardlab.learn.base import Metrics, Task
from cardlab.learn.gpu.arrays import DeviceArray
from cardlab.learn.gpu.collector import DeviceCollector, DeviceRollout
from cardlab.learn.gpu.graphs import CudaGraphs
from cardlab.learn.ppo import process
from cardlab.learn.ppo.base import REFEREE_STRIDE, BasePPO, minibatches
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LOSS_METRICS, LossWeights
from cardlab.learn.ppo.passes import Gradient, Passes

_LAST = np.iinfo(np.int64).max


@portable
def _sort_keys(complete: np.ndarray, seed: np.ndarray, start: int, keys: np.ndarray) -> None:
    """Random keys, by which the complete turns come first."""
    for i in each(len(complete)):
        keys[i] = np.int64(bits(seed[0] + np.uint64(start + i))[1] >> np.uint64(2)) if complete[i] else _LAST


class Update(NamedTuple):
    """One network's update in one iteration."""

    plans: list[Tensor]  # for each collector, [steps, size]: the turns of each minibatch
    taken: Tensor  # [1], the steps so far
    metrics: Tensor  # the mean of the loss's metrics, once all steps are taken


class Collected(NamedTuple):
    rollouts: list[DeviceRollout]
    policy: Update
    referee: Update


class DevicePPO(BasePPO[DeviceCollector]):
    """Without `graphs`, the steps run as they are written."""

    collected: Collected  # in the last iteration

    def __init__(self, task: Task[PPOConfig], graphs: CudaGraphs | None = None) -> None:
        super().__init__(task, Passes, DeviceCollector, join_shards=True)
        self._learning_rate, self._entropy = (torch.zeros((), device=task.device) for _ in range(2))
        self._seed: Any = DeviceArray.allocate(1, np.uint64, task.device)
        self._graphs, self._collect_step = graphs, self._collect
        self._updates: list[Callable[[], None]] = [self._update_policy, *[self._update_referee] * bool(self.referee)]
        if graphs:
            start = self.state_dict()
            with process.gpu_settings(self.task):
                self._collect_step = graphs.capture(self._collect)
                self.collected = self._collect_step()
                self._updates = [graphs.capture(step) for step in self._updates]
            self.load_state_dict(start)  # Capturing the steps has run them.

    def _iterate(self) -> tuple[Metrics, list[Metrics]]:
        self.start_iteration()
        rollouts, policy, referee = self.collected
        metrics = dict(zip(LOSS_METRICS, policy.metrics.tolist(), strict=True))
        if self.referee:
            metrics["referee_loss"] = referee.metrics[RETURN].item()
        return metrics, [
            {name: value.item() for name, value in rollout.metrics.items()} | collector.statistics()
            for rollout, collector in zip(rollouts, self.collectors, strict=True)
        ]

    def start_iteration(self) -> None:
        """Give the device all the work of one iteration, without waiting for any of it."""
        self._learning_rate.fill_(self.config.learning_rate * self._remaining)
        self._entropy.fill_(self._loss_weights().entropy)
        self._seed.fill(int(np.random.default_rng([self.task.seed, self.progress]).integers(_LAST)))
        _, *updates = self.collected = self._collect_step()
        sequences = [[step] * len(update.plans[0]) for step, update in zip(self._updates, updates, strict=False)]
        if self._graphs:
            self._graphs.side_by_side(*sequences)
        else:
            for step in chain(*sequences):
                step()

    def _collect(self) -> Collected:
        rollouts = [collector.collect(self.policy, self.referee) for collector in self.collectors]
        orders = [self._shuffled(rollout.complete) for rollout in rollouts]
        fewer = [order[:, ::REFEREE_STRIDE] for order in orders]
        return Collected(
            rollouts, self._update(orders, len(LOSS_METRICS)), self._update(fewer, len(self._value_weights))
        )

    def _shuffled(self, complete: Tensor) -> Tensor:
        """[epochs, turns]: complete turns in random order, and as many as any rollout is sure to have.

        Only each seat's last turn in a game can be incomplete.
        """
        config, turns = self.config, len(complete)
        keys: Any = DeviceArray.allocate((config.epochs, turns), np.int64, complete.device)
        flags: Any = DeviceArray(complete)
        for epoch in range(config.epochs):
            _sort_keys(flags, self._seed, epoch * turns, keys[epoch])
        return keys.tensor.argsort(dim=1, stable=True)[:, : turns - turns // config.rollout * self.task.game.seats]

    def _update(self, orders: Sequence[Tensor], metrics: int) -> Update:
        steps = self._steps_per_epoch(order.shape[1] for order in orders)
        plans = [torch.cat([minibatches(epoch, steps) for epoch in order]) for order in orders]
        return Update(plans, plans[0].new_zeros(1), self._learning_rate.new_zeros(metrics))

    def _update_policy(self) -> None:
        weights = LossWeights(self.config.clip, self._entropy, self._value_weights)

        def gradient(rollout: DeviceRollout, rows: Tensor, share: float) -> Gradient:
            return self.policy.policy_gradient(rollout.batch, rows, weights, share)

        self._descend(self.policy, self.collected.policy, gradient)

    def _update_referee(self) -> None:
        def gradient(rollout: DeviceRollout, rows: Tensor, share: float) -> Gradient:
            assert self.referee and rollout.critic_batch
            return self.referee.referee_gradient(rollout.critic_batch, rows, self._value_weights, share)

        assert self.referee
        self._descend(self.referee, self.collected.referee, gradient)

    def _descend(self, passes: Passes, update: Update, gradient: Callable[..., Gradient]) -> None:
        """One gradient step, on the next minibatch of each collector."""
        steps, gradients = len(update.plans[0]), []
        for rollout, plan, share in zip(self.collected.rollouts, update.plans, self._shares, strict=True):
            parts, metrics = gradient(rollout, plan.index_select(0, update.taken)[0], share)
            update.metrics.add_(metrics, alpha=share / steps)
            gradients.append(parts)
        passes.optimizer.step(gradients, self._learning_rate)
        update.taken.add_(1).remainder_(steps)
