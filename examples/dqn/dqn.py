"""A learner of your own: Double DQN (van Hasselt et al., 2016) with a mask of legal actions, for any one-player game.

From this folder: cardlab train --config-dir conf game=blackjack agent=dqn
"""

import copy
import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

import cardlab
from cardlab.games import NO_ACTION, Game, rewards
from cardlab.games.streams import Purpose, spawn
from cardlab.learn import NetworkAgent, Settings, Task, bounded

TURNS_PER_REPORT = 16  # of each game, in one call of `advance`


@dataclass(frozen=True)
class DQNSettings(Settings):
    """The `agent.*` keys, with their ranges. conf/agent/dqn.yaml explains them."""

    description = "Double DQN, which trains a neural network to estimate the value of each move"
    takes_reward = True  # It learns from `task.reward`, so `reward=` applies.

    steps: int = bounded(2_000_000, ge=1)
    width: int = bounded(64, ge=1, le=2048)
    envs: int = bounded(512, ge=1, le=65_536)
    buffer: int = bounded(200_000, ge=1, le=10_000_000)
    minibatch: int = bounded(512, ge=1, le=65_536)
    learning_rate: float = bounded(0.002, gt=0)
    epsilon_end: float = bounded(0.1, ge=0, le=1)
    target_rate: float = bounded(0.02, gt=0, le=1)
    gamma: float = bounded(1.0, ge=0, le=1)

    def check(self, game: Game) -> None:
        if game.seats != 1 or game.encoding().stages != 1:
            raise cardlab.CardlabError(f"agent=dqn needs one player and one action a move, unlike game={game.name}")
        if self.buffer < self.envs:
            raise cardlab.CardlabError("agent.buffer must be at least agent.envs")


@cardlab.register_learner("dqn")
class DQN:
    Settings = DQNSettings

    def __init__(self, task: Task[DQNSettings]) -> None:
        self.task, self.settings, self.encoding = task, task.settings, task.game.encoding()
        self.progress, self.budget = 0, task.settings.steps
        inputs, width = math.prod(self.encoding.shape), self.settings.width
        self.outputs = math.prod(self.encoding.shape[:-1]) * self.encoding.outputs
        torch.set_num_threads(1)  # The result must not depend on the number of cores.
        torch.manual_seed(task.seed)
        self.online = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, self.outputs)
        )
        self.target = copy.deepcopy(self.online)
        self.optimizer = torch.optim.Adam(self.online.parameters())
        self.states = task.game.new(spawn(task.seed, Purpose.TRAINING, self.settings.envs))
        # The buffer holds whole records of games, which are smaller than their observations.
        self.before, self.after = np.zeros((2, self.settings.buffer), task.game.dtype)
        self.actions = np.zeros(self.settings.buffer, np.int64)

    def observe(self, states: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """What the mover sees, and which actions are legal."""
        seen = np.empty((len(states), *self.encoding.shape), np.float32)
        actions = np.empty((len(states), self.encoding.max_actions), np.int16)
        self.encoding.observe(states, seen)
        self.encoding.actions(states, np.zeros((len(states), 1), np.int16), 0, actions)
        legal = np.zeros((len(states), self.outputs), bool)
        rows, slots = np.nonzero(actions != NO_ACTION)
        legal[rows, actions[rows, slots]] = True
        return torch.from_numpy(seen).flatten(1), torch.from_numpy(legal)

    def advance(self) -> dict[str, float]:
        # Randomness that follows from the seed and the progress needs no place in a checkpoint.
        random, losses = np.random.default_rng([self.task.seed, self.progress]), []
        while len(losses) < TURNS_PER_REPORT and self.progress < self.budget:
            remaining = 1 - self.progress / self.budget
            epsilon = self.settings.epsilon_end + (1 - self.settings.epsilon_end) * remaining
            self.play(epsilon, random)
            losses.append(self.update(self.settings.learning_rate * remaining, random))
        return {"epsilon": epsilon, "value_loss": float(np.mean(losses))}

    @torch.no_grad()
    def play(self, epsilon: float, random: np.random.Generator) -> None:
        """One ε-greedy turn of every game, stored in the buffer."""
        game, states = self.task.game, self.states
        seen, legal = self.observe(states)
        explores = random.random((len(states), 1)) < epsilon
        scores = np.where(explores, random.random(legal.shape), self.online(seen).numpy())
        actions = np.where(legal, scores, -np.inf).argmax(axis=1)
        slots = (self.progress + np.arange(len(states))) % self.settings.buffer
        self.before[slots], self.actions[slots] = states, actions
        game.step(states, self.encoding.moves_in(states, actions[:, None].astype(np.int16)))
        self.after[slots] = states
        game.restart(states)
        self.progress += len(states)

    def update(self, learning_rate: float, random: np.random.Generator) -> float:
        """One gradient step toward r + γ · Q_target(s′, the online network's best legal action in s′)."""
        rows = random.integers(min(self.progress, self.settings.buffer), size=self.settings.minibatch)
        before, after = self.before[rows], self.after[rows]
        targets = torch.tensor(self.task.reward(rewards.Turn(before, after))[:, 0], dtype=torch.float32)
        with torch.no_grad():
            seen, legal = self.observe(after[going := ~after["done"]])
            best = self.online(seen).masked_fill(~legal, -math.inf).argmax(1, keepdim=True)
            targets[going] += self.settings.gamma * self.target(seen).gather(1, best)[:, 0]
        values = self.online(self.observe(before)[0]).gather(1, torch.from_numpy(self.actions[rows, None]))[:, 0]
        loss = nn.functional.mse_loss(values, targets)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        for slow, fast in zip(self.target.parameters(), self.online.parameters(), strict=True):
            slow.data.lerp_(fast.data, self.settings.target_rate)
        return loss.item()

    def agent(self) -> NetworkAgent:
        """Q-values are no probabilities, so the agent is greedy whatever the game asks."""
        return NetworkAgent.from_torch(self.task.game, self.online, play_mode="greedy")

    def state_dict(self) -> dict[str, np.ndarray]:
        state = {name: np.copy(getattr(self, name)) for name in ("progress", "states", "before", "after", "actions")}
        for i, (fast, slow) in enumerate(zip(self.online.parameters(), self.target.parameters(), strict=True)):
            tensors = {"online": fast, "target": slow, **self.optimizer.state.get(fast, {})}
            state |= {f"{name}.{i}": tensor.detach().numpy().copy() for name, tensor in tensors.items()}
        return state

    def load_state_dict(self, state: dict[str, np.ndarray]) -> None:
        self.progress = int(state["progress"])
        for name in ("states", "before", "after", "actions"):
            getattr(self, name)[:] = state[name]
        for i, (fast, slow) in enumerate(zip(self.online.parameters(), self.target.parameters(), strict=True)):
            own = {name.split(".")[0]: torch.tensor(array) for name, array in state.items() if name.endswith(f".{i}")}
            fast.data, slow.data = own.pop("online"), own.pop("target")
            self.optimizer.state[fast] = own  # Adam's moments and its count of steps
