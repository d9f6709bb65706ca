"""Threads that share the gradient steps of two networks."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from cardlab.learn.ppo.descent import Descent, take_part
from cardlab.learn.ppo.passes import Gradient

SHARDS = 5


def descent(steps, log, fails_at=None):
    def gradient(step, shard):
        if (step, shard) == fails_at:
            raise RuntimeError("no gradient")
        return Gradient([(step, shard, len(log))], torch.tensor([float(step)]))

    return Descent(gradient, log.append, steps, SHARDS)


def run(descents, threads):
    with ThreadPoolExecutor(threads) as pool:
        tasks = [pool.submit(take_part, descents, range(first, SHARDS, threads)) for first in range(threads)]
    return [task.exception() for task in tasks if task.exception()]


@pytest.mark.parametrize("threads", [1, 2, 3, 5])
def test_each_step_gets_every_shards_gradient_at_the_weights_of_the_step_before(threads):
    logs = {40: [], 7: []}
    descents = [descent(steps, log) for steps, log in logs.items()]
    assert not run(descents, threads)
    for own, (steps, log) in zip(descents, logs.items(), strict=True):
        assert log == [tuple([(step, shard, step)] for shard in range(SHARDS)) for step in range(steps)]
        assert own.mean_metrics() == [(steps - 1) / 2]


def test_a_thread_that_fails_leaves_no_other_waiting():
    log = []
    (error,) = run([descent(9, []), descent(9, log, fails_at=(4, 2))], 3)
    assert str(error) == "no gradient" and len(log) == 4
