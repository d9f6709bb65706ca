"""Any game as an environment, through its `Encoding`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardlab.agents.base import Baseline
from cardlab.arena.play import play
from cardlab.core.errors import CardlabError, shown
from cardlab.games import abilities
from cardlab.games.aec import Moved, TurnTakingEnv
from cardlab.games.base import Game, all_actions
from cardlab.games.gym import METADATA, Step
from cardlab.games.streams import Purpose, spawn

_MAX_ACTIONS = 1 << 20
_BOUND = float(np.finfo(np.float32).max) / 2  # An encoding states no range, and the checkers warn of an infinite one.


class Episode:
    """One game in progress. An action is one number: the encoding's action, or those of all its stages as digits."""

    def __init__(self, game: Game) -> None:
        self.game, self._encoding = game, game.encoding()
        self._digits = (int(np.prod(self._encoding.shape[:-1])) * self._encoding.outputs,) * self._encoding.stages
        self.actions = self._digits[0] ** len(self._digits)
        if self.actions > _MAX_ACTIONS:
            raise CardlabError(f"{game.name} has {self.actions:,} actions, and an environment at most {_MAX_ACTIONS:,}")

    def observation_space(self) -> spaces.Box:
        return spaces.Box(-_BOUND, _BOUND, self._encoding.shape, np.float32)

    def deal(self, random: np.random.Generator) -> None:
        """A game that is over once it is dealt still takes one action, whichever, so that its payoff is not lost."""
        self.state = self.game.new(random.integers(2**64, size=1, dtype=np.uint64))
        self.seen = np.zeros((self.game.seats, *self._encoding.shape), np.float32)  # at each seat's latest turn
        self.mover, self.is_over = 0, False
        self._legal = dict.fromkeys(range(self.actions if self.state["done"][0] else 0), 0)
        self._look()

    def _look(self) -> None:
        if self.state["done"][0]:
            return
        self.mover = int(self.state["mover"][0])
        self._encoding.observe(self.state, self.seen[self.mover : self.mover + 1])
        rows, chosen = all_actions(self._encoding, self.state)
        moves = self._encoding.moves_in(self.state[rows], chosen)
        self._legal = dict(
            zip(np.ravel_multi_index(tuple(chosen.T), self._digits).tolist(), moves.tolist(), strict=True)
        )

    def mask(self, seat: int) -> np.ndarray:
        mask = np.zeros(self.actions, np.int8)
        mask[list(self._legal)] = seat == self.mover and not self.is_over
        return mask

    def step(self, action: Any) -> None:
        if action is None or (move := self._legal.get(np.asarray(action).item())) is None:
            raise CardlabError(f"action {shown(action)} is illegal here; choose one that the action mask allows")
        self.game.step(self.state, np.array([move], np.int32))
        self.is_over = bool(self.state["done"][0])
        self._look()

    def payoffs(self) -> list[float]:
        """What each seat has won: 0 until the game is over."""
        score, result = self.state["score"][0], self.state["result"][0]
        payoff = self.game.payoff if self.game.seats == 2 else "result"
        for_margin = score.any() if payoff == "margin" else payoff != "result" and not result.any()
        won = score - score[::-1] if for_margin else result
        return won.tolist() if self.is_over else [0.0] * self.game.seats

    def describe(self) -> str:
        if self.state["done"][0]:
            return f"the game is over: {self.payoffs()}"
        if isinstance(self.game, abilities.Notation):
            return ", ".join(f"{key}: {value}" for key, value in self.game.write_position(self.state[0]).items())
        return str(self.seen[self.mover])


class OneSeatEnv(gymnasium.Env):
    """An illegal action ends the episode, and `info` says so. It pays the worst result of random play, less 1."""

    metadata = METADATA

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        self._episode, self.render_mode = Episode(game), render_mode
        self._episode.is_over = True
        self._forfeit = float(play(game, [Baseline("random")], spawn(0, Purpose.PLAY, 1000))["result"].min()) - 1
        self.observation_space = self._episode.observation_space()
        self.action_space = spaces.Discrete(self._episode.actions)

    def action_masks(self) -> np.ndarray:
        """The legal actions, under the name that SB3's MaskablePPO looks for."""
        return self._episode.mask(0).astype(bool)

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        return self._episode.seen[0].copy(), {"action_mask": self._episode.mask(0)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode.deal(self.np_random)
        return self._observe()

    def step(self, action: Any) -> Step:
        episode = self._episode
        if episode.is_over:
            raise gymnasium.error.ResetNeeded("no game is in progress; call reset()")
        try:
            episode.step(action)
        except CardlabError as error:
            episode.is_over = True
            observation, info = self._observe()
            return observation, self._forfeit, True, False, info | {"illegal_move": str(error)}
        observation, info = self._observe()
        return observation, episode.payoffs()[0], episode.is_over, False, info

    def render(self) -> Any:
        return self._episode.describe() if self.render_mode == "ansi" else None


class TwoSeatEnv(TurnTakingEnv):
    """An illegal action raises an error. A seat that is not to move sees what it saw at its latest turn."""

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        self._episode = episode = Episode(game)
        super().__init__(game.name, episode.observation_space, episode.actions, render_mode)

    def deal(self, random: np.random.Generator) -> int:
        self._episode.deal(random)
        return self._episode.mover

    def view(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        return self._episode.seen[seat].copy(), self._episode.mask(seat)

    def move(self, action: Any) -> Moved:
        episode = self._episode
        episode.step(action)
        is_stalled = episode.is_over and bool(episode.state["stalls"][0])
        return Moved(episode.mover, episode.payoffs(), episode.state["score"][0].tolist(), episode.is_over, is_stalled)

    def describe(self) -> str:
        return self._episode.describe()
