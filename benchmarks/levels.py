"""How far apart the table's four levels are: each against each, on paired deals of one round.

python -m benchmarks.levels [--deals 4000] [--search-deals 30] [--seed 14]
"""

import argparse
import itertools

from threadpoolctl import threadpool_limits

from cardlab import load
from cardlab.arena.duel import Duel
from cardlab.arena.text import percent, points
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.web.levels import levels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--deals", type=int, default=4000)
    parser.add_argument("--search-deals", type=int, default=30, help="for full strength, which takes seconds a game")
    parser.add_argument("--seed", type=int, default=14)
    arguments = parser.parse_args()
    found = levels(load("champion+search"))
    for weaker, stronger in sorted(itertools.combinations(found, 2), key=lambda pair: pair[1] == "full"):
        deals = spawn(arguments.seed, Purpose.ARENA, arguments.search_deals if stronger == "full" else arguments.deals)
        with threadpool_limits(1):
            result = Duel(LostCities(), found[stronger].agent, found[weaker].agent).play(deals).summary()
        outcome = f"wins {percent(result['win_rate'])}, margin {points(result['margin'])}"
        print(f"{stronger} against {weaker}, {len(deals)} pairs: {outcome}", flush=True)


if __name__ == "__main__":
    main()
