"""How soon a review has its first verdict, and its last. The coach starts cold, as in a new process.

python -m benchmarks.review [GAME]
"""

import argparse
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.lostcities.coach import advice
from cardlab.lostcities.coach.review import review
from cardlab.lostcities.records.saved import load_record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", nargs="?", type=Path, default=Path("tests/data/v1/game.json"))
    record, coach = load_record(parser.parse_args().game), advice.adviser(load("champion"))
    clocks = [(time.perf_counter(), time.process_time())]
    with threadpool_limits(1):
        result = review(record, coach, lambda _: clocks.append((time.perf_counter(), time.process_time())))
    for title, turn in (("first verdict", result["moves"][0]["turn"]), (f"all {len(result['moves'])}", -1)):
        wall, cpu = (now - start for now, start in zip(clocks[turn], clocks[0], strict=True))
        print(f"{title}: {wall:.1f} s, with {cpu:.1f} s of CPU time")


if __name__ == "__main__":
    main()
