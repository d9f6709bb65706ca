"""A reproducible reinforcement-learning lab for card games. Each function is imported when it is first used."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from cardlab.core import catalogue
from cardlab.core.errors import CardlabError

if TYPE_CHECKING:
    from cardlab.agents.loading import load
    from cardlab.arena.compare import compare
    from cardlab.arena.frames import play
    from cardlab.grading.grade import grade
    from cardlab.learn.base import register_learner
    from cardlab.positions.advice import advise
    from cardlab.workflow.library import evaluate, train

__version__ = "0.3.0"
__all__ = [
    "CardlabError",
    "__version__",
    "advise",
    "compare",
    "evaluate",
    "grade",
    "load",
    "play",
    "register_learner",
    "train",
]

catalogue.PLUGINS |= {
    "lostcities": "cardlab.lostcities.plugin:LostCitiesPlugin",
    "blackjack": "cardlab.blackjack.plugin:BlackjackPlugin",
    "casino": "cardlab.casino.plugin:CasinoPlugin",
    "kuhn": "cardlab.poker.plugin:KuhnPlugin",
    "leduc": "cardlab.poker.plugin:LeducPlugin",
}

_HOMES = {
    "advise": "cardlab.positions.advice",
    "compare": "cardlab.arena.compare",
    "evaluate": "cardlab.workflow.library",
    "grade": "cardlab.grading.grade",
    "load": "cardlab.agents.loading",
    "play": "cardlab.arena.frames",
    "register_learner": "cardlab.learn.base",
    "train": "cardlab.workflow.library",
}
_PACKAGES = ("agents", "envs", "games", "learn")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return pkgutil.resolve_name(f"{_HOMES[name]}:{name}")
    if name in _PACKAGES:
        return importlib.import_module(f"cardlab.{name}")
    raise AttributeError(f"module 'cardlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_HOMES, *_PACKAGES]
