"""The learners that the benchmarks time, and how they are timed."""

import statistics
import time
from collections.abc import Callable, Mapping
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


def rates(works: Mapping[str, Work], rounds: int, clock: Callable[[], float] = time.process_time) -> dict[str, float]:
    """Median rates. The contestants take turns, so a change in the machine's speed hits them all."""
    seen: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + rounds):
        for name, work in works.items():
            start = clock()
            seen[name].append(work() / (clock() - start))
    return {name: statistics.median(values[1:]) for name, values in seen.items()}  # The first round warms up.
