"""Every way that a small game for two can go, in the compact form that `equilibrium.py` solves.

An *information state* is all that the mover knows. A *choice* is a move in one information state.
A *strategy* is an array with the probability of each choice, for both seats.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States, take
from cardlab.games.histories import Histories, Unsolvable, expand

_ROUNDING = 1e-5  # of float32 payoffs
_CHUNK = 4096  # positions that are observed at a time


class SequenceForm(NamedTuple):
    """Each seat's information states come after those that lead to them. The choice -1 is the start of the game."""

    seats: np.ndarray  # seat s moves in the information states from seats[s] up to seats[s + 1]
    starts: np.ndarray  # information state i has the choices from starts[i] up to starts[i + 1]
    parents: np.ndarray  # for each information state, its mover's previous choice
    ends: np.ndarray  # [ends, 2]: each seat's last choice in a finished game
    payoffs: np.ndarray  # [ends]: the first seat's payoff there, times the probability of chance's part


@dataclass(frozen=True, eq=False)
class Tree:
    form: SequenceForm
    keys: np.ndarray  # the game's own number for each information state
    positions: States  # one for each information state
    owners: np.ndarray  # each choice's information state
    moves: np.ndarray  # each choice's move

    def normalised(self, weights: np.ndarray) -> np.ndarray:
        """The strategy that is in proportion to these weights, and uniform where they are all 0."""
        weights = weights + (np.bincount(self.owners, weights) == 0)[self.owners]
        return weights / np.bincount(self.owners, weights)[self.owners]

    def table(self, strategy: np.ndarray) -> np.ndarray:
        """A strategy as [information state, move], with 0 for an illegal move."""
        table = np.zeros((len(self.keys), self.moves.max() + 1))
        table[self.owners, self.moves] = strategy
        return table


def tree_of(game: Game) -> Tree:
    """Raises `Unsolvable` for a game that is too large or of another kind, and `CardlabError` for a faulty one."""
    found = _tree_or_refusal(type(game), game.rules)
    if isinstance(found, str):
        raise Unsolvable(found)
    return found


@user_code.cache
def _tree_or_refusal(kind: type[Game], rules: Any) -> Tree | str:
    try:
        return build(kind(rules))
    except Unsolvable as refusal:
        return str(refusal)


def build(game: Game) -> Tree:
    found = expand(game)
    keys = _keys(game, found.states)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.lexsort((firsts, found.states["mover"][firsts]))
    firsts, information = firsts[order], order.argsort()[inverse]
    pairs, choices = np.unique(np.stack([information[found.owners], found.moves], 1), axis=0, return_inverse=True)
    choices = np.append(choices, -1)
    counts = np.bincount(pairs[:, 0])
    parents = choices[found.previous]
    views = np.concatenate(list(_observed(game, found.states)))
    _check_alike(game, firsts[information], found, views, parents, counts[information])
    _check_nothing_hidden(game, information, found, views, parents)

    ends, end = np.unique(choices[found.last], axis=0, return_inverse=True)
    positions = take(found.states, firsts)
    form = SequenceForm(
        seats=np.searchsorted(positions["mover"], np.arange(3)),
        starts=np.append(0, counts.cumsum()),
        parents=parents[firsts],
        ends=np.ascontiguousarray(ends),
        payoffs=np.bincount(end, found.chances * _payoffs(game, found.finished)),
    )
    return Tree(form, keys[firsts], positions, pairs[:, 0].copy(), pairs[:, 1].astype(np.int32))


def _keys(game: Game, states: States) -> np.ndarray:
    numbers = np.asarray(abilities.enumerable(game).information_states(states))
    if numbers.shape != states.shape or numbers.dtype.kind not in "iu":
        raise CardlabError(f"{type(game).__name__}.information_states must return an integer for each game")
    return numbers.astype(np.int64)


def _check_alike(
    game: Game, firsts: np.ndarray, found: Histories, views: np.ndarray, parents: np.ndarray, counts: np.ndarray
) -> None:
    """Each position must look to its mover like the first of its information state. Else a best response is wrong."""
    differences = {
        "movers": found.states["mover"] != found.states["mover"][firsts],
        "legal moves": np.bincount(found.owners) != counts,
        "observations": ~np.isclose(views, views[firsts], rtol=1e-12, atol=1e-9),
        "earlier moves or information states of their mover": parents != parents[firsts],
    }
    for what, differs in differences.items():
        if differs.any():
            raise CardlabError(
                f"{type(game).__name__}.information_states gives one number to positions with different {what}; "
                "it must tell apart all that the mover has seen and done, and the observation must show no more"
            )


def _check_nothing_hidden(
    game: Game, information: np.ndarray, found: Histories, views: np.ndarray, parents: np.ndarray
) -> None:
    """After the same moves, only a card that the mover sees may set two information states apart. Else CFR+ cheats.

    An observation may leave out some of what the mover sees, so the game's notation has the last word.
    """
    known = [found.lines.view(np.int64), found.states["mover"], parents, np.rint(views * 1e6).astype(np.int64)]
    rows, firsts = np.unique(np.stack([*known, information], 1), axis=0, return_index=True)
    for i in np.flatnonzero((rows[1:, :-1] == rows[:-1, :-1]).all(axis=1)):
        one, other = (found.states[first] for first in firsts[i : i + 2])
        if not isinstance(game, abilities.Notation) or game.write_position(one) == game.write_position(other):
            raise CardlabError(
                f"{type(game).__name__}.information_states tells apart positions that look the same to their mover; "
                "it must not read a hidden card (if the mover sees it, show it in the observation or the notation)"
            )


def _observed(game: Game, states: States) -> Iterator[np.ndarray]:
    """A checksum of each position's observation."""
    encoding = game.encoding()
    weights = np.sin(np.arange(np.prod(encoding.shape)) + 1.0)
    for chunk in np.split(states, range(_CHUNK, len(states), _CHUNK)):
        encoding.observe(chunk, out := np.empty((len(chunk), *encoding.shape), np.float32))
        yield out.reshape(len(chunk), -1) @ weights


def _payoffs(game: Game, finished: States) -> np.ndarray:
    """The first seat's. Scores that cancel are themselves what each seat wins, and others count by their margin."""
    result, score = finished["result"].astype(float), finished["score"].astype(float)
    margin = score[:, 0] if _cancel(score) else score[:, 0] - score[:, 1]
    if not result.any() or (game.payoff == "margin" and margin.any()):
        return margin
    if not _cancel(result):
        raise Unsolvable(f"exact solving needs a zero-sum game, and the results of {game.name} do not sum to 0")
    scale = np.abs(margin).max() / np.abs(result).max()
    if game.payoff != "result" and not np.allclose(margin, scale * result[:, 0], atol=_ROUNDING):
        raise Unsolvable(
            f'exact solving needs to know what {game.name} is played for: set payoff = "result" or "margin"'
        )
    return result[:, 0]


def _cancel(amounts: np.ndarray) -> bool:
    return np.allclose(amounts[:, 0], -amounts[:, 1], atol=_ROUNDING)
