"""What search adds to its own network, and how long it takes a move. Each process plays on one thread.

python -m benchmarks.search [AGENT] [--deals 300] [--seed 0] [--processes 2]
"""

import argparse
import time

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.agents.base import Agent
from cardlab.agents.trained.network import MARGIN, MARGIN_UNIT, NetworkAgent
from cardlab.arena.play import turns
from cardlab.arena.stats.intervals import mean_interval, rate_interval
from cardlab.arena.text import percent, points
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.search.agent import Search

SHUFFLES = 48
PRICER = load("champion-0.1")


def play_out(game: Game, agents: list[Agent], states: States) -> tuple[np.ndarray, np.ndarray]:
    """The first seat's margins, and the luck in them: each card drawn at the referee's price, less the mean price.

    Luck has a mean of 0 however wrong the prices are, so a margin less its luck is as fair, and much quieter.
    """
    assert isinstance(PRICER, NetworkAgent)
    view, luck, steps = game.open_view(), np.zeros(len(states)), turns(game, agents, states)
    next(steps, None)
    while len(rows := np.flatnonzero(~states["done"])):
        before = take(states, rows)
        next(steps, None)
        prices = PRICER.ask_referee(view, before)[0][..., MARGIN] * MARGIN_UNIT
        own = (view.chance_residuals(before, take(states, rows)).reshape(prices.shape) * prices).sum(axis=1)
        luck[rows] += np.where(before["mover"] == 0, own, -own)
    return states["score"][:, 0] - states["score"][:, 1], luck


class WatchedSearch(Search):
    """Keeps each move's CPU seconds, and the true worth of each move that overrules the policy.

    Summed over a round, those worths have the same mean as the margin that search adds (the
    performance difference lemma of Kakade and Langford, 2002), with far less of the cards' luck.
    """

    seconds: list[float]
    worths: list[float]

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        start = time.process_time()
        moves = super().choose(game, states, streams)
        self.seconds.append(time.process_time() - start)
        own = self.policy.choose(game, states, streams)
        if moves[0] != own[0]:
            self.worths.append(self._true_worth(game, states, np.concatenate([moves, own])))
        return moves

    def _true_worth(self, game: Game, state: States, moves: np.ndarray) -> float:
        """The first move's margin less the second's: with the real hands, over shuffles of the real deck."""
        me, size = state["mover"][0], state["deck_size"][0]
        worlds = take(state, np.zeros(2 * SHUFFLES, int))
        decks = np.random.default_rng(int(state["stream"][0])).permuted(worlds["deck"][:SHUFFLES, :size], axis=1)
        worlds["deck"][:, :size] = np.tile(decks, (2, 1))
        game.step(worlds, np.repeat(moves, SHUFFLES))
        margins, luck = play_out(game, [self.policy] * 2, worlds)
        first, second = (margins - luck).reshape(2, -1).mean(axis=1)
        return float(second - first if me else first - second)


def play(name: str, deals: np.ndarray, seed: int) -> tuple[list[float], ...]:
    """For each pair: the share won, the margin, that less its luck, the overruled moves' worth. Then the seconds."""
    game, network = LostCities(), load(name)
    search = WatchedSearch(network, seed)
    shares, margins, quiet, worths, search.seconds = [], [], [], [], []
    with threadpool_limits(1):
        search.analyse(game, game.new(deals[:1]))  # loads the kernels and counts the beliefs
        for deal in deals[:, None]:
            search.worths = []
            straight, swapped = (
                play_out(game, seats, game.new(deal)) for seats in ([search, network], [network, search])
            )
            margin, luck = np.hstack([straight, np.negative(swapped)])
            shares.append((np.sign(margin).mean() + 1) / 2)
            margins.append(margin.mean())
            quiet.append((margin - luck).mean())
            worths.append(sum(search.worths) / 2)
    return shares, margins, quiet, worths, search.seconds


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
    shares, margins, quiet, worths, seconds = (np.concatenate(column) for column in zip(*results, strict=True))
    rate, margin = rate_interval(shares)._asdict(), mean_interval(margins)._asdict()
    print(f"{len(margins)} pairs: search wins {percent(rate)}, margin {points(margin)}")
    print(f"less the luck of the draws: margin {points(mean_interval(quiet)._asdict())}")
    print(f"from the worth of the overruled moves: margin {points(mean_interval(worths)._asdict())}")
    usual, most = np.quantile(seconds, [0.99, 1])
    print(f"CPU seconds a move: mean {seconds.mean():.2f}, 99% within {usual:.2f}, most {most:.2f}")


if __name__ == "__main__":
    main()
