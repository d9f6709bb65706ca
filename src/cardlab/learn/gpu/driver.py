"""Launching a portable kernel on torch's current CUDA stream, where a graph's capture records it.

A kernel gets the tensors' addresses and nothing is copied. Going through the CUDA array interface
instead would leave the order of work to a second library's streams, and its waits would break a capture.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
import torch

from cardlab.core.errors import CardlabError
from cardlab.core.jit import Portable

_BLOCK = 32  # One warp. There are few games and each takes long, so they are spread over all the multiprocessors.


class Array(NamedTuple):
    """An array in a device's memory. Strides are in bytes."""

    address: int
    dtype: np.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    contiguous: bool


Argument = Array | int | float


def signature(arguments: Sequence[Argument]) -> tuple[Any, ...]:
    """Numba's types of a kernel's arguments."""
    return tuple(
        numba.types.Array(numba.from_dtype(own.dtype), len(own.shape), "C" if own.contiguous else "A")
        if isinstance(own, Array)
        else (numba.float64 if isinstance(own, float) else numba.int64)
        for own in arguments
    )


def parameters(arguments: Sequence[Argument]) -> np.ndarray:
    """What a kernel's entry point takes, eight bytes each. Numba spreads an array over several, two of them unused."""
    words: list[int] = []
    for own in arguments:
        if isinstance(own, Array):
            words += [0, 0, math.prod(own.shape), own.dtype.itemsize, own.address, *own.shape, *own.strides]
        else:
            words.append(int(np.float64(own).view(np.int64)) if isinstance(own, float) else own)
    return np.array(words, np.int64)


def launch(kernel: Portable, games: int, arguments: Sequence[Argument]) -> None:
    """It does not wait. The first launch of a kernel compiles and loads it, which a capture does not allow."""
    function, words = _load(kernel, signature(arguments), torch.cuda.current_device()), parameters(arguments)
    addresses = words.ctypes.data + words.itemsize * np.arange(len(words), dtype=np.int64)
    grid, block, stream = (math.ceil(games / _BLOCK), 1, 1), (_BLOCK, 1, 1), torch.cuda.current_stream().cuda_stream
    _call("cuLaunchKernel", function, *grid, *block, 0, stream, addresses.ctypes.data, 0)


@functools.cache
def _load(kernel: Portable, types: tuple[Any, ...], device: int) -> Any:
    from cardlab.learn.gpu import compiler

    major, minor = torch.cuda.get_device_capability(device)
    built = compiler.build(kernel, types, f"sm_{major}{minor}")
    torch.cuda.synchronize()  # Any call of the CUDA runtime makes torch's context current for the driver's calls.
    (module,) = _call("cuModuleLoadData", built.machine_code)
    (function,) = _call("cuModuleGetFunction", module, built.entry.encode())
    return function


def _call(name: str, *arguments: Any) -> list[Any]:
    from cuda.bindings import driver

    status, *results = getattr(driver, name)(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise CardlabError(f"the GPU's driver answered {name} with {status.name}; device=cpu trains without it")
    return results
