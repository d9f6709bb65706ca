"""What this machine can give a run: memory, and a GPU."""

import contextlib
import functools
import platform
import uuid
from collections.abc import Iterator
from pathlib import Path

import filelock
import psutil

from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow.config.schema import Config

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_memory(config: Config) -> None:
    """Refuse a training that cannot fit. Linux would grant the memory, and kill the process once it is used."""
    needed, free = config.agent.memory(config.game), _free_memory()
    if needed.size > max(free, 0):
        raise CardlabError(
            f"{needed.cause} needs at least {needed.size / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free; lower one of them"
        )


def _free_memory() -> int:
    process, limits = psutil.Process(), [psutil.virtual_memory().available + psutil.swap_memory().free]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        limits.append(cap - process.memory_info().vms)
    with contextlib.suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()) - process.memory_info().rss)
    return min(limits)


def wants_gpu(config: Config) -> bool:
    return config.agent.takes_gpu and config.device != "cpu"


def device_for(config: Config) -> str:
    if not wants_gpu(config):
        return "cpu"
    import torch

    if torch.cuda.is_available() and _gpu_works():
        return f"cuda:{torch.cuda.current_device()}"
    if config.device == "cuda":
        raise CardlabError("device=cuda, but torch finds no CUDA device that it can use; use device=auto or device=cpu")
    return "cpu"


@functools.cache
def _gpu_works() -> bool:
    """torch calls a GPU available even if it has no kernels for it."""
    import torch

    try:
        return bool((torch.ones(1, device="cuda") + 1).item())
    except RuntimeError as error:
        say(f"note: this torch cannot use the GPU ({str(error).splitlines()[0][:120]}), so only the CPU can train.")
        return False


@contextlib.contextmanager
def least_busy_gpu(config: Config, claims: Path) -> Iterator[None]:
    """Train on the GPU that the fewest trials of a sweep are using. Each has a file in `claims` while it runs."""
    if not wants_gpu(config):
        yield
        return
    import torch

    with filelock.FileLock(claims / "lock"):
        loads = [len(list(claims.glob(f"{gpu}.*"))) for gpu in range(torch.cuda.device_count())]
        gpu = loads.index(min(loads)) if loads else 0
        (claim := claims / f"{gpu}.{uuid.uuid4().hex}").touch()
    try:
        if len(loads) > 1:
            torch.cuda.set_device(gpu)
        yield
    finally:
        torch.cuda.empty_cache()  # This worker's next trial may get another GPU.
        claim.unlink()


def describe_device(config: Config) -> str:
    if (device := device_for(config)) == "cpu":
        return f"cpu {platform.machine()}"
    import torch

    return f"cuda {torch.cuda.get_device_name(device)}"
