"""Playing games with the current policy, and turning them into batches to learn from."""

from collections.abc import Callable

import numpy as np
import torch

from cardlab.agents.base import Agent
from cardlab.agents.network import HEADS, MARGIN, MARGIN_UNIT, RESULT, RETURN
from cardlab.agents.versus import let_opponent_move
from cardlab.core.errors import TrainingError
from cardlab.core.jit import kernel
from cardlab.games import rewards
from cardlab.games.base import NO_ACTION, Encoding, Game, as_bytes, take
from cardlab.games.streams import uniform
from cardlab.learn import advantages
from cardlab.learn.config import PPOConfig
from cardlab.learn.fused.network import Fused
from cardlab.learn.loss import Batch
from cardlab.learn.networks import FlatNetwork, Network
from cardlab.learn.referee import Lessons, Referee

Reward = Callable[[rewards.Turn], np.ndarray]

_OK, _NO_LEGAL_ACTION, _NOT_FINITE = 0, 1, 2


@kernel
def _sample(
    logits: np.ndarray, actions: np.ndarray, streams: np.ndarray, slots: np.ndarray, log_probs: np.ndarray
) -> int:
    for i in range(len(logits)):
        count, top = 0, np.float32(-np.inf)
        while count < actions.shape[1] and actions[i, count] != NO_ACTION:
            top = max(top, logits[i, count])
            count += 1
        if count == 0:
            return _NO_LEGAL_ACTION
        total = np.float32(0)
        for slot in range(count):
            logits[i, slot] = np.exp(logits[i, slot] - top)
            total += logits[i, slot]
        if not np.isfinite(total):
            return _NOT_FINITE
        streams[i], random = uniform(streams[i])
        threshold, passed, pick = random * total, np.float32(0), 0
        for slot in range(count - 1):
            passed += logits[i, slot]
            pick += passed <= threshold
        slots[i] = pick
        log_probs[i] += np.log(logits[i, pick] / total)
    return _OK


def sample(
    logits: np.ndarray, actions: np.ndarray, streams: np.ndarray, slots: np.ndarray, log_probs: np.ndarray
) -> None:
    """Draw one action a row into `slots`, and add its log-probability to `log_probs`. Overwrites `logits`."""
    status = _sample(logits, actions, streams, slots, log_probs)
    if status == _NO_LEGAL_ACTION:
        raise TrainingError("the game offered no legal move: its mask is empty")
    if status == _NOT_FINITE:
        raise TrainingError("the policy gave a NaN or infinite logit; try a lower agent.learning_rate")


class Shard:
    """One thread's share of the games, with the buffers for their rollouts, which are [turns, games, ...]."""

    lessons: Lessons  # of the last batch, if a referee judged it

    def __init__(
        self,
        game: Game,
        deals: np.ndarray,
        streams: np.ndarray,
        turns: int,
        device: torch.device,
        opponent: Agent | None = None,
        encoding: Encoding | None = None,
    ) -> None:
        self.game, self.encoding, self.device, self.opponent = game, encoding or game.encoding(), device, opponent
        self.states, self.streams = game.new(deals), streams
        self.seats = np.arange(len(deals)) % game.seats  # the learner's, against an opponent
        self._answer()

        size, stages = (turns, len(deals)), self.encoding.stages
        self.before, self.after = np.zeros(size, game.dtype), np.zeros(size, game.dtype)
        self.observations = self._buffer((*size, *self.encoding.shape), torch.float32)
        self.actions = self._buffer((*size, stages, self.encoding.max_actions), torch.int16)
        self.slots = self._buffer((*size, stages), torch.int64)
        self.log_probs = self._buffer(size, torch.float32)
        self.values = np.zeros((*size, HEADS), np.float32)

    def _buffer(self, shape: tuple[int, ...], dtype: torch.dtype) -> np.ndarray:
        return torch.zeros(shape, dtype=dtype, pin_memory=self.device.type == "cuda").numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def _answer(self) -> None:
        if self.opponent:
            let_opponent_move(self.game, self.states, self.streams, self.opponent, self.seats)

    @torch.no_grad()
    def play(self, network: Network | Fused) -> None:
        """Fill the buffers. Games that end are dealt again at once."""
        network = network.player() if isinstance(network, FlatNetwork) else network
        rows = np.arange(len(self.states))
        chosen = np.zeros((len(rows), self.encoding.stages), np.int16)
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
                sample(logits, actions, self.streams, slots, self.log_probs[turn])
                chosen[:, stage] = actions[rows, slots]
            self.game.step(self.states, self.encoding.moves_in(self.states, chosen))
            self._answer()
            as_bytes(self.after)[turn] = as_bytes(self.states)
            self.game.restart(self.states)
            self._answer()

    def batch(
        self, reward: Reward, config: PPOConfig, referee: Referee | None = None
    ) -> tuple[Batch, np.ndarray, dict[str, float]]:
        """The last rollout on the device, the rows of it that can be learned from, and figures about it."""
        turn = rewards.Turn(self.before, self.after)
        stalled = self.after["stalls"] != self.before["stalls"]
        signals = np.zeros((*turn.gain.shape, HEADS), np.float32)
        paid = reward(turn)
        signals[..., RETURN] = paid - config.stall_penalty * stalled[..., None]
        if config.forecast_weight:
            signals[..., MARGIN] = rewards.diff(turn) / MARGIN_UNIT
            signals[..., RESULT] = turn.result
        values, movers, over = self.values, self.before["mover"].copy(), self.after["done"].copy()
        if referee:
            seen = self.game.open_view(), self.before.reshape(-1), self.after.reshape(-1)
            values, luck = (part.reshape(values.shape) for part in referee.judge(*seen))
            is_mover = (movers[..., None] == np.arange(self.game.seats))[..., None]
            signals -= is_mover * luck[:, :, None]
            shares = np.full(HEADS, -1, np.float32)  # of the mover's luck, for the other seat
            if paid.sum(-1).any():
                shares[RETURN] = advantages.other_seats_share(luck, signals, values, movers, over, config.gamma)[RETURN]
            signals -= ~is_mover * (shares * luck)[:, :, None]
        gae, complete = advantages.estimate(signals, values, movers, over, config.gamma, config.gae_lambda)
        targets, advantage = gae + values, gae[..., RETURN]
        if referee:
            self.lessons = Lessons(*seen, (targets + luck).reshape(-1, HEADS))
        usable = advantage[complete]
        figures = {"explained_variance": float(1 - usable.var() / (targets[..., RETURN][complete].var() + 1e-8))}
        if referee:
            figures["advantage_spread"] = float(usable.std())
        finished = take(self.after.reshape(-1), np.flatnonzero(over))
        if len(finished):
            figures |= {name: float(values.mean()) for name, values in self.game.statistics(finished).items()}
            figures["stalls"] = float((finished["stalls"] > 0).mean())

        advantage = (advantage - usable.mean()) / (usable.std() + 1e-8)
        fields = self.observations, self.actions, self.slots, self.log_probs, advantage, targets
        return Batch(*(self._tensor(field).flatten(0, 1) for field in fields)), np.flatnonzero(complete), figures
