"""The rules of limit poker with one private card, and every way that its betting can go."""

import functools
from typing import NamedTuple

import numpy as np

RANKS = ("J", "Q", "K")
MOVES = ("fold", "call", "raise")  # A call with nothing owed is a check.
FOLD, CALL, RAISE = range(len(MOVES))
ANTE = 1
ILLEGAL = NOBODY = -1


class Variant(NamedTuple):
    copies: int  # of each rank in the deck
    raises: tuple[int, ...]  # the size of a raise in each round; a board card is shown before the second
    most_raises: int  # in a round


KUHN = Variant(copies=1, raises=(1,), most_raises=1)
LEDUC = Variant(copies=2, raises=(2, 4), most_raises=2)


class Betting(NamedTuple):
    """A row for each *history*: a series of moves from the start of a hand. Row 0 is the empty one."""

    following: np.ndarray  # [history, move]: the history after that move, or ILLEGAL
    mover: np.ndarray
    round: np.ndarray
    over: np.ndarray
    folded: np.ndarray  # the seat that gave up, or NOBODY
    stake: np.ndarray  # what the loser pays, if the hand is over


class History(NamedTuple):
    rounds: tuple[tuple[int, ...], ...] = ((),)  # the moves of each round that has begun
    paid: tuple[int, int] = (ANTE, ANTE)
    over: bool = False

    @property
    def moves(self) -> tuple[int, ...]:
        return sum(self.rounds, ())

    @property
    def mover(self) -> int:
        """The first player opens every round."""
        return len(self.rounds[-1]) % 2

    def after(self, move: int, variant: Variant) -> "History | None":
        """None if the move is not legal."""
        *earlier, current = self.rounds
        rounds, most = (*earlier, (*current, move)), max(self.paid)
        if self.over:
            return None
        if move == FOLD:
            return History(rounds, self.paid, over=True) if RAISE in current else None
        if move == RAISE:
            raised = most + variant.raises[len(earlier)]
            paid = (raised, most) if self.mover == 0 else (most, raised)
            return History(rounds, paid) if current.count(RAISE) < variant.most_raises else None
        if not current:
            return History(rounds, self.paid)
        is_last = len(rounds) == len(variant.raises)
        return History(rounds if is_last else (*rounds, ()), (most, most), over=is_last)


@functools.cache
def histories(variant: Variant) -> list[History]:
    found = [History()]
    for history in found:
        found += filter(None, (history.after(move, variant) for move in range(len(MOVES))))
    return found


@functools.cache
def betting(variant: Variant) -> Betting:
    every = histories(variant)
    rows: dict[History | None, int] = {history: row for row, history in enumerate(every)}
    return Betting(
        following=np.array([[rows.get(h.after(move, variant), ILLEGAL) for move in range(len(MOVES))] for h in every]),
        mover=np.array([h.mover for h in every]),
        round=np.array([len(h.rounds) - 1 for h in every]),
        over=np.array([h.over for h in every]),
        folded=np.array([1 - h.mover if FOLD in h.moves else NOBODY for h in every]),
        stake=np.array([min(h.paid) for h in every]),
    )
