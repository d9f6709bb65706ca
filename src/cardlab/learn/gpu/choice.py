"""How much of a training a GPU can take over."""

import importlib.util
import re

import torch

from cardlab.agents.trained.layouts import BUILT_IN
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.games import portable, rewards
from cardlab.learn.base import Task
from cardlab.learn.gpu import check
from cardlab.learn.gpu.graphs import CudaGraphs
from cardlab.learn.gpu.learner import DevicePPO
from cardlab.learn.ppo.base import shaped_like_init
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.learner import PPO

_FULL = re.compile("out.of.memory|ALLOC_FAILED", re.IGNORECASE)  # in the words of torch, the driver and cuBLAS


def gpu_learner(task: Task[PPOConfig]) -> PPO | DevicePPO:
    """It takes its GPU memory now, before a run's files are touched."""
    task = shaped_like_init(task)
    config = task.settings
    try:
        if obstacle := why_games_stay_on_the_cpu(task):
            say(f"note: the games are played on the CPU, and only the networks run on the GPU, because {obstacle}.")
            return PPO(task)
        for game in {game.rules: game for game in config.variants(task.game)}.values():
            check.compare_with_cpu(game, config, task.device)
        if config.network in (None, *BUILT_IN):
            return DevicePPO(task, CudaGraphs())
        say(f"note: agent.network={config.network} runs without CUDA graphs, since it may do what they cannot replay.")
        return DevicePPO(task)
    except (RuntimeError, CardlabError) as error:
        # A capture that runs out of memory may fail again as it ends, and that second error hides the first.
        if not _FULL.search(f"{error} {error.__context__}"):
            raise
        raise CardlabError(
            f"the GPU has too little free memory for agent.envs={config.envs} × agent.rollout={config.rollout} "
            f"and agent.minibatch={config.minibatch}; lower them, or use device=cpu"
        ) from None


def why_games_stay_on_the_cpu(task: Task[PPOConfig]) -> str | None:
    if not all(portable.is_portable(game) for game in task.settings.variants(task.game)):
        return f"game={task.game.name} or its observation has no GPU kernels"
    if not rewards.is_built_in(task.reward):
        return "the reward is not a built-in one"
    if task.opponent:
        return "agent.opponent plays on the CPU"
    if torch.version.hip:
        return "the games' kernels are for NVIDIA's GPUs"
    if not _has_compiler():
        return "the cuda extra is not installed (pip install -c constraints.txt -e '.[cuda]')"
    return None


def _has_compiler() -> bool:
    return importlib.util.find_spec("numba_cuda") is not None
