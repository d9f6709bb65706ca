"""Drives a learner through its budget: curves, checkpoints, and a clean stop on Ctrl-C."""

import contextlib
import math
import numbers
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents.trained.files import Trained
from cardlab.core import storage
from cardlab.core.errors import CardlabError, TrainingError, shown
from cardlab.learn.base import Learner, Metrics, migrated

CHECKPOINT = storage.Format("cardlab checkpoint", 1)
_POINTS = 100  # on a curve, whatever the budget, so that memory does not grow with it
_POINTS_PER_MEASUREMENT = 5


class Interrupted(KeyboardInterrupt):
    """Training was asked to stop, and has saved itself."""


@dataclass
class Curves:
    """Each row has a `step` and the mean of every metric since the row before."""

    rows: list[Metrics] = field(default_factory=list)
    pending: dict[str, list[float]] = field(default_factory=dict)  # name -> [sum, count]

    def add(self, metrics: Metrics) -> None:
        for name, value in metrics.items():
            total, count = self.pending.get(name, (0.0, 0))
            self.pending[name] = [total + value, count + 1]

    def close_row(self, step: int, measured: Metrics) -> None:
        row = {name: total / count for name, (total, count) in self.pending.items()} | measured | {"step": step}
        self.rows.append(dict(sorted(row.items())))
        self.pending = {}


class Training:
    """A learner and its checkpoint file. If the file exists, training carries on from it.

    `identity` describes the run; a checkpoint of another identity is refused.
    """

    def __init__(self, learner: Learner, checkpoint: Path, identity: Mapping[str, Any]) -> None:
        self.learner, self.checkpoint, self.identity = learner, checkpoint, identity
        self.curves = Curves()
        _check(learner)
        if checkpoint.exists():
            self._restore()

    def run(
        self, measure: Callable[[Trained], Metrics], sink: Callable[[int, list[Metrics]], None], every: float
    ) -> None:
        """Train to the end of the budget, saving every `every` seconds.

        `measure` grades the agent for the curves. `sink` hears the progress and the curves after each step.
        """
        learner, saved_at = self.learner, time.monotonic()
        with _stop_requests() as stop:
            while learner.progress < learner.budget:
                before = learner.progress * _POINTS // learner.budget
                self.curves.add(_advance(learner))
                point = learner.progress * _POINTS // learner.budget
                if point > before:
                    due = point // _POINTS_PER_MEASUREMENT > before // _POINTS_PER_MEASUREMENT or before == 0
                    self.curves.close_row(learner.progress, measure(learner.agent()) if due else {})
                sink(learner.progress, self.curves.rows)
                if stop.is_set() or time.monotonic() - saved_at >= every:
                    if getattr(learner, "healthy", True):
                        self.save()
                        saved_at = time.monotonic()
                    if stop.is_set():
                        raise Interrupted
            self.save()

    def save(self) -> None:
        meta = {"identity": self.identity, "rows": self.curves.rows, "pending": self.curves.pending}
        storage.write_archive(self.checkpoint, CHECKPOINT, meta, _state(self.learner))

    def _restore(self) -> None:
        advice = "move it away to train from the start"
        try:
            meta, arrays = storage.read_archive(self.checkpoint, CHECKPOINT)
        except CardlabError as error:
            raise CardlabError(f"{error}\nIt is left as it was; {advice}.") from None
        identity = migrated(stored) if isinstance(stored := meta.get("identity"), dict) else None
        if identity:
            identity.pop("device", None)  # A checkpoint moves between devices.
        foreign = CardlabError(f"{self.checkpoint} is of another configuration; {advice}")
        if not _agrees(identity, self.identity):
            raise foreign
        # A learner's state may grow, as an optimizer's does at its first step, so it is compared once it is loaded.
        fresh, name = _layout(_state(self.learner)), type(self.learner).__name__
        try:
            self.learner.load_state_dict(arrays)
        except (KeyError, IndexError, ValueError, RuntimeError):
            if _layout(arrays) == fresh:
                raise
            raise foreign from None
        if _layout(arrays) != _layout(loaded := _state(self.learner)):
            raise foreign
        lost = [key for key, array in arrays.items() if ((array != loaded[key]) & (array == array)).any()]
        if lost or not self.learner.progress:
            raise CardlabError(f"{name}.load_state_dict does not restore {lost[0] if lost else 'progress'}")
        self.curves = Curves(meta["rows"], meta["pending"])


def _check(learner: Learner) -> None:
    """Name what a learner lacks before it trains, not after."""
    name = type(learner).__name__
    for attribute, least in (("progress", 0), ("budget", 1)):
        if not isinstance(value := getattr(learner, attribute, None), numbers.Integral) or int(value) < least:
            raise CardlabError(f"{name} lacks {attribute}, a whole number of at least {least} that __init__ sets")
    if not isinstance(agent := learner.agent(), Trained):
        raise CardlabError(
            f"{name}.agent must return a NetworkAgent, a StrategyAgent or a TableAgent, not {type(agent).__name__}"
        )
    _state(learner)


def _advance(learner: Learner) -> Metrics:
    name, before = type(learner).__name__, learner.progress
    metrics = learner.advance()
    learner.progress = int(learner.progress)
    if learner.progress <= before:
        raise CardlabError(f"{name}.advance must add what it has trained to self.progress")
    try:
        metrics = {key: float(value) for key, value in metrics.items()}
    except (AttributeError, TypeError, ValueError):
        raise CardlabError(f"{name}.advance must return a dict of numbers, not {shown(metrics)}") from None
    for key in (key for key, value in metrics.items() if not math.isfinite(value)):
        raise TrainingError(f"{name}.advance gave {key} = {metrics[key]} at step {learner.progress:,}")
    return metrics


def _state(learner: Learner) -> dict[str, np.ndarray]:
    name, state = type(learner).__name__, learner.state_dict()
    if not isinstance(state, Mapping):
        raise CardlabError(f"{name}.state_dict must return a dict of NumPy arrays, not {shown(state)}")
    arrays = {key: np.asarray(value) for key, value in state.items()}
    for key, array in arrays.items():
        if array.dtype.hasobject or key in ("meta", "file", "allow_pickle"):
            problem = "must be a NumPy array or a number" if array.dtype.hasobject else "needs another name"
            raise CardlabError(f"{name}.state_dict()[{key!r}] {problem}")
    return arrays


def _agrees(stored: Any, current: Any) -> bool:
    """Equality, except that a later release may have added keys."""
    if isinstance(stored, dict) and isinstance(current, Mapping):
        return all(key in current and _agrees(value, current[key]) for key, value in stored.items())
    return stored == current


def _layout(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    return {name: (array.shape, array.dtype) for name, array in arrays.items()}


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that a step is never cut in half."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
