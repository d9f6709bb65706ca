"""Whether the review's points lost are honest: a player's figure, less the champion's, beside their real gap.

python -m benchmarks.calibration [PLAYER ...] [--rounds 400] [--searched 300] [--deals 4000] [--seed 24]

A player is a level or an agent, by default `heuristic`. It plays the champion, in each seat by turns.

Reviewing every decision would take hours, so a decision's loss is split in two. The first part is what the champion's
own move gains over the move played. It needs no search, and is found for every decision, on a few deals. The second
is what the review's better move gains over the champion's. It is small, and is found for a random sample of decisions.
Their sum has the same mean as the figure of a whole review.
"""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.play import turns
from cardlab.arena.stats.intervals import Estimate, mean_interval
from cardlab.arena.text import points
from cardlab.games.base import States, take
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach.advice import adviser
from cardlab.lostcities.coach.ladder import LADDER, champion, rung_agent
from cardlab.lostcities.coach.loss import loss
from cardlab.lostcities.coach.progress import added
from cardlab.lostcities.search.agent import Search

GAME = LostCities()
FEW_DEALS = 8


def decisions(player: Agent, deals: np.ndarray) -> tuple[np.ndarray, States, np.ndarray]:
    """For each of the player's decisions against the champion: the number of its round, the position, and the move."""
    found = []
    for seat, agents in enumerate([(player, champion()), (champion(), player)]):
        states = GAME.new(deals[seat::2])
        for moves in turns(GAME, agents, states):
            rows = np.flatnonzero((states["mover"] == seat) & ~states["done"])
            found.append((2 * rows + seat, take(states, rows), moves[rows]))
    rounds, positions, played = zip(*found, strict=True)
    return np.concatenate(rounds), np.concatenate(positions, dtype=GAME.dtype), np.concatenate(played)


def figure(coach: Search, player: Agent, deals: np.ndarray, searched: int, dice: np.random.Generator) -> Estimate:
    """The player's points lost a round."""
    rounds, states, played = decisions(player, deals)
    own = champion().choose(GAME, states, np.zeros(len(states), np.uint64)).tolist()

    def first_part(i: int) -> float:
        return loss(coach, GAME, states[i : i + 1], int(played[i]), own[i], FEW_DEALS).points_lost

    def second_part(i: int) -> float:
        better = coach.analyse(GAME, states[i : i + 1], [int(played[i])])[0].move
        return loss(coach, GAME, states[i : i + 1], own[i], better).points_lost

    first = np.bincount(rounds, [first_part(i) for i in range(len(states))])
    second = np.array([second_part(i) for i in dice.choice(len(states), searched, replace=False)])
    return added(mean_interval(first), mean_interval(second * len(states) / len(deals)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("players", nargs="*", default=["heuristic"], metavar="PLAYER")
    parser.add_argument("--rounds", type=int, default=400, help="that each player plays")
    parser.add_argument("--searched", type=int, default=300, help="decisions of each player that get a whole search")
    parser.add_argument("--deals", type=int, default=4000, help="pairs of games for the real gap")
    parser.add_argument("--seed", type=int, default=24)
    arguments = parser.parse_args()
    coach, dice = adviser(champion()), np.random.default_rng(arguments.seed)
    deals = spawn(arguments.seed, Purpose.EVALUATION, arguments.rounds)
    with threadpool_limits(1):
        base = figure(coach, champion(), deals, arguments.searched, dice)
        print(f"champion: loses {points(base._asdict())}", flush=True)
        for name in arguments.players:
            player = rung_agent(champion(), name) if name in LADDER else load(name)
            own = figure(coach, player, deals, arguments.searched, dice)
            gap = Duel(GAME, champion(), player).play(spawn(arguments.seed, Purpose.ARENA, arguments.deals)).summary()
            print(
                f"{name}: loses {points(own._asdict())}, which is {points(added(own, base, -1)._asdict())} more; "
                f"the real gap is {points(gap['margin'])}",
                flush=True,
            )
    print(f"{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
