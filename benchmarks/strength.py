"""Time to strength: Lost Cities' default recipe against release 0.1's champion, timed beside PPO's plain settings.

python -m benchmarks.strength [--seeds 3] [--whole] [KEY=VALUE ...]

The two learners take turns on one thread, so a change in the machine's speed hits both. A turn costs the plain
learner the same throughout, so it plays only a sample of them, and its time is scaled to its budget.
With --whole it trains to its end and is judged too.
"""

import argparse
import statistics
import time
from typing import Any

import cardlab
from benchmarks.learners import learner
from cardlab.arena.duel import Duel
from cardlab.games.streams import Purpose, spawn

YARDSTICK = "champion-0.1"  # It stays the same when the shipped champion changes.
DEALS = 5000
FIRST_SEED = 11  # The recipe was tuned on other seeds and other deals.


def train(trainees: list[Any], until: list[int]) -> list[float]:
    """The CPU seconds that each takes for its whole budget. The first iteration, which may compile, is not timed."""
    for trainee in trainees:
        trainee.advance()
    seconds, starts = [0.0] * len(trainees), [trainee.progress for trainee in trainees]
    while True:
        done, i = min((trainee.progress / until[i], i) for i, trainee in enumerate(trainees))
        if done >= 1:
            return [s * t.budget / (t.progress - start) for s, t, start in zip(seconds, trainees, starts, strict=True)]
        start = time.process_time()
        trainees[i].advance()
        seconds[i] += time.process_time() - start


def margin(trainee: Any, seed: int) -> dict[str, float]:
    duel = Duel(trainee.task.game, trainee.agent(), cardlab.load(YARDSTICK))
    return duel.play(spawn(seed, Purpose.ARENA, DEALS)).summary()["margin"]


def describe(found: dict[str, float]) -> str:
    return "margin against champion 0.1 {mean:+.2f} [{low:+.2f}, {high:+.2f}]".format(**found)


def report(seeds: int, whole: bool = False, overrides: tuple[str, ...] = ()) -> None:
    margins, shares = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        tuned, plain = (learner("game=lostcities", f"seed={seed}", *more) for more in (overrides, ["~tuning"]))
        seconds, plain_seconds = train([tuned, plain], [tuned.budget, plain.budget if whole else tuned.budget // 4])
        margins.append(margin(tuned, seed))
        shares.append(seconds / plain_seconds)
        judged = f", {describe(margin(plain, seed))}" if whole else ""
        print(f"seed {seed}: {seconds:.0f} CPU s, {describe(margins[-1])}; plain PPO {plain_seconds:.0f} CPU s{judged}")
    mean = statistics.mean(found["mean"] for found in margins)
    print(
        f"time to strength: margin {mean:+.2f} in 1/{1 / statistics.mean(shares):.1f} of plain PPO's time", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("overrides", nargs="*", help="changes to the default recipe")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--whole", action="store_true")
    arguments = parser.parse_args()
    report(arguments.seeds, arguments.whole, tuple(arguments.overrides))
