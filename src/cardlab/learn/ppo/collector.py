"""Playing games with the current policy, and turning them into batches to learn from."""

from typing import NamedTuple, Protocol

import numpy as np
import torch

from cardlab.agents.trained.layouts import arranged
from cardlab.agents.trained.network import HEADS, MARGIN, MARGIN_UNIT, RESULT, RETURN
from cardlab.agents.versus import let_opponent_move
from cardlab.games import abilities, rewards
from cardlab.games.base import Game, States, as_bytes, take
from cardlab.learn.base import Metrics, Task
from cardlab.learn.ppo import advantages
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import Batch
from cardlab.learn.ppo.passes import ActorCritic, Passes
from cardlab.learn.ppo.referee import CriticBatch
from cardlab.learn.ppo.sampling import sample

_CHUNK = 256  # turns that the referee values at a time, so that activations stay in the processor's cache


class Rollout(NamedTuple):
    batch: Batch
    rows: np.ndarray  # the turns of the batch whose advantages are complete, and so can be learned from
    metrics: Metrics
    critic_batch: CriticBatch | None  # for the referee, if there is one


class Collector(Protocol):
    """The source of PPO's batches. Each collector has its own share of the games."""

    def collect(self, policy: Passes, referee: Passes | None) -> Rollout:
        """Play `agent.rollout` turns in each game."""

    def state_dict(self) -> dict[str, np.ndarray]: ...
    def load_state_dict(self, state: dict[str, np.ndarray]) -> None: ...


def statistics(game: Game, finished: States) -> Metrics:
    """The game's own statistics, and the share of stalls, among games that have ended."""
    if not len(finished):
        return {}
    own = {name: float(values.mean()) for name, values in game.statistics(finished).items()}
    return own | {"stalls": float((finished["stalls"] > 0).mean())}


class HostCollector:
    """It steps its games on the CPU. Its buffers hold one rollout, and are shaped [turns, games, ...]."""

    def __init__(self, task: Task[PPOConfig], game: Game, deals: np.ndarray, streams: np.ndarray) -> None:
        self.task, self.game, self.device = task, game, torch.device(task.device)
        self.encoding = arranged(game.encoding(), task.settings.network)
        self.states, self.streams = game.new(deals), streams
        places = np.arange(len(deals)) % (task.settings.envs // task.settings.shards)  # of each game in its shard
        self.seats = places % game.seats  # the learner's seat in each game, against an opponent
        self._let_opponent_move()

        size, stages = (task.settings.rollout, len(deals)), self.encoding.stages
        self.before, self.after = np.zeros(size, game.dtype), np.zeros(size, game.dtype)
        self.observations = self._buffer((*size, *self.encoding.shape), np.float32)
        self.actions = self._buffer((*size, stages, self.encoding.max_actions), np.int16)
        self.slots = self._buffer((*size, stages), np.int64)
        self.log_probs = self._buffer(size, np.float32)
        self.values = np.zeros((*size, HEADS), np.float32)

    def collect(self, policy: Passes, referee: Passes | None) -> Rollout:
        with torch.no_grad(), policy.precision():
            self._play(policy.player())
        config = self.task.settings
        signals, is_zero_sum = self._rewards()
        values, movers, over = self.values, self.before["mover"].copy(), self.after["done"].copy()
        if referee:
            seen, residuals, values, controls = self._ask(referee)
            self._subtract(controls, signals, values, movers, over, is_zero_sum)
        gae, complete = advantages.estimate(signals, values, movers, over, config.gamma, config.gae_lambda)
        targets, advantage = gae + values, gae[..., RETURN]

        usable = advantage[complete]
        metrics = {"explained_variance": float(1 - usable.var() / (targets[..., RETURN][complete].var() + 1e-8))}
        critic_batch = None
        if referee:
            metrics["advantage_spread"] = float(usable.std())
            critic_batch = CriticBatch(*map(self._tensor, (seen, residuals, (targets + controls).reshape(-1, HEADS))))
        advantage = (advantage - usable.mean()) / (usable.std() + 1e-8)
        fields = self.observations, self.actions, self.slots, self.log_probs, advantage, targets
        batch = Batch(*(self._tensor(field).flatten(0, 1) for field in fields))
        metrics |= statistics(self.game, take(self.after.reshape(-1), np.flatnonzero(over)))
        return Rollout(batch, np.flatnonzero(complete), metrics, critic_batch)

    def _play(self, network: ActorCritic) -> None:
        """Fill the buffers. Games that end are dealt again at once."""
        chosen = np.zeros((len(self.states), self.encoding.stages), np.int16)
        self.log_probs.fill(0)
        for turn in range(len(self.before)):
            as_bytes(self.before)[turn] = as_bytes(self.states)
            self.encoding.observe(self.states, self.observations[turn])
            hidden, values = network(self._tensor(self.observations[turn]))
            self.values[turn] = values.cpu().numpy()
            for stage in range(self.encoding.stages):
                actions, slots = self.actions[turn, :, stage], self.slots[turn, :, stage]
                self.encoding.actions(self.states, chosen, stage, actions)
                logits = network.logits(hidden, self._tensor(actions)).cpu().numpy()
                chosen[:, stage] = sample(logits, actions, self.streams, slots, self.log_probs[turn])
            self.game.step(self.states, self.encoding.moves_in(self.states, chosen))
            self._let_opponent_move()
            as_bytes(self.after)[turn] = as_bytes(self.states)
            self.game.restart(self.states)
            self._let_opponent_move()

    def _rewards(self) -> tuple[np.ndarray, bool]:
        """What each move gave each seat, [turns, games, seats, heads], and whether the seats' rewards cancel."""
        config, turn = self.task.settings, rewards.Turn(self.before, self.after)
        paid, stalled = self.task.reward(turn), self.after["stalls"] != self.before["stalls"]
        signals = np.zeros((*turn.gain.shape, HEADS), np.float32)
        signals[..., RETURN] = paid - config.stall_penalty * stalled[..., None]
        if config.forecast_weight:
            signals[..., MARGIN] = rewards.diff(turn) / MARGIN_UNIT
            signals[..., RESULT] = turn.result
        return signals, not paid.sum(-1).any()

    def _ask(self, referee: Passes) -> tuple[np.ndarray, ...]:
        """Face-up observations and chance residuals; then values and control variates, [turns, games, heads]."""
        view, before, after = abilities.open_view(self.game), self.before.reshape(-1), self.after.reshape(-1)
        seen, residuals = view.observe(before), view.chance_residuals(before, after)
        size = _CHUNK if self.device.type == "cpu" else len(before)
        chunks = (slice(start, start + size) for start in range(0, len(before), size))
        parts = [referee.referee_values(seen[chunk], residuals[chunk]) for chunk in chunks]
        return seen, residuals, *(np.concatenate(part).reshape(self.values.shape) for part in zip(*parts, strict=True))

    def _subtract(
        self,
        controls: np.ndarray,
        signals: np.ndarray,
        values: np.ndarray,
        movers: np.ndarray,
        over: np.ndarray,
        is_zero_sum: bool,
    ) -> None:
        """Take the mover's control variate out of its own rewards, and the other seat's share of it out of theirs.

        In a zero-sum game a good draw for the mover is an equally bad one for the other seat. Under another
        reward it may not concern that seat at all, so its share is estimated.
        """
        is_mover = (movers[..., None] == np.arange(self.game.seats))[..., None]
        signals -= is_mover * controls[:, :, None]
        shares = np.full(HEADS, -1, np.float32)
        if not is_zero_sum:
            gamma = self.task.settings.gamma
            shares[RETURN] = advantages.other_seats_share(controls, signals, values, movers, over, gamma)[RETURN]
        signals -= ~is_mover * (shares * controls)[:, :, None]

    def _let_opponent_move(self) -> None:
        if self.task.opponent:
            let_opponent_move(self.game, self.states, self.streams, self.task.opponent, self.seats)

    def _buffer(self, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """NumPy asks the system for large pages, which speeds up the reading of scattered rows."""
        zeros: np.ndarray = np.zeros(shape, dtype)
        return torch.from_numpy(zeros).pin_memory().numpy() if self.device.type == "cuda" else zeros

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        return tensor if self.task.device == "cpu" else tensor.to(self.device, non_blocking=True)

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"states": as_bytes(self.states), "streams": self.streams}

    def load_state_dict(self, state: dict[str, np.ndarray]) -> None:
        as_bytes(self.states)[:], self.streams[:] = state["states"], state["streams"]
