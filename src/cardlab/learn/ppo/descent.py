"""One network's gradient steps, to which several threads contribute without a thread that leads them."""

import threading
from collections.abc import Callable, Sequence

import torch

from cardlab.learn.ppo.passes import Gradient


class Descent:
    """Each step needs a gradient from every shard. The first thread that needs the step's result takes it.

    That is the thread which is ahead. The others meanwhile contribute to another network's descent, and so catch up.
    """

    def __init__(
        self,
        gradient: Callable[[int, int], Gradient],
        apply: Callable[[Sequence[Sequence[torch.Tensor]]], None],
        steps: int,
        shards: int,
    ) -> None:
        """`gradient` takes the number of a step and that of a shard. `apply` takes each shard's gradient, in order."""
        self._gradient, self._apply, self.steps, self._shards = gradient, apply, steps, shards
        self._parts: dict[int, Gradient] = {}
        self._metrics: list[torch.Tensor] = []
        self._taken, self._abandoned, self._changed = 0, False, threading.Condition()

    def contribute(self, step: int, shard: int) -> None:
        if self.reach(step):
            part = self._gradient(step, shard)
            with self._changed:
                self._parts[shard] = part
                self._changed.notify_all()

    def reach(self, step: int) -> bool:
        """Return once so many steps are taken, or with False if they never will be."""
        with self._changed:
            self._changed.wait_for(lambda: self._taken == step or len(self._parts) == self._shards or self._abandoned)
            if self._taken < step and not self._abandoned:
                gradients, metrics = zip(*map(self._parts.pop, range(self._shards)), strict=True)
                self._apply(gradients)
                self._metrics += metrics
                self._taken += 1
            return not self._abandoned

    def abandon(self) -> None:
        """Let no thread wait for a step that will never be taken."""
        with self._changed:
            self._abandoned = True
            self._changed.notify_all()

    def mean_metrics(self) -> list[float]:
        return torch.stack(self._metrics).mean(0).tolist()


def take_part(descents: Sequence[Descent], shards: Sequence[int]) -> None:
    """One thread's work: the gradients of these shards, for a step of each descent in turn."""
    try:
        for step in range(max(descent.steps for descent in descents)):
            for descent in descents:
                for shard in shards if step < descent.steps else ():
                    descent.contribute(step, shard)
        for descent in descents:
            descent.reach(descent.steps)
    except BaseException:
        for descent in descents:
            descent.abandon()
        raise
