"""Process-wide settings that training needs to run at full speed."""

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

from cardlab.learn.base import Task
from cardlab.learn.ppo.config import PPOConfig

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # from glibc's malloc.h


@contextlib.contextmanager
def single_threaded() -> Iterator[None]:
    """Threads take whole shards, which beats splitting each small product. The caller's setting comes back."""
    previous = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(previous)


@contextlib.contextmanager
def gpu_settings(task: Task[PPOConfig]) -> Iterator[None]:
    """Products in the precision that was asked for, and only those cuDNN kernels that repeat their results."""
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    previous = matmul.fp32_precision, cudnn.deterministic
    matmul.fp32_precision = "tf32" if task.settings.precision == "tfloat32" else previous[0]
    cudnn.deterministic = True
    try:
        yield
    finally:
        matmul.fp32_precision, cudnn.deterministic = previous


def thread_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))


def keep_freed_memory() -> None:
    """glibc hands freed activations back to the system, and then faults them in again page by page."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError, AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            mallopt(_M_TRIM_THRESHOLD, 256 << 20)
            mallopt(_M_TOP_PAD, 64 << 20)
