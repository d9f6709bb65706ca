"""A turn as an onlooker who sees every card would record it."""

from typing import Any

import numpy as np

from cardlab.games.base import Game, States
from cardlab.games.lostcities import notation
from cardlab.games.lostcities.cards import COUNT, DECK, split_card, split_move


def describe_turn(game: Game, state: States, move: int) -> dict[str, Any]:
    """For a batch of one game, before `move` is made. `hand` and `drawn` may be hidden from the other seat."""
    before, after = state[0], state.copy()
    game.step(after, np.array([move], np.int32))
    seat, source = int(before["mover"]), split_move(move)[3]
    if source == DECK:
        drawn = split_card(int(before["deck"][before["deck_size"] - 1]))
    else:
        drawn = source - 1, before["pile"][source - 1, COUNT[before["piled"][source - 1]] - 1]
    return {
        "seat": seat,
        "round": int(before["round"]),
        "deck": int(before["deck_size"]),
        "hand": notation.card_names(before["hand"][seat]),
        "move": notation.write_move(move),
        "drawn": notation.card_name(*drawn),
        "score": after["score"][0].astype(int).tolist(),
    }
