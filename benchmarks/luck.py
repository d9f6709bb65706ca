"""Whether the review's luck has a mean of 0, and how much of a round's margin it explains.

python -m benchmarks.luck [PLAYER] [--rounds 200] [--seed 25]

The player is a level, by default `medium`, and meets the champion.
"""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from cardlab.arena.play import turns
from cardlab.arena.stats.intervals import mean_interval
from cardlab.arena.text import points
from cardlab.games.lostcities import LostCities
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach.advice import adviser
from cardlab.lostcities.coach.ladder import LADDER, champion, rung_agent
from cardlab.lostcities.coach.luck import luck
from cardlab.lostcities.records.saved import SavedGame


def games(level: str, deals: np.ndarray, game: LostCities) -> list[SavedGame]:
    """The level's games against the champion, as the table would save them."""
    states, records = game.new(deals), [SavedGame(game, int(deal), 0, "hard") for deal in deals]
    for moves in turns(game, [rung_agent(champion(), level), champion()], states):
        for row in np.flatnonzero(~states["done"]):
            records[row].moves.append(int(moves[row]))
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", nargs="?", default="medium", choices=LADDER)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=25)
    arguments = parser.parse_args()
    coach, deals = adviser(champion()), spawn(arguments.seed, Purpose.EVALUATION, arguments.rounds)
    with threadpool_limits(1):
        records = games(arguments.player, deals, LostCities())
        yours, theirs = np.array([luck(record, coach)[1] for record in records]).T
    margins = np.array([np.subtract(*record.replay()["score"][-1]) for record in records])
    for title, found in (("the player's cards", yours), ("all cards", yours + theirs)):
        print(
            f"{title}: mean {points(mean_interval(found)._asdict())}, standard deviation {found.std():.0f}; "
            f"the margin's is {margins.std():.0f}, and {(margins - found).std():.0f} without this luck"
        )


if __name__ == "__main__":
    main()
