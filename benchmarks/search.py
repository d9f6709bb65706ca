"""What search adds to its own network, and how long it takes a move. Each process plays on one thread.

python -m benchmarks.search [AGENT] [--deals 300] [--seed 0] [--processes 2]
"""

import argparse
import time

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.agents.search import Search
from cardlab.arena.duel import Duel
from cardlab.arena.intervals import mean_interval, rate_interval
from cardlab.arena.text import percent, points
from cardlab.games.base import Game, States
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.progress import progress_bar


class TimedSearch(Search):
    seconds: list[float]

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        start = time.perf_counter()
        moves = super().choose(game, states, streams)
        self.seconds.append(time.perf_counter() - start)
        return moves


def play(name: str, deals: np.ndarray, seed: int) -> tuple[list[float], list[float], list[float]]:
    """Each pair's margin and share, and each move's seconds."""
    game, network = LostCities(), load(name)
    search = TimedSearch(network, seed)
    with threadpool_limits(1):
        search.seconds = []
        search.analyse(game, game.new(deals[:1]))  # loads the kernels and counts the beliefs
        summaries = [Duel(game, search, network).play(deal).summary() for deal in deals[:, None]]
    return [s["margin"]["mean"] for s in summaries], [s["win_rate"]["mean"] for s in summaries], search.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    pieces = np.array_split(spawn(arguments.seed, Purpose.ARENA, arguments.deals), -(-arguments.deals // 10))
    jobs = (delayed(play)(arguments.agent, piece, arguments.seed) for piece in pieces)
    results = []
    with progress_bar("search", arguments.deals, "pairs") as bar:
        for result in Parallel(arguments.processes, return_as="generator")(jobs):
            results.append(result)
            bar.update(len(result[0]))
    margins, shares, seconds = (np.concatenate(column) for column in zip(*results, strict=True))
    rate, margin = rate_interval(shares)._asdict(), mean_interval(margins)._asdict()
    print(f"{len(margins)} pairs: search wins {percent(rate)}, margin {points(margin)}")
    usual, most = np.quantile(seconds, [0.99, 1])
    print(f"seconds a move: mean {seconds.mean():.2f}, 99% within {usual:.2f}, most {most:.2f}")


if __name__ == "__main__":
    main()
