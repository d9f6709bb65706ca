"""The best response and CFR+, for any `Tree`.

Both work on the sequence form (von Stengel, 1996). A seat's *reach* of a choice is the product of
its own probabilities on the way there. A choice's *counterfactual value* is the payoff that follows
it, weighted by how likely chance and the opponent are to lead there.
"""

import functools
from typing import NamedTuple

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.abilities import enumerable
from cardlab.games.base import Game, States
from cardlab.games.streams import integers
from cardlab.games.tree import SequenceForm, Tree, tree_of

_SOLVED_ITERATIONS = 10_000
_GRAIN = 2**30  # A sampled number is one of this many.


@inline
def _fill_reach(form: SequenceForm, strategy: np.ndarray, seat: int, reach: np.ndarray) -> None:
    reach[-1] = 1
    for state in range(form.seats[seat], form.seats[seat + 1]):
        for choice in range(form.starts[state], form.starts[state + 1]):
            reach[choice] = reach[form.parents[state]] * strategy[choice]


@inline
def _fill_payoffs(form: SequenceForm, reach: np.ndarray, seat: int, values: np.ndarray) -> None:
    """The counterfactual value of the games that end before `seat` moves again."""
    values[:] = 0
    for end in range(len(form.payoffs)):
        values[form.ends[end, seat]] += (1 - 2 * seat) * form.payoffs[end] * reach[form.ends[end, 1 - seat]]


@kernel
def _best_response(form: SequenceForm, strategy: np.ndarray, seat: int, reach: np.ndarray, values: np.ndarray) -> float:
    _fill_reach(form, strategy, 1 - seat, reach)
    _fill_payoffs(form, reach, seat, values)
    for state in range(form.seats[seat + 1] - 1, form.seats[seat] - 1, -1):
        best = -np.inf
        for choice in range(form.starts[state], form.starts[state + 1]):
            best = max(best, values[choice])
        values[form.parents[state]] += best
    return values[-1]


def best_response(tree: Tree, strategy: np.ndarray, seat: int) -> float:
    """The most that `seat` can win on average, when the other seat follows `strategy`."""
    return _best_response(tree.form, strategy, seat, *np.zeros((2, len(strategy) + 1)))


def exploitability(tree: Tree, strategy: np.ndarray) -> float:
    """What a best response wins, as a mean over both seats. It is half of NashConv, and 0 at an equilibrium."""
    return max(0.0, (best_response(tree, strategy, 0) + best_response(tree, strategy, 1)) / 2)


@kernel
def _reach(form: SequenceForm, strategy: np.ndarray, reach: np.ndarray) -> None:
    for seat in range(2):
        _fill_reach(form, strategy, seat, reach)


def reach_of(tree: Tree, strategy: np.ndarray) -> np.ndarray:
    """Each choice's reach, and then a 1 for the start of the game."""
    _reach(tree.form, strategy, reach := np.zeros(len(strategy) + 1))
    return reach


def value(tree: Tree, first: np.ndarray, second: np.ndarray) -> float:
    """What the first seat wins on average, when each seat follows its own of these strategies."""
    ends = tree.form.ends
    return float((tree.form.payoffs * reach_of(tree, first)[ends[:, 0]] * reach_of(tree, second)[ends[:, 1]]).sum())


class CFRPlus(NamedTuple):
    """CFR+ (Tammelin, 2014). The seats update in turn, and iteration t counts t times in the average."""

    strategy: np.ndarray  # the current one
    regrets: np.ndarray  # how much more each choice would have won than the strategy did, summed and kept from below 0
    totals: np.ndarray  # each choice's weighted reach so far

    @classmethod
    def start(cls, tree: Tree) -> "CFRPlus":
        regrets, totals = np.zeros((2, len(tree.moves)))
        return cls(tree.normalised(regrets), regrets, totals)

    def iterate(self, tree: Tree, done: int, count: int) -> None:
        """`count` more iterations, after the first `done`."""
        _iterate(tree.form, *self, done, count, *np.zeros((2, len(self.strategy) + 1)))

    def average(self, tree: Tree) -> np.ndarray:
        """It is this strategy that converges to an equilibrium."""
        return tree.normalised(self.totals)


@kernel
def _iterate(
    form: SequenceForm,
    strategy: np.ndarray,
    regrets: np.ndarray,
    totals: np.ndarray,
    done: int,
    count: int,
    reach: np.ndarray,
    values: np.ndarray,
) -> None:
    for seat in range(2):
        _fill_reach(form, strategy, seat, reach)
    for iteration in range(done + 1, done + count + 1):
        for seat in range(2):
            _fill_payoffs(form, reach, seat, values)
            for state in range(form.seats[seat + 1] - 1, form.seats[seat] - 1, -1):
                start, stop = form.starts[state], form.starts[state + 1]
                expected = regret = 0.0
                for choice in range(start, stop):
                    expected += strategy[choice] * values[choice]
                values[form.parents[state]] += expected
                for choice in range(start, stop):
                    totals[choice] += iteration * reach[choice]
                    regrets[choice] = max(regrets[choice] + values[choice] - expected, 0.0)
                    regret += regrets[choice]
                for choice in range(start, stop):
                    strategy[choice] = regrets[choice] / regret if regret > 0 else 1 / (stop - start)
            _fill_reach(form, strategy, seat, reach)


def solve(tree: Tree, iterations: int) -> np.ndarray:
    solver = CFRPlus.start(tree)
    solver.iterate(tree, 0, iterations)
    return solver.average(tree)


class Solved:
    """A fixed policy for `Game.baselines` that plays CFR+'s answer. The game is solved when it is first asked."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def probabilities(self, states: States) -> np.ndarray:
        """[games, moves]"""
        keys, table = _solution(tree_of(self._game))
        return table[np.searchsorted(keys, enumerable(self._game).information_states(states)).clip(max=len(keys) - 1)]

    def __call__(self, states: States, streams: np.ndarray) -> np.ndarray:
        cumulative, numbers = self.probabilities(states).cumsum(axis=1), (integers(streams, _GRAIN) + 0.5) / _GRAIN
        return (cumulative < numbers[:, None]).sum(axis=1, dtype=np.int32)


@functools.lru_cache(maxsize=8)
def _solution(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    order = tree.keys.argsort()
    return tree.keys[order], tree.table(solve(tree, _SOLVED_ITERATIONS))[order]
