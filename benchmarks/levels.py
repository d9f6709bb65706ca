"""The steps of the ladder: each level against the next and against hard, on paired deals.

python -m benchmarks.levels [--deals 2000] [--suits 5] [--seed 14]

The levels were tuned on deals of `Purpose.SELECTION`, which no seed gives here. `benchmarks.search` has the last step.
"""

import argparse
import itertools

from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.arena.duel import Duel
from cardlab.arena.text import percent, points
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach.ladder import LADDER, champion, rung_agent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--suits", type=int, default=5)
    parser.add_argument("--seed", type=int, default=14)
    arguments = parser.parse_args()
    game, deals = LostCities(Rules(suits=arguments.suits)), spawn(arguments.seed, Purpose.ARENA, arguments.deals)
    agents = {level: rung_agent(champion(), level) for level in LADDER} | {"heuristic": load("heuristic")}
    pairs = [*itertools.pairwise(LADDER), *((level, "hard") for level in list(LADDER)[:-2]), ("heuristic", "medium")]
    for below, above in pairs:
        with threadpool_limits(1):
            result = Duel(game, agents[above], agents[below]).play(deals).summary()
        outcome = f"wins {percent(result['win_rate'])}, margin {points(result['margin'])}"
        print(f"{above} against {below}, {len(deals)} pairs: {outcome}, {result['stalled_rounds']} stalls", flush=True)


if __name__ == "__main__":
    main()
