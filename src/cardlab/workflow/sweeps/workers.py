"""The processes of a parallel sweep: they stop when their driver asks, and they end when it dies.

The driver keeps a file in place for as long as it wants work done, and a thread in each worker watches that file and
the driver. A stop reaches the task as SIGTERM, at which training saves itself as it does in a single run.
"""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

import joblib
import psutil

T = TypeVar("T")

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_WANTED = "wanted"
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 60  # for a task to save itself, once the driver has died

_busy = threading.Lock()  # In a worker, this is held while a task runs.


class Unfinished(Enum):
    """What stands in for the result of a task that did not end."""

    NOT_BEGUN = auto()
    STOPPED = auto()  # It was interrupted, and has cleaned up.
    KILLED = auto()  # Its process died.


def run(
    tasks: Sequence[Callable[[], T]], processes: int, if_orphaned: Callable[[], None]
) -> tuple[list[T | Unfinished], bool]:
    """Each task's result, and whether Ctrl-C or SIGTERM stopped the work. A second such signal kills the workers.

    One worker's death ends them all. If the driver dies, a worker that was at work calls `if_orphaned` before it ends.
    """
    results: dict[int, T | Unfinished] = {}
    with tempfile.TemporaryDirectory(prefix="cardlab-sweep-") as scratch:
        wanted = Path(scratch, _WANTED)
        wanted.touch()
        with _stopping(wanted), contextlib.suppress(BrokenExecutor, KeyboardInterrupt):
            parallel = joblib.Parallel(
                max(2, processes),  # With one, joblib would work in the driver itself.
                backend="loky",
                batch_size=1,
                return_as="generator_unordered",
                initializer=_begin,
                initargs=(os.getpid(), wanted),
            )
            calls = (joblib.delayed(_work)(n, task, os.getpid(), wanted, if_orphaned) for n, task in enumerate(tasks))
            for number, result in parallel(calls):
                results[number] = result
        begun = {int(path.stem) for path in Path(scratch).glob("*.begun")}
        lost = [Unfinished.KILLED if number in begun else Unfinished.NOT_BEGUN for number in range(len(tasks))]
        stopped = not wanted.exists() or any(result is Unfinished.STOPPED for result in results.values())
        return [results.get(number, fate) for number, fate in enumerate(lost)], stopped


@contextlib.contextmanager
def _stopping(wanted: Path) -> Iterator[None]:
    """In the driver. At an exception joblib kills its workers, so the first signal only asks them to stop."""

    def stop(*_: object) -> None:
        if not wanted.exists():
            raise KeyboardInterrupt
        wanted.unlink()

    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _begin(driver: int, wanted: Path) -> None:
    def interrupt(*_: object) -> None:
        # Ctrl-C reaches a worker twice, from the terminal and from the driver. The first starts the cleaning up.
        if _busy.locked() and not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt

    for number in _SIGNALS:
        signal.signal(number, interrupt)
    threading.Thread(target=_watch, args=(driver, wanted), daemon=True).start()


def _watch(driver: int, wanted: Path) -> None:
    while _is_alive(driver) and wanted.exists():
        time.sleep(_POLL_SECONDS)
    signal.raise_signal(signal.SIGTERM)
    while _is_alive(driver):
        time.sleep(_POLL_SECONDS)
    deadline = time.monotonic() + _GRACE_SECONDS
    while _busy.locked() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    shutil.rmtree(wanted.parent, ignore_errors=True)
    os._exit(1)


def _work(
    number: int, task: Callable[[], T], driver: int, wanted: Path, if_orphaned: Callable[[], None]
) -> tuple[int, T | Unfinished]:
    with _busy:
        try:
            if not (wanted.exists() and _is_alive(driver)):
                return number, Unfinished.NOT_BEGUN
            wanted.with_name(f"{number}.begun").touch()
            return number, task()
        except KeyboardInterrupt:
            if not _is_alive(driver):
                if_orphaned()
            return number, Unfinished.STOPPED


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
