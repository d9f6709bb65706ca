"""Going over a saved game, decision by decision, on what the player could know at the time."""

from collections.abc import Callable
from typing import Any

from cardlab.lostcities.advice import rank
from cardlab.lostcities.saved import SavedGame
from cardlab.lostcities.search import WIN_POINTS, Search


def review(saved: SavedGame, search: Search, on_progress: Callable[[int], object] = int) -> dict[str, Any]:
    """`moves` has each of the player's decisions in order; `mistakes` has the clear ones, costliest first."""
    game, states = saved.game, saved.replay()
    search.check(game)
    decisions = []
    for turn, move in enumerate(saved.moves):
        if states["mover"][turn] == saved.seat:
            ranked = rank(search, game, states[turn : turn + 1], include=[move])
            played = next(row for row in ranked if row["move"] == game.write_move(move))
            decisions.append(
                {
                    "turn": turn + 1,
                    "round": int(states["round"][turn]),
                    "position": game.write_position(states[turn]),
                    **played,
                    "verdict": "mistake" if played["verdict"] == "worse" else played["verdict"],
                    "better": ranked[0]["move"],
                }
            )
        on_progress(1)
    mistakes = [decision for decision in decisions if decision["verdict"] == "mistake"]
    return {
        "finished": bool(states["done"][-1]),
        "score": [int(states["score"][-1, seat]) for seat in (saved.seat, 1 - saved.seat)],
        "moves": decisions,
        "mistakes": sorted(mistakes, key=lambda row: -(row["margin_loss"] + WIN_POINTS * row["win_chance_loss"])),
    }
