"""An observation of your own: Lost Cities without the piles or the opponent's side.

From this folder: cardlab train --config-dir conf game=lostcities observation=own_side
"""

import numpy as np

from cardlab.games import register_observation
from cardlab.games.lostcities.flat import Flat


@register_observation("lostcities", "own_side")
class OwnSide(Flat):
    """It takes its actions from `Flat`, and says what the network sees."""

    def __init__(self, rules) -> None:
        super().__init__(rules.suits)
        self.suits = rules.suits
        self.shape = (1 + 2 * self.suits * 11,)

    def observe(self, states: np.ndarray, out: np.ndarray) -> None:
        mine = np.arange(len(states)), states["mover"], slice(self.suits)  # Never read the other seat's hand.
        sets = np.hstack([states["hand"][mine], states["laid"][mine]])  # Bits 0 and 1 count wagers; bit n is card n.
        out[:, 0] = states["deck_size"] / 44
        out[:, 1:] = (sets[..., None] >> np.arange(11) & 1).reshape(len(states), -1)
