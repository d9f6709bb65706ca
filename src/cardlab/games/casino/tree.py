"""Single hands, valued exactly, with some cards of one kind out of the shoe beside them.

A *node* is a hand and the pair's cards that are in other hands. The first nodes have none such, and
are numbered as the hands are. The hole card is unseen, so it may as well be drawn last; values here
count only the rounds in which it makes no natural, and `live` is the chance of those.
"""

import numpy as np

from cardlab.games.blackjack.hands import ACE, BUST, COUNTS, EMPTY, KINDS, NEXT, SIZE
from cardlab.games.blackjack.rules import ENDING
from cardlab.games.blackjack.solver import chances
from cardlab.games.casino import dealer
from cardlab.games.casino.rules import DOUBLE, HIT, MOVES, STAY, SURRENDER, Rules


class Tree:
    """Tables are [node, dealer's card] unless they say otherwise."""

    def __init__(self, rules: Rules, others: int) -> None:
        """There are nodes for each pair with 1 to `others` of its cards elsewhere."""
        one_card, every = np.eye(KINDS, dtype=int), np.ones(len(SIZE), bool)
        split = (COUNTS > 0).T
        split[ACE] &= SIZE <= 2
        groups = [(every, 0 * one_card[0])]
        groups += [(split[card], (1 + more) * one_card[card]) for card in range(KINDS) for more in range(others)]
        members, elsewhere = map(np.array, zip(*groups, strict=True))
        group, self.hand = np.nonzero(members)
        number = np.full((len(groups), len(SIZE) + 1), BUST)
        number[group, self.hand] = np.arange(len(group))

        self.following = number[group[:, None], NEXT[self.hand]]  # [node, card]
        # [pair, further cards of it elsewhere]: a split hand before its second card
        self.split = number[1 + np.arange(KINDS * others).reshape(KINDS, others), NEXT[EMPTY][:, None]]
        self._levels = [np.flatnonzero(SIZE[self.hand] == size) for size in range(2, SIZE.max() + 1)]
        gone = COUNTS[self.hand] + elsewhere[group]
        # [node, card, dealer's card]: the chance of drawing that card next
        self.draws = np.stack([chances(rules.decks, gone + shown) for shown in one_card], axis=2)

        ends = dealer.endings(rules, gone)[..., :-1]  # without the natural
        payoffs = rules.payoffs()[np.minimum(ENDING[self.hand], 21)[:, None], dealer.ENDINGS[:-1]]
        self.live, self._stay = ends.sum(axis=2), np.einsum("nde,ne->nd", ends, payoffs)
        above_bust, two_cards = np.vstack([self._stay + self.live, np.zeros(KINDS)]), self._levels[0]
        self._double = np.zeros_like(self._stay)
        self._double[two_cards] = 2 * self._after_a_card(two_cards, above_bust)

    def _after_a_card(self, nodes: np.ndarray, above_bust: np.ndarray) -> np.ndarray:
        """A bust is worth minus `live`, which differs from card to card. Counted from there, it is always 0."""
        return np.einsum("ncd,ncd->nd", self.draws[nodes], above_bust[self.following[nodes]]) - self.live[nodes]

    def values(self, hits: np.ndarray | None) -> np.ndarray:
        """Each move's value [node, dealer's card, move], with 0 for a split.

        `hits` [hand, dealer's card] is the chance to hit with three cards or more; None plays the better move.
        """
        hit, above_bust = np.zeros_like(self._stay), np.zeros((len(self.hand) + 1, KINDS))
        for level in reversed(self._levels):
            hit[level] = self._after_a_card(level, above_bust)
            gain = hit[level] - self._stay[level]
            taken = gain > 0 if hits is None else hits[self.hand[level]]
            above_bust[level] = self._stay[level] + taken * gain + self.live[level]
        values = np.zeros((*hit.shape, len(MOVES)))
        for move, value in ((STAY, self._stay), (HIT, hit), (DOUBLE, self._double), (SURRENDER, -0.5 * self.live)):
            values[..., move] = value
        return values

    def reach(self, hitting: np.ndarray, hits: np.ndarray) -> np.ndarray:
        """How often each node of three cards or more comes up, given how often each of two cards is hit."""
        reach = np.zeros((len(self.hand) + 1, KINDS))
        for level in self._levels:
            drawing = hitting[level] + reach[level] * hits[self.hand[level]]
            for card in range(KINDS):
                reach[self.following[level, card]] += drawing * self.draws[level, card]
        return reach[:-1]
