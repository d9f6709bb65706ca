"""The checks and the timings on a GPU. A check raises an error if it fails, and otherwise says what it found."""

import dataclasses
import functools
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.gpu import recipes
from cardlab.agents.base import Baseline
from cardlab.arena.duel import Duel
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.gpu import check
from cardlab.learn.gpu.choice import gpu_learner
from cardlab.learn.gpu.learner import DevicePPO
from cardlab.learn.loop import Training
from cardlab.learn.ppo.learner import PPO

DEALS = 5000
SECONDS = 120  # the most that a recipe may train
WEAKEST = -5.0  # points a round. On the CPU the default recipe ends about 3 behind champion-0.1, and `heuristic` 20.
_STEP_TOLERANCE = 0.05  # of the length of an iteration's step. Rounding changes a few moves, and so the gradients.


def run(device: str, changes: Mapping[str, Any]) -> bool:
    """Returns whether every check passed. One that fails does not stop the others."""
    checks: dict[str, Callable[[str], str]] = {
        "kernels": kernels_agree,
        "update": update_agrees,
        "waits": waits_only_to_report,
        "resume": resumes,
        "games on the CPU": trains_with_games_on_the_cpu,
        "the default recipe": default_recipe,
        "experiment=gpu": functools.partial(large_recipe, changes=changes),
    }
    failed, began = [], time.perf_counter()
    for name, checked in checks.items():
        start = time.perf_counter()
        try:
            with threadpool_limits(1, "blas"):
                print(f"{name}: {checked(device)} ({time.perf_counter() - start:.0f} s)", flush=True)
        except Exception:
            print(f"{name}: FAILED\n{traceback.format_exc()}", flush=True)
            failed.append(name)
    print(
        f"{'FAILED: ' + ', '.join(failed) if failed else 'All checks passed'}, in {time.perf_counter() - began:.0f} s."
    )
    return not failed


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def kernels_agree(device: str) -> str:
    """The first use of a kernel compiles it, for the CPU and for the GPU."""
    for observation, network in recipes.VIEWS:
        task = recipes.task(None, device, observation, network=network)
        check.compare_with_cpu(task.game, task.settings, device)
    return f"{check.GAMES} games are the CPU's, under each of {len(recipes.VIEWS)} observations"


def update_agrees(device: str) -> str:
    """One gradient step on a whole rollout: replayed on the device, and run plainly on the CPU."""
    config = recipes.task(None).settings
    task = recipes.task(None, device, minibatch=config.envs * config.rollout)
    learners = gpu_learner(task), DevicePPO(dataclasses.replace(task, device="cpu"))
    start, errors = learners[1].state_dict(), []
    for learner in learners:
        learner.advance()
    for name in ("mean", "referee.mean", "weights", "referee.weights"):  # After one step, `mean` is the gradient.
        found, expected = (learner.state_dict()[name] - start[name] for learner in learners)
        errors.append(np.linalg.norm(found - expected) / np.linalg.norm(expected))
        _expect(errors[-1] < _STEP_TOLERANCE, f"the change in {name} differs from the CPU's by {errors[-1]:.1%}")
    return f"an iteration's gradients and steps are within {max(errors):.2%} of the CPU's"


def waits_only_to_report(device: str) -> str:
    learner = gpu_learner(recipes.task(None, device))
    assert isinstance(learner, DevicePPO), "the games are not on the device"
    torch.cuda.set_sync_debug_mode("error")
    try:
        learner.start_iteration()
    finally:
        torch.cuda.set_sync_debug_mode("default")
        torch.cuda.synchronize()
    return "the host starts a whole iteration without waiting for the device"


def resumes(device: str) -> str:
    task = recipes.task(None, device)
    unbroken, resumed, on_cpu = gpu_learner(task), gpu_learner(task), PPO(dataclasses.replace(task, device="cpu"))
    with tempfile.TemporaryDirectory() as folder:
        training = Training(unbroken, checkpoint := Path(folder, "checkpoint.npz"), {})
        unbroken.advance()
        training.save()
        for learner in (resumed, on_cpu):
            Training(learner, checkpoint, {})
    np.testing.assert_equal(on_cpu.state_dict(), unbroken.state_dict())
    for learner in (unbroken, resumed) * 3:
        learner.advance()
    np.testing.assert_equal(resumed.state_dict(), unbroken.state_dict())
    return "a resumed run gives the same bytes, and the CPU opens its checkpoint"


def trains_with_games_on_the_cpu(device: str) -> str:
    learner = gpu_learner(dataclasses.replace(recipes.task(None, device), opponent=Baseline("heuristic")))
    learner.advance()
    return f"against heuristic, {_rate(learner, 3):,.0f} turns a second"


def default_recipe(device: str) -> str:
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    found = _train(None, device, {}, "champion-0.1", 500_000)[0]
    return f"{found}; torch held at most {torch.cuda.max_memory_reserved() / 1e6:,.0f} MB (the target is a 2 GB GPU)"


def large_recipe(device: str, changes: Mapping[str, Any]) -> str:
    found, margin = _train("gpu", device, changes, "champion", 5_000_000)
    return f"{found} (level with it in {SECONDS} s: {'met' if margin['high'] >= 0 else 'MISSED'})"


def _rate(learner: PPO | DevicePPO, iterations: int) -> float:
    """Turns a second. An iteration ends with a wait for the device, so the clock sees all its work."""
    start, before = time.perf_counter(), learner.progress
    for _ in range(iterations):
        learner.advance()
    return (learner.progress - before) / (time.perf_counter() - start)


def _train(
    experiment: str | None, device: str, changes: Mapping[str, Any], rival: str, target: int
) -> tuple[str, dict[str, float]]:
    """A whole training and its margin against `rival`. A budget that would take too long is cut to fit."""
    task = recipes.task(experiment, device, **changes)
    steps = min(task.settings.steps, int(0.97 * SECONDS * _rate(gpu_learner(task), 3)))
    start = time.perf_counter()
    learner = gpu_learner(dataclasses.replace(task, settings=dataclasses.replace(task.settings, steps=steps)))
    set_up, rate = (
        time.perf_counter() - start,
        _rate(learner, learner.budget // (task.settings.envs * task.settings.rollout)),
    )
    duel = Duel(task.game, learner.agent(), recipes.shipped(rival))
    margin = duel.play(spawn(recipes.SEED, Purpose.ARENA, DEALS)).summary()["margin"]
    found = (
        f"{learner.budget:,} turns in {learner.budget / rate:.1f} s after {set_up:.1f} s of set-up, "
        f"{rate:,.0f} turns a second ({target:,} on an H100: {'met' if rate >= target else 'MISSED'}); "
        f"margin against {rival} {margin['mean']:+.2f} [{margin['low']:+.2f}, {margin['high']:+.2f}]"
    )
    _expect(margin["mean"] > WEAKEST or steps < task.settings.steps, f"the agent is too weak: {found}")
    return found, margin
