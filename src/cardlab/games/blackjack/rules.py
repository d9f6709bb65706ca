"""Blackjack's options, and what follows from them for the dealer and the payoff."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from cardlab.core import user_code
from cardlab.core.settings import bounded
from cardlab.games.blackjack import hands

STAY, HIT = 0, 1
MOVES = ("stay", "hit")
Decks = Literal[1, 2, 3, 4, 5, 6, 7, 8, "infinite"]
StateName = Literal["total", "total_aces", "total_aces_dealer", "total_soft_dealer", "cards"]

# A finished hand is its total, or one of these two.
ENDS_BUST, ENDS_NATURAL, ENDINGS = 0, 22, 23
ENDING = np.append(np.where(hands.NATURAL, ENDS_NATURAL, hands.TOTAL), ENDS_BUST).astype(np.int8)  # [BUST] too


@dataclass(frozen=True)
class Rules:
    decks: Decks = 1
    dealer_stands: int = bounded(17, ge=12, le=21)
    hits_soft_17: bool = False
    natural: Literal["plain", "wins", "pays"] = "plain"
    state: str = "cards"

    def __post_init__(self) -> None:
        user_code.check_observation("blackjack", "state", self.state, get_args(StateName))

    def dealer_draws(self) -> np.ndarray:
        """For each hand, and last for a bust one, whether the dealer takes another card."""
        soft_17 = hands.SOFT & (hands.TOTAL == 17) & self.hits_soft_17
        return np.append((self.dealer_stands > hands.TOTAL) | soft_17, False)

    def payoffs(self) -> np.ndarray:
        """What a player who stays gets: [player's ending, dealer's ending]."""
        totals = np.minimum(np.arange(ENDINGS), 21)
        payoffs = np.sign(totals[:, None] - totals[None, :]).astype(np.float64)
        if self.natural == "wins":
            payoffs[ENDS_NATURAL, 21] = 1.0
        elif self.natural == "pays":
            payoffs[ENDS_NATURAL] *= 1.5
        return payoffs
