"""A trained network that plays, in NumPy alone. `learn/ppo/networks.py` has the same layers in torch."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cardlab.agents.policy import Distribution
from cardlab.agents.trained.base import TrainedAgent, scrambled_sum
from cardlab.agents.trained.design import HEADS, MARGIN, RESULT, RETURN, Design
from cardlab.agents.trained.layouts import MLP, SHARED, arranged
from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.abilities import OpenView
from cardlab.games.base import NO_ACTION, Encoding, Game, PlayMode, States, take

__all__ = ["HEADS", "MARGIN", "RESULT", "RETURN", "Design", "NetworkAgent"]

Weights = Mapping[str, np.ndarray]

MARGIN_UNIT = 30.0  # points
POOLING = 0.2  # scales a sum over five or six groups back to the size of one

_REFEREE = "referee."
_CHUNK = 256  # games at a time, so that activations stay in the processor's cache
_NEAR_TIE = 1e-3  # Logits this close may swap places on another processor, whose float32 sums round otherwise.


def _depth(weights: Weights, stack: str) -> int:
    return sum(name.startswith(f"{stack}.") and name.endswith(".weight") for name in weights)


def with_referee(own: Weights, referee: Weights | None) -> dict[str, np.ndarray]:
    """A network's arrays and its referee's in one mapping, as a file holds them."""
    return {**own, **{_REFEREE + name: array for name, array in (referee or {}).items()}}


def split_referee(arrays: Weights) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The reverse of `with_referee`."""
    own = {name: array for name, array in arrays.items() if not name.startswith(_REFEREE)}
    return own, {name.removeprefix(_REFEREE): array for name, array in arrays.items() if name not in own}


def forward(weights: Weights, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every output's logit [games, outputs], and the critic's values [games, HEADS]."""

    def linear(name: str, x: np.ndarray) -> np.ndarray:
        y = x @ weights[f"{name}.weight"]
        y += weights[f"{name}.bias"]
        return y

    def relu(x: np.ndarray) -> np.ndarray:
        return np.maximum(x, np.zeros(x.shape[-1], x.dtype), out=x)

    if observations.ndim == 2:
        actor = critic = observations
        for i in range(_depth(weights, "actor")):
            actor, critic = relu(linear(f"actor.{i}", actor)), relu(linear(f"critic.{i}", critic))
        return linear("policy", actor), linear("value", critic)

    games, groups, _ = observations.shape
    ones = np.full(groups, POOLING, np.float32)
    hidden = relu(linear("embed", observations.reshape(games * groups, -1))).reshape(games, groups, -1)
    for i in range(_depth(weights, "gather")):
        context = linear(f"spread.{i}", relu(linear(f"gather.{i}", ones @ hidden)))
        hidden = (hidden.reshape(games * groups, -1) @ weights[f"mix.{i}"]).reshape(hidden.shape)
        hidden += context[:, None]
        relu(hidden)
    logits = linear("policy", hidden.reshape(games * groups, -1)).reshape(games, -1)
    return logits, linear("value", relu(linear("critic", ones @ hidden)))


def _in_chunks(run: Callable[[States], tuple[np.ndarray, np.ndarray]], states: States) -> list[np.ndarray]:
    parts = [run(states[start : start + _CHUNK]) for start in range(0, len(states), _CHUNK)]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


@user_code.cache
def _encoding(kind: type[Game], rules: Any, trained_rules: Any, network: str) -> Encoding:
    return arranged(kind(rules).seen_as(kind(trained_rules)).encoding(), network)


@dataclass
class NetworkAgent(TrainedAgent):
    """Its policy is the softmax of the legal actions' logits, at each stage of a move."""

    trained_on: Game
    weights: Weights = field(repr=False)
    forecasts: bool = False  # whether the MARGIN and RESULT heads were trained
    name: str = "ppo"
    referee: Weights | None = field(default=None, repr=False)  # see `learn/ppo/referee.py`; `choose` never asks it
    design: Design | None = None  # None for a built-in network
    play_mode: PlayMode | None = None

    def __post_init__(self) -> None:
        self.game_name = self.trained_on.name
        self._custom: dict[tuple[int, ...], Any] = {}  # the user's network, by its code's revision and input shape

    @classmethod
    def from_torch(
        cls, game: Game, network: Any, play_mode: PlayMode | None = None, design: tuple[str, int, int] | None = None
    ) -> "NetworkAgent":
        """A copy of a torch module that gives a logit, or a Q-value, for every output of the game's encoding.

        It is a `Sequential` of `Linear` and `ReLU` layers, which takes the flattened observation and plays without
        torch, or else a module from `register_network`, and then `design` is its name, width and layers.
        """
        from cardlab.agents.trained import custom

        if design is None:
            return cls(game, custom.as_mlp(network, arranged(game.encoding(), MLP)), play_mode=play_mode)
        if design[0] not in user_code.NETWORKS:
            raise user_code.unknown("network", design[0], user_code.NETWORKS)
        weights = {f"own.{name}": array for name, array in custom.weights_of(network).items()}
        return cls(game, weights, design=Design(*design), play_mode=play_mode)

    @property
    def network(self) -> str:
        """Its `agent.network`."""
        if self.design:
            return self.design.name
        return SHARED if "embed.weight" in self.weights else MLP

    @property
    def width(self) -> int:
        return self.design.width if self.design else len(self.weights["policy.weight"])

    @property
    def layers(self) -> int:
        if self.design:
            return self.design.layers
        return _depth(self.weights, "actor") or 1 + _depth(self.weights, "gather")

    def check(self, game: Game) -> None:
        super().check(game)
        try:
            seen, learned = self.encoding(game), self.encoding(self.trained_on)
            if (seen.shape[-1], seen.outputs) != (learned.shape[-1], learned.outputs):
                raise CardlabError("they give it other inputs or outputs than it learned with")
            self._network(seen)
        except CardlabError as error:
            raise CardlabError(f"{self.name} cannot play these rules: {error}") from None

    def encoding(self, game: Game) -> Encoding:
        """How this network observes `game`."""
        return _encoding(type(game), game.rules, self.trained_on.rules, self.network)

    def _network(self, encoding: Encoding) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        if self.design is None:
            return functools.partial(forward, self.weights)
        if (key := (user_code.revision(), *encoding.shape)) not in self._custom:
            from cardlab.agents.trained import custom

            network = custom.CustomNetwork(self.design, encoding)
            if not custom.load_if_fits(network, self.weights):
                raise CardlabError(f"its weights do not fit agent.network={self.design.name} as that is now")
            self._custom[key] = network
        return self._custom[key].run

    def evaluate(self, game: Game, states: States, precise: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Logits and values, as `forward` gives them. `precise` ones are summed in float64."""
        encoding = self.encoding(game)
        network, buffer = self._network(encoding), np.empty((min(len(states), _CHUNK), *encoding.shape), np.float32)

        def run(chunk: States) -> tuple[np.ndarray, np.ndarray]:
            encoding.observe(chunk, observations := buffer[: len(chunk)])
            return network(observations.astype(float) if precise and not self.design else observations)

        logits, values = _in_chunks(run, states)
        if not np.isfinite(logits).all():
            raise CardlabError(f"{self.name}: the network gave a NaN or infinite logit")
        return logits, values

    def ask_referee(self, view: OpenView, states: States) -> tuple[np.ndarray, np.ndarray]:
        """The cards' prices [games, groups * cards, HEADS] and the values [games, HEADS], with the hands face up."""
        if self.referee is None:
            raise CardlabError(f"{self.name} was trained without agent.referee")
        referee = self.referee
        prices, values = _in_chunks(lambda chunk: forward(referee, view.observe(chunk)), states)
        return prices.reshape(len(states), -1, HEADS), values

    def mixed_strategy(self, game: Game, states: States) -> Distribution:
        logits = self.evaluate(game, states, precise=True)[0].astype(float)
        rows, moves, log_probs = self._all_moves(game, states, logits)
        return Distribution(rows, moves, np.exp(log_probs))

    def greedy_moves(self, game: Game, states: States) -> np.ndarray:
        """The likeliest legal action at each stage."""
        encoding, logits = self.encoding(game), self.evaluate(game, states)[0]
        rows, unsure = np.arange(len(states)), np.zeros(len(states), bool)
        chosen = np.zeros((len(states), encoding.stages), np.int16)
        for stage in range(encoding.stages):
            actions, scores = self._score(game, states, logits, chosen, stage)
            best = scores.argmax(axis=1)
            chosen[:, stage] = actions[rows, best]
            unsure |= (scores > scores[rows, best, None] - _NEAR_TIE).sum(axis=1) > 1
        moves = encoding.moves_in(states, chosen)
        if len(hard := np.flatnonzero(unsure | abilities.may_loop(game, states, moves))):
            moves[hard] = self._choose_with_care(game, take(states, hard))
        return moves

    def _choose_with_care(self, game: Game, states: States) -> np.ndarray:
        """The same on every processor, and never a move that may loop."""
        encoding, logits = self.encoding(game), self.evaluate(game, states, precise=True)[0].round(9)
        chosen = np.zeros((len(states), encoding.stages), np.int16)
        for stage in range(encoding.stages):
            actions, scores = self._score(game, states, logits, chosen, stage)
            chosen[:, stage] = actions[np.arange(len(states)), scores.argmax(axis=1)]
        moves = encoding.moves_in(states, chosen)
        # A move that may loop gives way to the likeliest one that cannot, which may place another card.
        if len(looping := np.flatnonzero(abilities.may_loop(game, states, moves))):
            owners, legal, log_probs = self._all_moves(game, take(states, looping), logits[looping])
            order = np.lexsort((-log_probs, abilities.may_loop(game, take(states, looping[owners]), legal), owners))
            moves[looping] = legal[order[np.searchsorted(owners, np.arange(len(looping)))]]
        return moves

    def distribution(self, game: Game, state: States) -> tuple[np.ndarray, np.ndarray]:
        """For a batch of one game: every legal move, likeliest first, and its probability."""
        _, moves, log_probs = self._all_moves(game, state, self.evaluate(game, state)[0])
        order = np.argsort(-log_probs, kind="stable")
        return moves[order], np.exp(log_probs[order])

    def checksum(self, states: States) -> float:
        owners, moves, log_probs = self._all_moves(self.trained_on, states, self.evaluate(self.trained_on, states)[0])
        return scrambled_sum(log_probs, moves.astype(float) * len(states) + owners)

    def _all_moves(self, game: Game, states: States, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The legal moves of all games in order: each one's game, the move, and its log-probability."""
        encoding = self.encoding(game)
        owners, log_probs = np.arange(len(states)), np.zeros(len(states))
        chosen = np.zeros((len(states), encoding.stages), np.int16)
        for stage in range(encoding.stages):
            actions, scores = self._score(game, take(states, owners), logits[owners], chosen, stage)
            scores -= scores.max(axis=1, keepdims=True)
            scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
            branch, slot = np.nonzero(actions != NO_ACTION)
            owners, chosen, log_probs = owners[branch], chosen[branch], log_probs[branch] + scores[branch, slot]
            chosen[:, stage] = actions[branch, slot]
        return owners, encoding.moves_in(take(states, owners), chosen), log_probs

    def _score(
        self, game: Game, states: States, logits: np.ndarray, chosen: np.ndarray, stage: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """One stage's actions [games, max_actions] and their logits, which are -inf at the padding."""
        encoding = self.encoding(game)
        actions = np.empty((len(states), encoding.max_actions), np.int16)
        encoding.actions(states, chosen, stage, actions)
        return actions, np.where(actions == NO_ACTION, -np.inf, np.take_along_axis(logits, actions, axis=1))
