"""Training speed beside another checkout of cardlab: turns per CPU second on one thread.

python -m benchmarks.versus CHECKOUT [--iterations 60] [KEY=VALUE ...]

The two take turns, an iteration each, so a change in the machine's speed hits both.
"""

import argparse
import contextlib
import os
import subprocess
import sys
from pathlib import Path

_WARM_UP = 2  # iterations that are not timed, since the first compiles
_TRAINEE = """
import sys, time
from benchmarks.learners import training
iterate = training("game=lostcities", *sys.argv[1:])
for _ in sys.stdin:
    start = time.process_time()
    print(iterate(), time.process_time() - start, flush=True)
"""


def rates(checkouts: list[Path], iterations: int, overrides: list[str]) -> list[float]:
    turns, seconds = [0.0] * len(checkouts), [0.0] * len(checkouts)
    with contextlib.ExitStack() as stack:
        trainees = [stack.enter_context(_start(checkout, overrides)) for checkout in checkouts]
        for iteration in range(_WARM_UP + iterations):
            for i, trainee in enumerate(trainees):
                print(file=trainee.stdin, flush=True)
                if not (answer := trainee.stdout.readline().split()):
                    sys.exit(f"Training failed in {checkouts[i]}.")
                if iteration >= _WARM_UP:
                    turns[i], seconds[i] = turns[i] + int(answer[0]), seconds[i] + float(answer[1])
    return [done / spent for done, spent in zip(turns, seconds, strict=True)]


def _start(checkout: Path, overrides: list[str]) -> subprocess.Popen:
    environment, pipes = (
        os.environ | {"PYTHONPATH": str(checkout / "src")},
        dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
    )
    return subprocess.Popen(
        [sys.executable, "-c", _TRAINEE, *overrides], cwd=checkout, env=environment, text=True, **pipes
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("overrides", nargs="*", help="changes to the default recipe, for both")
    parser.add_argument("--iterations", type=int, default=60)
    arguments = parser.parse_intermixed_args()
    if not (arguments.checkout / "benchmarks" / "learners.py").exists() or arguments.iterations < 1:
        parser.error("give a checkout of cardlab 0.2 or later, and at least one iteration")
    checkouts = [Path(__file__).resolve().parents[1], arguments.checkout.resolve()]
    ours, theirs = rates(checkouts, arguments.iterations, arguments.overrides)
    print(f"{ours:,.0f} turns per CPU second here, {theirs:,.0f} in {arguments.checkout}: {ours / theirs:.2f}×")
