"""Process-wide settings that training needs to run at full speed."""

import contextlib
import ctypes
import sys

import torch

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # from glibc's malloc.h


def prepare() -> None:
    torch.set_num_threads(1)  # Threads take whole shards, which beats splitting each small product.
    if sys.platform == "linux":
        # glibc hands freed activations back to the system, and then faults them in again page by page.
        with contextlib.suppress(OSError, AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            mallopt(_M_TRIM_THRESHOLD, 256 << 20)
            mallopt(_M_TOP_PAD, 64 << 20)
