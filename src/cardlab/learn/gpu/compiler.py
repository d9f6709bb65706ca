"""From a portable kernel to a GPU's machine code. It needs the `cuda` extra, but no GPU and no driver.

numba-cuda translates the kernel to PTX, NVIDIA's portable assembly, and nvJitLink builds that for one GPU.
"""

import functools
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import joblib
import numba_cuda
import numpy as np
from cuda.bindings import nvjitlink
from llvmlite import ir
from numba import cuda
from numba.cuda.target import CUDATargetContext

from cardlab.core.jit import Portable, inline

_OLDEST_GPU = 7, 5  # the oldest compute capability of CUDA 13. Its PTX builds for every later one.
_GLOBAL_MEMORY = 1  # an address space of NVVM
_grid: Any = cuda.grid  # Its annotations count the typing context as an argument.


class Built(NamedTuple):
    entry: str  # the kernel's name in the machine code
    parameters: int
    machine_code: bytes


def build(kernel: Portable, types: tuple[Any, ...], architecture: str) -> Built:
    """It is cached beside the kernel's CPU code, in the folder that is named after the kernel's sources."""
    cached = joblib.Memory(kernel.cache_folder, verbose=0).cache(_build, ignore=["kernel", "types"])
    name = f"{kernel.function.__name__}{types}"
    return cached(kernel, types, architecture, (name, numba_cuda.__version__, Path(__file__).read_bytes()))


def _build(kernel: Portable, types: tuple[Any, ...], architecture: str, key: object) -> Built:
    return assemble(translate(kernel, types), architecture)


@functools.cache
def translate(kernel: Portable, types: tuple[Any, ...]) -> str:
    """The kernel as PTX, with one thread for each round of its `each` loop."""
    source = kernel.function
    function = FunctionType(source.__code__, source.__globals__ | {"each": _own_round}, source.__name__)
    with _adapted_numba():
        return cuda.compile_ptx(function, types, cc=_OLDEST_GPU)[0]


def assemble(ptx: str, architecture: str) -> Built:
    """`architecture` is a name such as sm_90."""
    linker, source = nvjitlink.create(1, [f"-arch={architecture}"]), ptx.encode()
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, source, len(source), "kernel.ptx")
        nvjitlink.complete(linker)
        nvjitlink.get_linked_cubin(linker, code := bytearray(nvjitlink.get_linked_cubin_size(linker)))
    finally:
        nvjitlink.destroy(linker)
    ((entry, parameters),) = re.findall(r"\.entry (\w+)\(([^)]*)\)", ptx)
    return Built(entry, parameters.count(".param"), bytes(code))


@inline
def _own_round(rounds: int) -> range:
    thread = _grid(1)
    return range(thread, min(thread + 1, rounds))


@contextmanager
def _adapted_numba() -> Iterator[None]:
    """Three changes for which numba-cuda has no option."""
    device = SimpleNamespace(compute_capability=_OLDEST_GPU)
    with (
        # Its first compilation looks up this function, which NumPy 2.5 has removed.
        patch.object(np, "row_stack", getattr(np, "row_stack", lambda arrays: np.vstack(arrays)), create=True),
        # It would ask the driver which GPU to compile a helper for.
        patch("numba.cuda.dispatcher.get_current_device", lambda: device),
        patch.object(CUDATargetContext, "make_constant_array", _table_in_global_memory),
    ):
        yield


def _table_in_global_memory(context: Any, builder: Any, kind: Any, table: np.ndarray) -> Any:
    """A look-up table, stored once however many functions read it.

    numba-cuda would copy it into constant memory at each use. That memory holds only 64 KB, and it serves
    the threads of a warp one after another when they read different entries, as different games do.
    """
    content = table.tobytes("A")
    name, array = f"table_{hashlib.sha256(content).hexdigest()[:16]}", ir.ArrayType(ir.IntType(8), len(content))
    if (variable := builder.module.globals.get(name)) is None:
        variable = ir.GlobalVariable(builder.module, array, name, _GLOBAL_MEMORY)
        variable.initializer, variable.linkage = array(bytearray(content)), "linkonce_odr"
        variable.global_constant, variable.align = True, 16
    view = context.make_array(kind)(context, builder)
    shape, strides = ([ir.IntType(64)(number) for number in numbers] for numbers in (table.shape, table.strides))
    data = builder.bitcast(builder.addrspacecast(variable, ir.IntType(8).as_pointer()), view.data.type)
    context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=table.itemsize, meminfo=None)
    return view._getvalue()
