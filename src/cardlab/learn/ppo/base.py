"""What PPO keeps on any device: its networks, its shards of games, its schedules and its checkpoint.

`learner.py` adds the iteration, and `learn/gpu/learner.py` has the same iteration for a GPU.
"""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle, islice
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import torch

from cardlab.agents.trained.custom import load_if_fits, weights_of
from cardlab.agents.trained.layouts import BUILT_IN, arranged
from cardlab.agents.trained.network import Design, NetworkAgent, split_referee, with_referee
from cardlab.core.errors import CardlabError, TrainingError
from cardlab.games import abilities
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.base import Metrics, Task
from cardlab.learn.ppo import networks, process, referee
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import LossWeights
from cardlab.learn.ppo.passes import Passes

REFEREE_STRIDE = 2  # The referee learns from one turn in this many, which saves more time than it costs accuracy.
_PATIENCE = 20  # iterations in a row with too many stalls, before training gives up


class HoldsGames(Protocol):
    """A collector, as a checkpoint sees it. Each of its arrays has a row for each game."""

    def state_dict(self) -> dict[str, np.ndarray]: ...
    def load_state_dict(self, state: dict[str, np.ndarray]) -> None: ...


C = TypeVar("C", bound=HoldsGames)


def minibatches(rows: Any, count: int) -> Any:
    """[count, size]. Large sizes are multiples of 8: matrix libraries compile a kernel for each new shape."""
    size = len(rows) // count
    size -= size % 8 if size >= 256 else 0
    return rows[: count * size].reshape(count, size)


def shaped_like_init(task: Task[PPOConfig]) -> Task[PPOConfig]:
    """An agent to start from brings its observation, its network and that network's size along."""
    if not (init := task.init):
        return task
    config = dataclasses.replace(task.settings, width=init.width, layers=init.layers, network=init.network)
    return dataclasses.replace(task, game=task.game.seen_as(init.trained_on), settings=config)


class BasePPO(ABC, Generic[C]):
    """With `join_shards`, the shards that play by the same rules share one collector. Otherwise each has its own."""

    @process.single_threaded()
    def __init__(
        self,
        task: Task[PPOConfig],
        passes: Callable[[networks.Network, PPOConfig], Passes],
        collector: Callable[[Task[PPOConfig], Game, np.ndarray, np.ndarray], C],
        join_shards: bool,
    ) -> None:
        self.task = task = shaped_like_init(task)
        self.config = config = task.settings
        config.check(task.game)
        self.policy = passes(self._policy_network(), config)
        self.referee = passes(self._referee_network(), config) if config.referee else None
        weights = [config.value_weight, config.forecast_weight, config.forecast_weight]
        self._value_weights = torch.tensor(weights, device=task.device)

        games = list(islice(cycle(config.variants(task.game)), config.shards))
        rules = [game.rules for game in games]
        firsts = np.array([rules.index(own) if join_shards else shard for shard, own in enumerate(rules)])
        self._shards = [np.flatnonzero(firsts == first) for first in np.unique(firsts)]  # those of each collector
        self._shares = [len(own) / config.shards for own in self._shards]  # each collector's weight in a gradient
        deals = spawn(task.seed, Purpose.TRAINING, config.envs).reshape(config.shards, -1)
        streams = spawn(task.seed, Purpose.EXPLORATION, config.envs).reshape(config.shards, -1)
        self.collectors = [
            collector(task, games[own[0]], deals[own].ravel(), streams[own].ravel()) for own in self._shards
        ]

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

    @abstractmethod
    def _iterate(self) -> tuple[Metrics, list[Metrics]]:
        """Collect, then update the policy and the referee. Returns the update's metrics, and each collector's."""

    @process.single_threaded()
    def advance(self) -> Metrics:
        with process.gpu_settings(self.task):
            metrics, collected = self._iterate()
        optimizers = [passes.optimizer for passes in (self.policy, self.referee) if passes]
        if not all(map(math.isfinite, metrics.values())) or not all(own.is_finite() for own in optimizers):
            raise TrainingError(
                f"the loss turned NaN after {self.progress:,} turns; "
                "check the reward, or try a lower agent.learning_rate"
            )
        for name in dict.fromkeys(name for own in collected for name in own):
            found = [
                (own[name], len(shards)) for own, shards in zip(collected, self._shards, strict=True) if name in own
            ]
            metrics[name] = sum(value * weight for value, weight in found) / sum(weight for _, weight in found)
        self._check_stalls(metrics)
        self.progress += self._turns_per_iteration
        return metrics

    @property
    def _remaining(self) -> float:
        """The share of the budget that is left. The learning rate and the entropy bonus fall with it."""
        return 1 - self.progress / self.budget

    def _loss_weights(self) -> LossWeights:
        config = self.config
        entropy = config.entropy * (config.entropy_end + (1 - config.entropy_end) * self._remaining)
        return LossWeights(config.clip, entropy, self._value_weights)

    def _steps_per_epoch(self, turns: Iterable[int]) -> int:
        """`turns` has the number of turns that each collector gives to learn from."""
        return min(self._turns_per_iteration // self.config.minibatch, *turns)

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

    def agent(self) -> NetworkAgent:
        weights, critic = weights_of(self.policy.network), weights_of(self.referee.network) if self.referee else None
        forecasts = self.config.forecast_weight > 0
        return NetworkAgent(self.task.game, weights, forecasts, referee=critic, design=self._design)

    def state_dict(self) -> dict[str, np.ndarray]:
        """The games are stored as [shards, games, ...], whoever holds them, so that any device can go on."""
        held, order = [own.state_dict() for own in self.collectors], np.argsort(np.concatenate(self._shards))
        games = {name: np.concatenate([own[name] for own in held]) for name in held[0]}
        critic = self.referee.optimizer.state_dict() if self.referee else None
        return {
            "counters": np.array([self.progress, self._stalling]),
            **{name: rows.reshape(len(order), -1, *rows.shape[1:])[order] for name, rows in games.items()},
            **with_referee(self.policy.optimizer.state_dict(), critic),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.progress, self._stalling = state["counters"].tolist()
        for shards, collector in zip(self._shards, self.collectors, strict=True):
            collector.load_state_dict({name: np.concatenate(state[name][shards]) for name in collector.state_dict()})
        self.policy.optimizer.load_state_dict(state)
        if self.referee:
            self.referee.optimizer.load_state_dict(split_referee(state)[1])
