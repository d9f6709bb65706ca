"""The learners that the benchmarks time."""

from typing import Any

from benchmarks.peers import Work
from cardlab.workflow.config import compose
from cardlab.workflow.runs import learning, named_agents


def learner(*overrides: str) -> Any:
    """On one thread of the CPU, unless the overrides say otherwise."""
    config = compose.compose(["threads=1", "device=cpu", *overrides])
    return learning.prepare(config, named_agents.check(config))


def training(*overrides: str) -> Work:
    trainee = learner(*overrides)

    def work() -> int:
        before = trainee.progress
        trainee.advance()
        return trainee.progress - before

    return work
