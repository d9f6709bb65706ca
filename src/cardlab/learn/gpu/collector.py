"""`HostCollector`'s work on a device, with fixed shapes and nothing read back: masks take the place of selections."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cardlab.agents.trained.layouts import arranged
from cardlab.agents.trained.network import HEADS, MARGIN, MARGIN_UNIT, RESULT, RETURN
from cardlab.games import abilities, portable, rewards
from cardlab.games.base import Game, as_bytes
from cardlab.learn.base import Metrics, Task
from cardlab.learn.gpu.arrays import DeviceArray, DeviceTurn
from cardlab.learn.ppo import advantages, sampling
from cardlab.learn.ppo.collector import statistics
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import Batch
from cardlab.learn.ppo.passes import ActorCritic, Passes
from cardlab.learn.ppo.referee import CriticBatch, control_variates

_CHUNK = 2**16  # turns that the referee values at a time, which bounds the memory of its activations


class DeviceRollout(NamedTuple):
    batch: Batch
    complete: Tensor  # bool [turns]: whether the turn's advantage is complete, and so can be learned from
    metrics: dict[str, Tensor]
    critic_batch: CriticBatch | None  # for the referee, if there is one


class DeviceCollector:
    """Self-play of a portable game. Its buffers hold one rollout, and are shaped [turns, games, ...]."""

    def __init__(self, task: Task[PPOConfig], game: Game, deals: np.ndarray, streams: np.ndarray) -> None:
        def buffer(shape: tuple[int, ...], dtype: Any) -> Any:
            return DeviceArray.allocate((task.settings.rollout, len(deals), *shape), dtype, task.device)

        self.task, self.game, self._step = task, game, portable.on_gpu(game).step_legal
        self.encoding = encoding = arranged(game.encoding(), task.settings.network)
        self.states: Any = DeviceArray.copy_of(game.new(deals), task.device)
        self.streams: Any = DeviceArray.copy_of(streams, task.device)
        self.before, self.after = buffer((), game.dtype), buffer((), game.dtype)
        self.observations = buffer(encoding.shape, np.float32)
        self.actions = buffer((encoding.stages, encoding.max_actions), np.int16)
        self.slots, self.chosen = buffer((encoding.stages,), np.int64), buffer((encoding.stages,), np.int16)
        self.log_probs, self.values = buffer((), np.float32), buffer((HEADS,), np.float32).tensor

    @torch.no_grad()
    def collect(self, policy: Passes, referee: Passes | None) -> DeviceRollout:
        with policy.precision():
            self._play(policy.player())
        signals, is_zero_sum = self._rewards()
        values = self.values
        if referee:
            seen, residuals, values, controls = self._ask(referee)
            self._subtract(controls, signals, values, is_zero_sum)
        gae, complete = self._estimate(signals, values, self.task.settings.gae_lambda)
        targets, advantage = gae + values, gae[..., RETURN]

        mean, variance = _moments(advantage, complete)
        metrics = {"explained_variance": 1 - variance / (_moments(targets[..., RETURN], complete)[1] + 1e-8)}
        critic_batch = None
        if referee:
            metrics["advantage_spread"] = variance.sqrt()
            critic_batch = CriticBatch(seen, residuals, (targets + controls).flatten(0, 1))
        played = (own.tensor for own in (self.observations, self.actions, self.slots, self.log_probs))
        fields = *played, (advantage - mean) / (variance.sqrt() + 1e-8), targets
        batch = Batch(*(field.flatten(0, 1) for field in fields))
        return DeviceRollout(batch, complete.flatten(), metrics, critic_batch)

    def _play(self, network: ActorCritic) -> None:
        """Fill the buffers. Games that end are dealt again at once."""
        states, encoding = self.states, self.encoding
        self.log_probs.fill(0)
        for turn in range(len(self.before)):
            self.before.tensor[turn] = states.tensor
            encoding.observe(states, self.observations[turn])
            hidden, self.values[turn] = network(self.observations.tensor[turn])
            chosen = self.chosen[turn]
            for stage in range(encoding.stages):
                actions, slots = self.actions[turn, :, stage], self.slots[turn, :, stage]
                encoding.actions(states, chosen, stage, actions)
                logits: Any = DeviceArray(network.logits(hidden, actions.tensor))
                sampling.draw(logits, actions, self.streams, slots, self.log_probs[turn], chosen[:, stage])
            self._step(states, encoding.moves_in(states, chosen))
            self.after.tensor[turn] = states.tensor
            self.game.restart(states)

    def _rewards(self) -> tuple[Tensor, Tensor]:
        """What each move gave each seat, [turns, games, seats, heads], and whether the seats' rewards cancel."""
        config, turn = self.task.settings, DeviceTurn(self.before, self.after)
        paid: Any = self.task.reward(turn)
        stalled = self.after["stalls"] != self.before["stalls"]
        signals: Any = paid.new_zeros((*paid.shape, HEADS))
        signals[..., RETURN] = paid - config.stall_penalty * stalled[..., None]
        if config.forecast_weight:
            signals[..., MARGIN] = rewards.diff(turn) / MARGIN_UNIT
            signals[..., RESULT] = turn.result
        return signals, ~paid.sum(-1).any()

    def _ask(self, referee: Passes) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Face-up observations and chance residuals; then values and control variates, [turns, games, heads]."""
        view: Any = abilities.open_view(self.game)
        before, after = self.before.reshape(-1), self.after.reshape(-1)
        seen, residuals = view.observe(before).tensor, view.chance_residuals(before, after).tensor
        values, controls = [], []
        for observations, own_residuals in zip(seen.split(_CHUNK), residuals.split(_CHUNK), strict=True):
            prices, own_values = referee.network(observations)
            values.append(own_values)
            controls.append(control_variates(own_residuals, prices))
        return seen, residuals, torch.cat(values).view_as(self.values), torch.cat(controls).view_as(self.values)

    def _subtract(self, controls: Tensor, signals: Tensor, values: Tensor, is_zero_sum: Tensor) -> None:
        """As in `HostCollector`. The other seat's share is estimated even where the rewards cancel."""
        movers, over = self.before["mover"], self.after["done"]
        is_mover = (movers[..., None] == torch.arange(self.game.seats, device=movers.device))[..., None]
        signals -= is_mover * controls[:, :, None]
        errors, complete = self._estimate(signals, values, 0.0)
        answered = complete[:-1] & ~over[:-1] & (movers[:-1] != movers[1:])
        x, y = controls[1:, :, RETURN] * answered, errors[:-1, :, RETURN]
        shares = controls.new_full((HEADS,), -1.0)
        shares[RETURN] = ((x * y).sum() / ((x * x).sum() + 1e-12)).clamp(-1, 1).masked_fill(is_zero_sum, -1.0)
        signals -= ~is_mover * (shares * controls)[:, :, None]

    def _estimate(self, signals: Tensor, values: Tensor, lam: float) -> tuple[Tensor, Tensor]:
        arrays: Any = [
            DeviceArray(own.contiguous()) for own in (signals, values, self.before["mover"], self.after["done"])
        ]
        found: Any = advantages.estimate(*arrays, self.task.settings.gamma, lam)  # type: ignore[call-arg]
        return found[0].tensor, found[1].tensor

    def statistics(self) -> Metrics:
        """Of the games that ended in the last rollout. This reads them back from the device."""
        return statistics(self.game, self.after[self.after["done"]].numpy())

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"states": as_bytes(self.states.numpy()), "streams": self.streams.numpy()}

    def load_state_dict(self, state: dict[str, np.ndarray]) -> None:
        self.states.load(state["states"])
        self.streams.load(state["streams"])


def _moments(values: Tensor, counted: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the variance of the values that are counted."""
    count = counted.sum()
    mean = (values * counted).sum() / count
    return mean, ((values - mean).square() * counted).sum() / count
