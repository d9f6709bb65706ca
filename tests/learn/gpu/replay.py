"""A stand-in for CUDA graphs on the CPU, with the same limits."""

from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from cardlab.learn.gpu.arrays import DeviceArray

LAUNCH = DeviceArray.launch


class Recorder(TorchDispatchMode):
    """Keeps each operation and kernel with the very tensors and numbers that it got."""

    def __init__(self):
        super().__init__()
        self.calls, self._in_kernel = [], False

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if not self._in_kernel:
            self.calls.append((function, args, kwargs or {}, result))
        return result

    def record(self, step):
        def launch(*arguments):
            self._in_kernel = True
            LAUNCH(*arguments)
            self._in_kernel = False
            self.calls.append((LAUNCH, arguments, {}, None))

        with self, patch.object(DeviceArray, "launch", launch):
            return step()


class Replays:
    """A step's Python runs only when it is captured. After that, what it did then is repeated in the same memory."""

    def capture(self, step):
        step()
        result = (recorder := Recorder()).record(step)

        @torch.no_grad()
        def replay():
            for function, args, kwargs, kept in recorder.calls:
                for old, new in zip(tree_leaves(kept), tree_leaves(function(*args, **kwargs)), strict=True):
                    if old is not None and old.data_ptr() != new.data_ptr():
                        old.data.copy_(new)
            return result

        return replay

    def side_by_side(self, first, second=()):
        for step in (*second, *first):  # The order must not matter.
            step()
