"""The learners, by their `agent.name`. The built-in ones are registered here, in the way that a user's is."""

from cardlab.core import user_code
from cardlab.learn import cfr as cfr  # It registers itself.
from cardlab.learn.base import LEARNERS, Entry, Learner, Task, register_learner
from cardlab.learn.mmd.config import MMDConfig
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.tabular.config import MonteCarloConfig, QLearningConfig, SarsaConfig
from cardlab.learn.tabular.montecarlo import MonteCarlo
from cardlab.learn.tabular.qlearning import QLearning
from cardlab.learn.tabular.sarsa import Sarsa

register_learner("qlearning", QLearningConfig)(QLearning)
register_learner("sarsa", SarsaConfig)(Sarsa)
register_learner("montecarlo", MonteCarloConfig)(MonteCarlo)


@register_learner("ppo", PPOConfig)
def _ppo(task: Task[PPOConfig]) -> Learner:
    """PPO as is fastest on the task's device. It is imported only now, since torch takes seconds to load."""
    if task.device != "cpu":
        from cardlab.learn.gpu.choice import gpu_learner

        return gpu_learner(task)
    from cardlab.learn.kernels.choice import fastest_passes
    from cardlab.learn.ppo.learner import PPO

    return PPO(task, passes=fastest_passes)


@register_learner("mmd", MMDConfig)
def _mmd(task: Task[MMDConfig]) -> Learner:
    from cardlab.learn.mmd.learner import MMD

    return MMD(task)


def find(name: object) -> Entry:
    if not isinstance(name, str) or name not in LEARNERS:
        raise user_code.unknown("agent", name, LEARNERS)
    return LEARNERS[name]
