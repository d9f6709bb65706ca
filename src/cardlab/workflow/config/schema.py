"""A composed configuration, checked whole before any work starts.

Hydra accepts any `+key=value`, so it is this schema that refuses a misspelt key.
"""

import dataclasses
import inspect
import json
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from cardlab import games
from cardlab.agents.loading import BASELINES, without_play_mode
from cardlab.arena.evaluation import Evaluation
from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.core.settings import bounded, parse
from cardlab.games import contract, rewards
from cardlab.games.base import Game
from cardlab.learn import registry
from cardlab.learn.base import migrated

T = TypeVar("T")

_REWARD_KEYS = ("function", "scale")  # The other options are the function's own.
_ONE_SEAT_REWARD = "cardlab.games.rewards.win"


@dataclass(frozen=True)
class Tracking:
    enabled: bool = True
    experiment: str | None = None
    diff: bool = False


@dataclass(frozen=True)
class _Reward:
    function: str
    scale: float = bounded(1.0, gt=0, lt=1e38)


@dataclass(frozen=True)
class _Top:
    game: dict[str, Any]
    agent: dict[str, Any]
    reward: str
    reward_options: dict[str, Any]
    seed: int = bounded(0, ge=0, lt=2**63)
    threads: int | None = bounded(None, ge=1, le=1024)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    out: str | int | None = None
    checkpoint_seconds: float = bounded(20.0, ge=0, le=1e9)
    snapshots: int = bounded(0, ge=0, le=1000)
    resume: Literal["same_code", "any_code"] = "same_code"
    modules: dict[str, str] = field(default_factory=dict)
    evaluation: dict[str, Any] = field(default_factory=dict)
    tracking: dict[str, Any] = field(default_factory=dict)


class Config:
    """One run's settings. Values that come from a stored run are not `trusted` to name modules to import.

    `given` holds the dotted keys that the user has set. Without it, the values are taken to come from a file that
    any release may have written. Unless it `has_reward`, neither the user nor the game's file has chosen one.
    """

    as_begun: Mapping[str, Any] = {}  # the `agent.*` values that an earlier release used in place of the stored ones
    began_greedy = False  # whether an earlier release began the run, whose agents never sampled

    def __init__(
        self, values: Mapping[str, Any], trusted: bool = True, given: Set[str] | None = None, has_reward: bool = True
    ) -> None:
        self.values = migrated(values) if given is None else dict(values)
        self.given = frozenset(given or ())
        top = parse(_Top, self.values)
        self.seed, self.threads, self.device = top.seed, top.threads, top.device
        self.out = None if top.out is None else Path(str(top.out)).expanduser()
        self.checkpoint_seconds, self.snapshots, self.resume = top.checkpoint_seconds, top.snapshots, top.resume
        self.evaluation = parse(Evaluation, top.evaluation, "evaluation.")
        self.tracking = parse(Tracking, top.tracking, "tracking.")
        self.reward, self.reward_options = top.reward, top.reward_options

        rules, settings = dict(top.game), dict(top.agent)
        self.game_module, self.agent_module = rules.pop("module", None), settings.pop("module", None)
        self.modules = top.modules
        if trusted:
            self.import_modules()
        is_new = given is not None
        kind = _find("game", games.find, rules, self.game_module, is_new)
        self.agent_name = str(settings.get("name"))
        self.learner = _find("agent", registry.find, settings, self.agent_module, is_new)
        self.game: Game = kind.from_options(rules)
        if is_new and user_code.modules_of([("game", self.game.name)]):
            _check_own_game(kind, self.game.rules)
        try:
            self.agent = parse(self.learner.settings, settings, "agent.")
        except CardlabError as error:
            whose = f" (for agent={self.agent_name})" * str(error).startswith("unknown key")
            raise CardlabError(f"{error}{whose}") from None
        self.agent.check(self.game)
        if is_new and not any(key.startswith("reward") for key in self.given):
            self._suit_reward(has_reward)
        self._check_reward_and_device()

    def import_modules(self) -> None:
        """Import the user's own modules that this configuration names."""
        for key, name in user_code.named_modules(self.values).items():
            user_code.resolve(name, key)

    @property
    def is_warm_start(self) -> bool:
        """Whether training starts from an agent's weights. A rule-based opponent has none to start from."""
        named = self.agent.named_agents()
        if named.get("init") == "opponent":
            return without_play_mode(named.get("opponent", "")) not in ("", *BASELINES, *self.game.baselines())
        return "init" in named

    def change_agent(self, changes: Mapping[str, Any]) -> None:
        self.agent = dataclasses.replace(self.agent, **changes)
        self.values["agent"] = self.values["agent"] | changes

    def _suit_reward(self, is_the_games: bool) -> None:
        """A reward that the user has not chosen is the game's payoff, unless the game's file names one."""
        if not self.agent.takes_reward and self.reward != "win":
            name = "win"
        elif self.agent.takes_reward and not is_the_games and self.game.seats == 2 and self.game.payoff == "margin":
            name = "diff"
        else:
            return
        self.reward, self.reward_options = name, {"function": f"{rewards.__name__}.{name}", "scale": 1}
        self.values |= {"reward": self.reward, "reward_options": self.reward_options}

    def _check_reward_and_device(self) -> None:
        game, function = self.game, str(self.reward_options.get("function"))
        if function != _ONE_SEAT_REWARD and not self.agent.takes_reward:
            raise CardlabError(
                f"agent={self.agent_name} learns from the game's payoff, reward=win, not reward={self.reward}"
            )
        if function != _ONE_SEAT_REWARD and game.seats == 1 and function.startswith("cardlab."):
            raise CardlabError(f"reward={self.reward} needs two players; game={game.name} takes reward=win")
        if self.device == "cuda" and not self.agent.takes_gpu:
            raise CardlabError(f"agent={self.agent_name} runs on the CPU, not on device=cuda")

    def reward_function(self) -> Callable[[rewards.Turn], np.ndarray]:
        """The configured reward, scaled. This imports the user's own function, if that is the one named."""
        own = parse(_Reward, {k: v for k, v in self.reward_options.items() if k in _REWARD_KEYS}, "reward_options.")
        options = {key: value for key, value in self.reward_options.items() if key not in _REWARD_KEYS}
        function, scale = user_code.resolve(own.function, "reward_options.function"), own.scale
        if not callable(function):
            raise CardlabError("reward_options.function must name a function, as module.function")
        try:
            inspect.signature(function).bind(None, **options)
        except TypeError as error:
            raise CardlabError(f"reward_options do not fit reward={self.reward}: {error}") from None

        reward = rewards.Scaled(function, scale, options)
        states = self.game.new(np.arange(3, dtype=np.uint64))[None]
        try:
            shape = np.shape(reward(rewards.Turn(states, states)))
        except Exception as error:
            raise CardlabError(f"reward={self.reward} fails with options {options}: {error}") from None
        if shape != (1, 3, self.game.seats):
            raise CardlabError(f"reward={self.reward} must return an array shaped like turn.gain")
        return reward

    def training_keys(self) -> dict[str, Any]:
        """Everything that decides what is learned, with defaults filled in."""
        implied = self.agent.implied
        agent = {k: v for k, v in dataclasses.asdict(self.agent).items() if k not in implied or v != implied[k]}
        keys = {
            "game": {"name": self.game.name, **_module(self.game_module), **self.game.options()},
            "agent": {"name": self.agent_name, **_module(self.agent_module), **agent},
            "reward": self.reward,
            "reward_options": self.reward_options,
            "seed": self.seed,
            "device": self.device,
            **({"modules": self.modules} if self.modules else {}),
        }
        return json.loads(json.dumps(keys))

    def identity(self) -> dict[str, Any]:
        """Everything that decides what a run folder holds."""
        return self.training_keys() | {"evaluation": dataclasses.asdict(self.evaluation)}


def _find(group: str, find: Callable[[object], T], section: dict[str, Any], module: object, is_new: bool) -> T:
    """The game or learner that a section names, or an error that says what its file or its module lacks."""
    name = section.pop("name", None)
    if is_new and group in section:
        raise CardlabError(f"the {group}'s configuration file lacks the first line `# @package _global_`")
    if is_new and name is None:
        raise CardlabError(f"the {group}'s configuration file lacks {group}.name")
    try:
        return find(name)
    except CardlabError as error:
        if not is_new:
            raise
        known = str(error).partition(" (for one of your own")[0]
        if module is None:
            raise CardlabError(
                f"{known}\nOne of your own needs {group}.module, the module that registers it."
            ) from None
        how = (
            "cardlab.games.register, and give it that name"
            if group == "game"
            else f"cardlab.register_learner({name!r})"
        )
        raise CardlabError(f"{module} registers no {group} {name!r}; decorate its class with @{how}") from None


@user_code.cache
def _check_own_game(kind: type[Game], rules: Any) -> None:
    contract.check(kind(rules))


def _module(name: str | None) -> dict[str, str]:
    return {} if name is None else {"module": name}
