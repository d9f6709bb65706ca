"""The casino's options, and what follows from them for the legal moves, the dealer and the payoff."""

import functools
from dataclasses import dataclass

import numpy as np

from cardlab.core.settings import bounded
from cardlab.games.blackjack import hands
from cardlab.games.blackjack import rules as plain
from cardlab.games.blackjack.rules import ENDS_BUST, ENDS_NATURAL, Decks, StateName
from cardlab.games.casino import spots

STAY, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
MOVES = ("stay", "hit", "double", "split", "surrender")


@dataclass(frozen=True)
class Rules:
    decks: Decks = 6
    hits_soft_17: bool = False
    double_after_split: bool = True
    max_hands: int = bounded(4, ge=1, le=4)
    surrender: bool = False
    blackjack_pays: float = bounded(1.5, ge=1, le=3)
    state: StateName = "cards"

    def dealer_draws(self) -> np.ndarray:
        return plain.Rules(hits_soft_17=self.hits_soft_17).dealer_draws()

    def payoffs(self) -> np.ndarray:
        """What a finished hand wins for each unit bet: [player's ending, dealer's ending]."""
        payoffs = plain.Rules().payoffs()
        payoffs[ENDS_BUST] = payoffs[:, ENDS_NATURAL] = -1.0
        payoffs[ENDS_NATURAL] = self.blackjack_pays
        payoffs[ENDS_NATURAL, ENDS_NATURAL] = 0.0
        return payoffs

    def can_deal(self, hand: np.ndarray | int) -> np.ndarray:
        """Whether the shoe has the cards for each hand and the dealer's: [..., dealer's card]."""
        cards = hands.COUNTS[hand][..., None, :] + np.eye(hands.KINDS, dtype=int)
        return (cards <= hands.PER_DECK * (np.inf if self.decks == "infinite" else self.decks)).all(axis=-1)

    @functools.cached_property
    def legal(self) -> np.ndarray:
        """Whether each move is allowed: [spot, move]."""
        two_cards, unsplit = spots.DECIDES & (hands.SIZE[spots.HAND] == 2), spots.STAGE == spots.UNSPLIT
        room = np.array([self.max_hands > 1, self.max_hands > 2, False])[spots.STAGE]
        legal = np.ones((len(spots.HAND), len(MOVES)), bool)
        legal[:, HIT] = spots.DECIDES
        legal[:, DOUBLE] = two_cards & (unsplit | self.double_after_split)
        legal[:, SPLIT] = (spots.PAIR >= 0) & room
        legal[:, SURRENDER] = two_cards & unsplit & self.surrender
        return legal
