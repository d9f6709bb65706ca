"""Time and peak memory of `cardlab train` at one and ten times a budget, and the time of `--help`.

python -m benchmarks.scaling
"""

import os
import subprocess
import sys
import tempfile
import time

RUNS = {"game=blackjack agent.games": 20_000_000, "game=lostcities agent.steps": 320_000}


def measure(*arguments: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [sys.executable, "-m", "cardlab", *arguments]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    print(f"--help: {measure('--help')[0]:.2f} s")
    for run, budget in RUNS.items():
        measure("train", *f"{run}=1".split(), "tracking.enabled=false", "evaluation.deals=2")  # compiles the kernels
        for size in (budget, 10 * budget):
            seconds, megabytes = measure(
                "train", *f"{run}={size}".split(), "tracking.enabled=false", "evaluation.deals=2"
            )
            print(f"{run}={size}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
