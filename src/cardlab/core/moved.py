"""Old names. Whatever a released program imports or calls stays reachable through the two tables here."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import pkgutil
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

# A module or package, or `module:name`, and where it is now. None is a package whose modules have all left.
_MOVED = {
    **{name: f"core.{name}" for name in ("errors", "jit", "progress", "settings", "storage", "text")},
    **{f"agents.{name}": f"lostcities.{name}" for name in ("beliefs", "playouts", "search")},
    **{f"coach.{name}": f"lostcities.{name}" for name in ("advice", "review", "saved", "typed")},
    **{f"coach.{name}": f"blackjack.{name}" for name in ("charts", "strategy")},
    **{f"envs._{name}": f"lostcities.envs.{name}" for name in ("aec", "gym", "table")},
    **{f"web.{name}": f"lostcities.{name}" for name in ("levels", "view")},
    **{f"web.{name}": f"{name}.page" for name in ("blackjack", "lostcities")},
    **{f"workflow.{name}": f"arena.{name}" for name in ("evaluation", "summary")},
    "coach": None,
    "cli.grade": "blackjack.commands",
    "loading": "agents.loading",
    "agents.loading:CHAMPION": "lostcities:CHAMPION",
    "blackjack.strategy:policy_csv": "runs:policy_csv",
    "cli.coach:review": "lostcities.commands:review",
    "games:NO_OPTION": "games:NO_ACTION",
    "games.base:NO_OPTION": "games:NO_ACTION",
    "lostcities.advice:advise": "positions.advice:advise_at",
    "lostcities.advice:exact_moves": "blackjack.advice:exact_moves",
    "lostcities.envs.gym:BlackjackEnv": "blackjack.env:BlackjackEnv",
    "lostcities.typed:normalise": "positions.typed:normalise",
    "lostcities.typed:read": "positions.typed:read",
}
MOVED = {f"cardlab.{old}": new and f"cardlab.{new}" for old, new in _MOVED.items()}

# Attributes of a class, or keywords of a function, by their old names.
_ACTIONS = {"options": "actions", "log_chances": "log_probs"}
_STATE = {"snapshot": "state_dict", "restore": "load_state_dict"}
RENAMED = {
    "games.base:Encoding": {"options": "actions", "max_options": "max_actions"},
    "learn.loop:Learner": _STATE,
    "learn.loss:Batch": _ACTIONS,
    "learn.loss:Batch.__new__": _ACTIONS,
    "learn.loss:log_policy": _ACTIONS,
    "learn.networks:FlatNetwork.logits": _ACTIONS,
    "learn.networks:Linear.__init__": {"gain": "scale"},
    "learn.networks:SymmetricNetwork.logits": _ACTIONS,
    "learn.optimizer:Optimizer.load_state_dict": {"snapshot": "state"},
    "learn.optimizer:Optimizer": _STATE,
    "learn.ppo:PPO.load_state_dict": {"snapshot": "state"},
    "learn.ppo:PPO": _STATE,
    "learn.tabular:TabularLearner.load_state_dict": {"snapshot": "state"},
    "learn.tabular:TabularLearner": _STATE,
    "learn.rollout:Shard": _ACTIONS,
    "learn.rollout:sample": _ACTIONS,
    "learn.sparse:some_outputs": _ACTIONS,
}

_AMENDED = {address.partition(":")[0] for address in (*MOVED, *(f"cardlab.{a}" for a in RENAMED)) if ":" in address}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def share_names(kind: type, names: Mapping[str, str]) -> None:
    """Whichever of an old and a new name a class defines, let it define both."""
    for old, new in names.items():
        for one, other in ((old, new), (new, old)):
            if one in vars(kind) and other not in vars(kind):
                setattr(kind, other, vars(kind)[one])


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        package, _, last = name.rpartition(".")
        if name in MOVED or MOVED.get(package):
            new = MOVED[name] if name in MOVED else f"{MOVED[package]}.{last}"
            return importlib.util.spec_from_loader(name, _Alias(new), is_package=new is None)
        if name in _AMENDED and (spec := importlib.machinery.PathFinder.find_spec(name, path)):
            spec.loader = _Amending(name, str(spec.origin))
            return spec
        return None


class _Alias(importlib.abc.Loader):
    def __init__(self, new: str | None) -> None:
        self.new = new

    def exec_module(self, module: ModuleType) -> None:
        if self.new:
            sys.modules[module.__name__] = importlib.import_module(self.new)


class _Amending(importlib.machinery.SourceFileLoader):
    """Loads a module as usual, then gives it its old names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = functools.partial(_departed, self.name)
        for address, names in RENAMED.items():
            home, _, path = address.partition(":")
            if f"cardlab.{home}" == self.name:
                *owners, last = path.split(".")
                owner = functools.reduce(getattr, owners, module)
                if isinstance(renamed := getattr(owner, last), type):
                    _old_attributes(renamed, names)
                else:
                    setattr(owner, last, _old_keywords(renamed, names))


def _departed(module: str, name: str) -> Any:
    if new := MOVED.get(f"{module}:{name}"):
        return pkgutil.resolve_name(new)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _old_attributes(kind: Any, names: Mapping[str, str]) -> None:
    """A subclass may define, override, set or read either name."""

    def alias(new: str) -> property:
        return property(lambda self: getattr(self, new), lambda self, value: setattr(self, new, value))

    for old, new in names.items():
        setattr(kind, old, getattr(kind, new) if hasattr(kind, new) else alias(new))
    if "__init_subclass__" not in vars(kind) and not getattr(kind, "_is_protocol", False):
        kind.__init_subclass__ = classmethod(lambda subclass: share_names(subclass, names))


def _old_keywords(function: Callable[..., Any], names: Mapping[str, str]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **{names.get(key, key): value for key, value in keywords.items()})

    return call
