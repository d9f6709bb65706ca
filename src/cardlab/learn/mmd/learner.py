"""Magnetic mirror descent (Sokota et al., 2023) with an average policy. It learns from played games alone.

Each iteration plays a batch of games with the policy network, and moves each decision's log-probabilities by

    step_size × (advantage − magnet × log(π / π_magnet) − entropy × log π)

A policy gradient scales an action's step by its probability, so a move that has been given up hardly comes back. This
step does not. The network is then fitted to the result. The next step starts from that result too, and not from the
network, so nothing is lost where the fit lags behind.

The magnet is a slow copy of the policy. Its pull damps the circles in which self-play runs, and since it follows the
policy, it does not move the equilibrium. What circling is left cancels in the average of all policies so far. A second
network imitates that average, and it is the agent.
"""

import copy
import math
from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.custom import weights_of
from cardlab.agents.trained.layouts import BUILT_IN, arranged
from cardlab.agents.trained.network import RETURN, Design, NetworkAgent
from cardlab.core.errors import TrainingError
from cardlab.games.base import NO_ACTION, as_bytes
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.base import Metrics, Task
from cardlab.learn.mmd import selfplay
from cardlab.learn.mmd.config import MMDConfig
from cardlab.learn.mmd.decisions import Decisions
from cardlab.learn.mmd.memory import DecisionMemory
from cardlab.learn.ppo import networks, process
from cardlab.learn.ppo.loss import log_policy
from cardlab.learn.ppo.optimizer import Optimizer

_LOG_FLOOR = -7.0  # No target is lower, so that any action can soon come back.
_PRIOR_VISITS = 10  # A decision's step is scaled by visits / (visits + this), since a few visits say little.

Loss = Callable[..., Tensor]  # (logits, values, *the decisions' targets)


def mirror_loss(logits: Tensor, values: Tensor, targets: Tensor, behaviour: Tensor, returns: Tensor) -> Tensor:
    """The variance of the logits' errors under μ, since a shift of them all changes nothing; and the critic's error."""
    errors = logits - targets
    errors = errors - (behaviour * errors).sum(1, keepdim=True)
    return ((behaviour * errors.square()).sum() + (values[:, RETURN] - returns).square().sum()) / len(logits)


def imitation_loss(logits: Tensor, values: Tensor, averages: Tensor, actions: Tensor) -> Tensor:
    """The cross-entropy. Rare decisions count as much as common ones, since an opponent can steer toward them."""
    return -(averages * log_policy(logits, actions)[0]).sum() / len(logits)


class MMD:
    @process.single_threaded()
    def __init__(self, task: Task[MMDConfig]) -> None:
        self.task, self.config = task, (config := task.settings)
        process.keep_freed_memory()
        custom = None if config.network in BUILT_IN else config.network
        self._design = Design(custom, config.width, config.layers) if custom else None
        self.encoding = arranged(task.game.encoding(), config.network)
        self.policy = networks.build(self.encoding, config.width, config.layers, task.seed, custom)
        self.average = copy.deepcopy(self.policy)
        self._optimizers = {own: Optimizer(own, config.for_networks()) for own in (self.policy, self.average)}
        self.memory = DecisionMemory(self.encoding, config.memory_size)
        self.states = task.game.new(spawn(task.seed, Purpose.TRAINING, config.envs))
        self.streams = spawn(task.seed, Purpose.EXPLORATION, config.envs)
        self.progress, self.budget = 0, config.steps

    @process.single_threaded()
    def advance(self) -> Metrics:
        """One iteration. Its games are played to their end, so the last one may pass the budget."""
        game, config = self.task.game, self.config
        batch = selfplay.play(self.task, self.encoding, self._evaluate, self.states, self.streams)
        metrics = {name: float(values.mean()) for name, values in game.statistics(self.states).items()}
        metrics["stalls"] = float((self.states["stalls"] > 0).mean())
        game.restart(self.states)
        self.progress += batch.turns

        policy, steps = np.exp(batch.log_probs), config.epochs * math.ceil(len(batch.values) / config.minibatch)
        advantages = batch.gains / (batch.visits[:, None] + _PRIOR_VISITS)
        rows = self.memory.admit(batch.decisions, batch.log_probs.clip(min=_LOG_FLOOR))
        targets = self._step(rows, advantages / (batch.spread + 1e-8), batch)
        # Later policies count for more in the average, in proportion to the turns played.
        self.memory.notes.totals[rows] += self.progress * batch.reach[:, None] * policy
        self.memory.trim()

        behaviour = selfplay.explored(policy, batch.decisions.actions, config.exploration)
        returns = batch.values + (policy * advantages).sum(axis=1)
        self._fit(self.policy, mirror_loss, batch.decisions, (targets, behaviour, returns), steps)
        if config.memory_size:
            remembered = self.memory.decisions
            self._fit(self.average, imitation_loss, remembered, (self.memory.averages(), remembered.actions), steps)
        entropies = -(policy * batch.log_probs.clip(min=-100)).sum(axis=1)
        return metrics | {"entropy": float(np.average(entropies, weights=batch.reach))}

    def _step(self, rows: np.ndarray, advantages: np.ndarray, batch: selfplay.Experience) -> np.ndarray:
        """One step of mirror descent at these rows of the memory. Returns the new log-probabilities."""
        config, (targets, magnets, _) = self.config, self.memory.notes
        own, trust = targets[rows], batch.visits[:, None] / (batch.visits[:, None] + _PRIOR_VISITS)
        magnets[rows] += config.magnet_rate * (own - magnets[rows])
        pull = config.magnet * (own - magnets[rows]) + config.entropy * self._remaining * own
        logits = own + config.step_size * (advantages - trust * pull)
        logits[batch.decisions.actions == NO_ACTION] = -np.inf
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        targets[rows] = logits.clip(min=_LOG_FLOOR)
        return targets[rows]

    @torch.no_grad()
    def _evaluate(self, decisions: Decisions) -> tuple[np.ndarray, np.ndarray]:
        actions = torch.from_numpy(decisions.actions)
        logits, values = _run(self.policy, torch.from_numpy(decisions.observations), actions)
        return logits.masked_fill(actions == NO_ACTION, -torch.inf).log_softmax(1).numpy(), values[:, RETURN].numpy()

    def _fit(
        self, network: networks.Network, loss: Loss, decisions: Decisions, targets: tuple[np.ndarray, ...], steps: int
    ) -> None:
        """Take gradient steps on the decisions, a minibatch at a time if there are many."""
        optimizer, count, size = self._optimizers[network], len(decisions.keys), self.config.minibatch
        arrays = (decisions.observations, decisions.actions, *targets)
        tensors = [torch.from_numpy(own.astype(np.float32) if own.dtype == float else own) for own in arrays]
        order = torch.from_numpy(np.random.default_rng([self.task.seed, self.progress]).permutation(count))
        for step in range(steps):
            rows = order[torch.arange(step * size, (step + 1) * size) % count] if count > size else slice(None)
            observations, actions, *own = (tensor[rows] for tensor in tensors)
            error = loss(*_run(network, observations, actions), *own)
            optimizer.step([optimizer.gradient(error)], self.config.learning_rate * self._remaining)
        if not math.isfinite(error.item()) or not optimizer.is_finite():
            raise TrainingError(
                f"the loss turned NaN after {self.progress:,} turns; check the reward, or lower agent.learning_rate"
            )

    @property
    def _remaining(self) -> float:
        """The share of the budget that is left. The learning rate and the entropy bonus fall with it."""
        return max(0.0, 1 - self.progress / self.budget)

    def agent(self) -> NetworkAgent:
        network = self.average if self.config.memory_size else self.policy
        return NetworkAgent(self.task.game, weights_of(network), name="mmd", design=self._design)

    def _parts(self) -> dict[str, Optimizer | DecisionMemory]:
        return {
            "policy": self._optimizers[self.policy],
            "average": self._optimizers[self.average],
            "memory": self.memory,
        }

    def state_dict(self) -> dict[str, np.ndarray]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        own = {
            "progress": np.array(self.progress),
            "states": as_bytes(self.states).copy(),
            "streams": self.streams.copy(),
        }
        return own | {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        def of(part: str) -> dict[str, np.ndarray]:
            return {name.partition(".")[2]: array for name, array in state.items() if name.startswith(f"{part}.")}

        self.progress, as_bytes(self.states)[:], self.streams[:] = (
            int(state["progress"]),
            state["states"],
            state["streams"],
        )
        for name, part in self._parts().items():
            part.load_state_dict(of(name))


def _run(network: networks.Network, observations: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    hidden, values = network(observations)
    return network.logits(hidden, actions), values
