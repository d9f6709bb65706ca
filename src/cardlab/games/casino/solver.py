"""The optimal play, and the exact value of any policy.

A *policy* is an array [spot, dealer's card, move] of probabilities. The optimal one sees its exact
cards. It plays a split hand as it would play the same cards unsplit, and splits a pair again while
it may: the strategy known as CDZ-.

Since no hand looks at another's cards, the order of dealing does not matter, and a hand's value
depends on the other hands only through which of their second cards led to another split. Write x
for "this one did" and 1 − x for "this one did not". Each way that a split can go is then a
polynomial in x, and x to the power m means that m more cards of the pair's kind are out of the shoe.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from cardlab.games.blackjack.hands import ACE, EMPTY, KINDS, NATURAL, NEXT, PER_DECK, SIZE
from cardlab.games.casino import spots
from cardlab.games.casino.rules import HIT, MOVES, SPLIT, Rules
from cardlab.games.casino.spots import FULL, PAIRS, ROOM, SETTLED, SPOT
from cardlab.games.casino.tree import Tree

_CARDS = np.arange(KINDS)
_DEALT = spots.TWO_CARDS[~NATURAL[spots.TWO_CARDS]]
# [pair, ROOM or FULL, second card]: a split hand's first spot. A split ace has nothing to decide.
_SPLIT_SPOTS = SPOT[[ROOM, FULL]][:, NEXT[NEXT[EMPTY]]].swapaxes(0, 1)
_SPLIT_SPOTS[ACE] = SETTLED


def certain(moves: np.ndarray) -> np.ndarray:
    """The policy that always makes these moves [spot, dealer's card]."""
    return np.eye(len(MOVES))[moves]


def uniform(rules: Rules) -> np.ndarray:
    """The policy that makes any legal move at random."""
    return np.repeat((rules.legal / rules.legal.sum(axis=1, keepdims=True))[:, None], KINDS, axis=1)


def _courses(limit: int, hands: int = 2, kept: int = 0) -> Iterator[tuple[int, int]]:
    """Each way that a split can go: the hands in the end, and how many were kept while there was room."""
    if hands == limit or kept == hands:
        yield hands, kept
    else:
        yield from _courses(limit, hands + 1, kept)
        yield from _courses(limit, hands, kept + 1)


def _coefficients(limit: int, powers: int) -> np.ndarray:
    """[m, ROOM or FULL]: how many hands of a split count with the weight of x to the power m."""
    x, coefficients = Polynomial([0, 1]), np.zeros((powers, 2))
    for hands, kept in _courses(limit):
        for stage, (count, others_kept) in enumerate([(kept, kept - 1), (hands - kept, kept)]):
            if count:
                terms = (count * x ** (hands - 2) * (1 - x) ** others_kept).coef.astype(float)
                coefficients[: len(terms), stage] += terms
    return coefficients


class Solution:
    """Everything about one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._limit = rules, max(rules.max_hands, 2)
        tree = self._tree = Tree(rules, others=2 * self._limit - 3)
        self._deals = np.zeros((len(SIZE), KINDS))  # [hand, dealer's card]
        first = PER_DECK / PER_DECK.sum() * tree.draws[EMPTY]
        np.add.at(self._deals, NEXT[NEXT[EMPTY]], first[:, None] * tree.draws[NEXT[EMPTY]])
        # [pair, m, ROOM or FULL, second card]: the node and the spot of a split hand's first two cards
        self._nodes, self._spots = np.broadcast_arrays(tree.following[tree.split][:, :, None], _SPLIT_SPOTS[:, None])

        unsplit = np.where(rules.legal[:, None], tree.values(None)[spots.HAND], -np.inf)
        unsplit[..., SPLIT] = -np.inf
        self._never_splitting = certain(unsplit.argmax(axis=2))
        may_split = rules.legal[:, SPLIT, None, None]
        self._always_splitting = np.where(may_split, certain(np.array(SPLIT)), self._never_splitting)
        self._best = self._values(self._always_splitting)
        splits = self._best[spots.HAND, :, SPLIT] > unsplit[spots.HAND].max(axis=2)
        self.optimal_policy = np.where(splits[..., None], self._always_splitting, self._never_splitting)
        self.optimal_value = self._round_value(self.optimal_policy, self._best)

    def _split_weights(self, policy: np.ndarray, limit: int) -> np.ndarray:
        """[pair, m, ROOM or FULL, second card, dealer's card]: how much each such hand counts in one split."""
        draws = self._tree.draws[self._tree.split]
        again = draws[_CARDS, :, _CARDS] * policy[_SPLIT_SPOTS[_CARDS, 0, _CARDS], None, :, SPLIT]
        powers = np.concatenate([np.ones((KINDS, 1, KINDS)), again[:, :-1].cumprod(axis=1)], axis=1)
        return np.einsum("ms,pmd,pmcd->pmscd", _coefficients(limit, draws.shape[1]), powers, draws)

    def _split_values(self, policy: np.ndarray, values: np.ndarray, limit: int) -> np.ndarray:
        """[pair, dealer's card]. The nodes of split hands have no value for splitting: the weights count that."""
        hands = (policy[self._spots] * values[self._nodes]).sum(axis=-1)
        return (self._split_weights(policy, limit) * hands).sum(axis=(1, 2, 3))

    def _values(self, policy: np.ndarray) -> np.ndarray:
        """Each move's value [node, dealer's card, move], if `policy` is followed afterwards."""
        values = self._tree.values(policy[..., HIT])
        values[PAIRS, :, SPLIT] = self._split_values(policy, values, self._limit)
        return values

    def _round_value(self, policy: np.ndarray, values: np.ndarray) -> float:
        live, naturals = self._tree.live, np.flatnonzero(NATURAL)
        played = self._deals[_DEALT] * ((policy[_DEALT] * values[_DEALT]).sum(axis=2) - (1 - live[_DEALT]))
        paid = self._deals[naturals] * live[naturals] * self.rules.blackjack_pays
        return math.fsum([*played.ravel(), *paid.ravel()])

    def value(self, policy: np.ndarray) -> float:
        """The expected winnings of a round, in first bets."""
        return self._round_value(policy, self._values(policy))

    def move_values(self, policy: np.ndarray) -> np.ndarray:
        """[hand, dealer's card, move]: the value of a move with an unsplit hand, once the dealer has no natural.

        Play goes on by `policy`.
        """
        return self._values(policy)[: len(SIZE)] / self._tree.live[: len(SIZE), :, None]

    def values_at(self, hand: int, dealer: int, hands: int = 1) -> np.ndarray:
        """Each move's value with the best play after it, for one of `hands` hands. The others' cards are not counted.

        A player who splits need not split again, so a split is valued at the best number of hands to stop at.
        """
        values = self._best[hand, dealer].copy()
        if hand in PAIRS:
            room = max(self._limit - hands + 1, 2)
            splits = (self._split_values(self._always_splitting, self._best, most) for most in range(2, room + 1))
            values[SPLIT] = max(split[spots.PAIR[hand], dealer] for split in splits)
        return values / self._tree.live[hand, dealer]

    def _decisions(self, policy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every decision's node and spot, and how much it counts in a round [decision, dealer's card]."""
        splitting = self._deals[PAIRS] * policy[PAIRS, :, SPLIT]
        after_split = self._split_weights(policy, self._limit) * splitting[:, None, None, None]
        node, spot = np.append(_DEALT, self._nodes), np.append(_DEALT, self._spots)
        weight = np.vstack([self._deals[_DEALT], after_split.reshape(-1, KINDS)])
        hitting = np.zeros_like(self._tree.live)
        np.add.at(hitting, node, weight * policy[spot, :, HIT])
        later = np.flatnonzero(SIZE[self._tree.hand] > 2)
        reach = self._tree.reach(hitting, policy[..., HIT])[later]
        return np.append(node, later), np.append(spot, self._tree.hand[later]), np.vstack([weight, reach])

    def reach(self, policy: np.ndarray) -> np.ndarray:
        """How often a round played by `policy` has to decide at each [spot, dealer's card]."""
        node, spot, weight = self._decisions(policy)
        return np.maximum(_by_spot(spot, weight * self._tree.live[node]), 0)

    def costs(self, policy: np.ndarray) -> np.ndarray:
        """What the choice at each [spot, dealer's card] loses per round. The costs add up to the regret exactly.

        This is the performance difference lemma, as in blackjack's solver. Whether a pair is split
        again is charged to the pair.
        """
        node, spot, weight = self._decisions(policy)
        split_hand = (node >= len(SIZE))[:, None, None]
        best = np.where(split_hand, self._never_splitting[spot], self.optimal_policy[spot])
        chosen = np.where(split_hand & (np.arange(len(MOVES)) == SPLIT), 0.0, policy[spot])
        lost = ((best * chosen.sum(axis=2, keepdims=True) - chosen) * self._best[node]).sum(axis=2)
        costs = _by_spot(spot, weight * lost)

        again = policy[..., SPLIT, None]
        played_well = again * certain(np.array(SPLIT)) + (1 - again) * self._never_splitting
        lost = self._best[PAIRS, :, SPLIT] - self._split_values(played_well, self._best, self._limit)
        costs[PAIRS] += self._deals[PAIRS] * policy[PAIRS, :, SPLIT] * lost
        return costs


def _by_spot(spot: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(spot, column, len(spots.HAND)) for column in amounts.T])


_solve = functools.lru_cache(maxsize=3)(Solution)


def solve(rules: Rules) -> Solution:
    return _solve(replace(rules, state="cards"))  # What an agent sees does not change the odds.
