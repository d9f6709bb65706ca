"""Every kernel, built to machine code without a GPU."""

import time
from typing import Any
from unittest.mock import patch

from benchmarks.gpu import recipes
from cardlab.core.jit import PORTABLE, Portable
from cardlab.learn.gpu import compiler, driver
from cardlab.learn.gpu.learner import DevicePPO

ARCHITECTURES = "sm_75", "sm_90"  # the oldest GPU that CUDA 13 supports, and the H100


def launches() -> dict[tuple[Portable, tuple[Any, ...]], int]:
    """The kernels and argument types that training launches, each with the number of parameters that it is given.

    They are found by training on torch's `meta` device, whose tensors have shapes and no values.
    """
    found = {}

    def note(kernel: Portable, _: int, arguments: list[driver.Argument]) -> None:
        found[kernel, driver.signature(arguments)] = len(driver.parameters(arguments))

    with patch.object(driver, "launch", note), patch("torch._fused_adam_"):  # It has no `meta` version.
        for observation, network in recipes.VIEWS:
            DevicePPO(recipes.task(None, "meta", observation, network=network, rollout=4)).start_iteration()
    return found


def build_all() -> bool:
    """Returns whether all is well. Nothing comes from the cache."""
    found, start = launches(), time.perf_counter()
    launched = {kernel for kernel, _ in found}
    faults = [f"{_name(kernel)} is never launched" for kernel in PORTABLE if kernel not in launched]
    for (kernel, types), parameters in found.items():
        built = {name: compiler.assemble(compiler.translate(kernel, types), name) for name in ARCHITECTURES}
        sizes = ", ".join(f"{len(own.machine_code) / 1e3:.0f} KB for {name}" for name, own in built.items())
        print(f"{_name(kernel):<40}{sizes}", flush=True)
        if any(own.parameters != parameters for own in built.values()):
            faults.append(f"{_name(kernel)} does not take the {parameters} parameters that it is launched with")
    print(*faults or [f"{len(found)} kernels built in {time.perf_counter() - start:.0f} s"], sep="\n")
    return not faults


def _name(kernel: Portable) -> str:
    return f"{kernel.function.__module__.split('.', 2)[2]}.{kernel.function.__name__}"
