"""Exact values by dynamic programming over every hand and every card the dealer can show.

A *policy* here is an array [hand, dealer's card] of the chance to hit. The dealer's hole card is
unseen, so it may as well be drawn after the player has finished.
"""

import functools
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from cardlab.games.blackjack.hands import BUST, COUNTS, EMPTY, KINDS, NEXT, PER_DECK, SIZE
from cardlab.games.blackjack.rules import ENDING, ENDINGS, Decks, Rules

_LEVELS = [np.flatnonzero(size == SIZE) for size in range(SIZE.max() + 1)]  # hands by number of cards


def chances(decks: Decks, gone: np.ndarray) -> np.ndarray:
    """The next card's distribution, given counts [..., card] of the cards out of the shoe."""
    if decks == "infinite":
        return np.broadcast_to(PER_DECK / PER_DECK.sum(), gone.shape)
    left = np.maximum(PER_DECK * decks - gone, 0)
    return left / left.sum(axis=-1, keepdims=True)


class Solution:
    """Everything about one set of rules. Tables are [hand, dealer's card] unless they say otherwise."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        # [hand, dealer's card, card]: the chance of drawing that card next
        self._draws = chances(self.rules.decks, COUNTS[:, None] + np.eye(KINDS, dtype=int))
        # [hand, dealer's card, ending]: how the dealer finishes if the player stays
        self.dealer_endings = np.stack([self._dealer_endings(card) for card in range(KINDS)], axis=1)
        self.stay = np.einsum("hde,he->hd", self.dealer_endings, rules.payoffs()[ENDING[:-1]])
        self.hit = self._hit_values(None)  # with perfect play afterwards
        self.optimal_policy = (self.hit > self.stay).astype(float)
        self.optimal_value = self.value(self.optimal_policy)

    def _dealer_endings(self, shown: int) -> np.ndarray:
        """Follow the dealer's hands in the order they grow, for all of the player's hands at once."""
        draws = self.rules.dealer_draws()
        endings = np.zeros((ENDINGS, len(COUNTS)))
        reached = {NEXT[EMPTY, shown]: np.ones(len(COUNTS))}
        while reached:
            grown: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(COUNTS)))
            for hand, chance in reached.items():
                next_cards = chances(self.rules.decks, COUNTS + COUNTS[hand]).T
                for after, next_card in zip(NEXT[hand], next_cards, strict=True):
                    target = grown[after] if draws[after] else endings[ENDING[after]]
                    target += chance * next_card
            reached = grown
        return endings.T

    def _hit_values(self, policy: np.ndarray | None) -> np.ndarray:
        """The value of hitting, and then following `policy` (or the best moves), largest hands first."""
        hit, value = np.zeros_like(self.stay), np.zeros((len(COUNTS) + 1, KINDS))
        value[BUST] = -1.0
        for level in reversed(_LEVELS):
            hit[level] = np.einsum("hdc,hcd->hd", self._draws[level], value[NEXT[level]])
            hits = hit[level] > self.stay[level] if policy is None else policy[level]
            value[level] = hits * hit[level] + (1 - hits) * self.stay[level]
        return hit

    def reach(self, policy: np.ndarray) -> np.ndarray:
        """The chance that a game played by `policy` has to decide in each situation."""
        reach = np.zeros((len(COUNTS) + 1, KINDS))
        reach[EMPTY] = PER_DECK / PER_DECK.sum()
        for size, level in enumerate(_LEVELS):
            drawing = reach[level] * (policy[level] if size >= 2 else 1.0)
            np.add.at(reach, NEXT[level], drawing[:, None] * self._draws[level].swapaxes(1, 2))
        return reach[:-1] * (SIZE >= 2)[:, None]

    def value(self, policy: np.ndarray) -> float:
        """The expected winnings of one game."""
        dealt = np.where((SIZE < 2)[:, None], 1.0, policy)  # The first two cards are compulsory hits.
        # Unlike a product by BLAS, this sum is the same on every processor.
        return math.fsum(self._hit_values(dealt)[EMPTY] * PER_DECK) / int(PER_DECK.sum())

    def costs(self, policy: np.ndarray) -> np.ndarray:
        """What each situation's choice loses per game. The costs add up to the regret exactly.

        This is the performance difference lemma (Kakade and Langford, 2002).
        """
        chosen = policy * self.hit + (1 - policy) * self.stay
        return self.reach(policy) * (np.maximum(self.hit, self.stay) - chosen)


_solve = functools.lru_cache(maxsize=8)(Solution)


def solve(rules: Rules) -> Solution:
    return _solve(replace(rules, state="cards"))  # What an agent sees does not change the odds.
