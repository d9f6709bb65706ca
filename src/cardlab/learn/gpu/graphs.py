"""CUDA graphs. A step of an iteration is many small operations, and Python is too slow to issue them one by one."""

import gc
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeVar

import torch

T = TypeVar("T")


class CudaGraphs:
    """Each step is captured once, and then replayed with one call.

    A replay repeats the same operations on the same addresses. So a step must have fixed shapes, read nothing
    back, and take every number that changes from a tensor. Its result is the same tensors each time, refilled.
    """

    def __init__(self) -> None:
        gc.collect()  # An earlier learner's graphs must not be destroyed in the middle of a capture.
        self._aside = torch.cuda.Stream()

    def capture(self, step: Callable[[], T]) -> Callable[[], T]:
        """A function that replays `step`. This runs `step` once."""
        # Graphs that are captured on one stream share its cuBLAS workspace, so they could not replay side by side.
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            step()  # Libraries start up and kernels load at their first use, which must come before the capture.
        with torch.cuda.graph(graph, stream=stream):  # It waits for the whole device first.
            result = step()

        def replay() -> T:
            graph.replay()
            return result

        return replay

    def side_by_side(self, first: Sequence[Callable[[], None]], second: Sequence[Callable[[], None]] = ()) -> None:
        """Start two sequences of replays, of which neither writes what the other uses. Later work waits for both."""
        self._aside.wait_stream(torch.cuda.current_stream())
        for own, other in zip_longest(first, second):
            if own:
                own()
            if other:
                with torch.cuda.stream(self._aside):
                    other()
        torch.cuda.current_stream().wait_stream(self._aside)
