"""What a second core adds to one training, beside the most that it can add: a second, separate run.

python -m benchmarks.threads [--rounds 20]

It goes by the clock, so it needs two idle cores.
"""

import argparse
import functools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from threadpoolctl import threadpool_limits

from benchmarks.learners import rates, training
from benchmarks.peers import Work

_ITERATIONS = 4  # in one timing


@functools.cache
def _several_iterations(threads: int = 1) -> Work:
    iterate = training("game=lostcities", f"threads={threads}")
    return lambda: sum(iterate() for _ in range(_ITERATIONS))


def _alone(_: int) -> int:
    return _several_iterations()()


def report(rounds: int) -> None:
    works = {"one thread": _several_iterations(1), "two threads": _several_iterations(2)}
    works["one thread"]()  # It compiles the kernels, which the other processes then load.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), _alone, (0,)) as pool, threadpool_limits(1):
        works["two separate runs"] = lambda: sum(pool.map(_alone, range(2)))
        measured = rates(works, rounds, time.perf_counter)
    for name, rate in measured.items():
        print(f"default PPO, {name:<21}{rate:>12,.0f} turns per wall second  {rate / measured['one thread']:.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=20)
    report(parser.parse_args().rounds)
