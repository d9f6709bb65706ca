"""The learners, by their `agent.name`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.learn.base import Learner, Settings, Task
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.tabular.config import OnPolicyConfig, QLearningConfig
from cardlab.learn.tabular.montecarlo import MonteCarlo
from cardlab.learn.tabular.qlearning import QLearning
from cardlab.learn.tabular.sarsa import Sarsa


class Entry(NamedTuple):
    settings: type[Settings]
    build: Callable[[Task[Any]], Learner]


def _ppo(task: Task[PPOConfig]) -> Learner:
    """PPO with the compiled passes. It is imported only now, since torch takes seconds to load."""
    from cardlab.learn.kernels.choice import fastest_passes
    from cardlab.learn.ppo.learner import PPO

    return PPO(task, passes=fastest_passes)


LEARNERS = {
    "qlearning": Entry(QLearningConfig, QLearning),
    "sarsa": Entry(OnPolicyConfig, Sarsa),
    "montecarlo": Entry(OnPolicyConfig, MonteCarlo),
    "ppo": Entry(PPOConfig, _ppo),
}


def find(name: object) -> Entry:
    if not isinstance(name, str) or name not in LEARNERS:
        raise CardlabError(f"unknown agent {shown(name)}; {suggest(name, LEARNERS)}")
    return LEARNERS[name]
