"""Playing out every deal and every move of a game, up to a limit. `tree.py` condenses what is found."""

import itertools
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import repack_fields

from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States, all_moves, take
from cardlab.games.streams import Purpose, spawn

MOST_DEALS, MOST_POSITIONS, MOST_TURNS, _MOST_BYTES = 100_000, 1_000_000, 1000, 1 << 27
_CHUNK = 2048  # positions that are expanded at a time, so that a large game is noticed before it fills the memory
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number
_SAMPLES = 4096  # real deals, against which the listed ones are checked


class Unsolvable(CardlabError):
    """A sound game that cannot be solved exactly."""


class Histories(NamedTuple):
    """An *edge* is one move from one position, and the edge -1 is the start of the game."""

    states: States  # the positions with a move to make, each after the one that leads to it
    previous: np.ndarray  # for each of them, its mover's previous edge
    lines: np.ndarray  # for each of them, a hash of both seats' moves so far
    owners: np.ndarray  # each edge's position
    moves: np.ndarray  # each edge's move
    finished: States
    last: np.ndarray  # [finished, 2]: each seat's last edge
    chances: np.ndarray  # [finished]: the probability of all that chance did on the way


def expand(game: Game) -> Histories:
    if game.seats != 2:
        raise Unsolvable(f"exact solving needs a game for two, and {game.name} has one player")
    try:
        listing = abilities.enumerable(game)
    except CardlabError as error:
        raise Unsolvable(str(error)) from None
    states, chances = _deals(game, listing)
    most = min(MOST_POSITIONS, _MOST_BYTES // game.dtype.itemsize)
    waiting = deque([(0, states, np.full((len(states), 2), -1), chances, np.zeros(len(states), np.uint64))])
    parts: list[Histories] = []
    seen, positions, edges = len(states), 0, 0
    while waiting:
        turn, states, last, chances, lines = waiting.popleft()
        if len(states) > _CHUNK:
            waiting.appendleft((turn, states[_CHUNK:], last[_CHUNK:], chances[_CHUNK:], lines[_CHUNK:]))
        states, last, chances = states[:_CHUNK], last[:_CHUNK], chances[:_CHUNK]
        over, going = np.flatnonzero(states["done"]), np.flatnonzero(~states["done"])
        ends = take(states, over), last[over], chances[over]
        states, last, chances, lines = take(states, going), last[going], chances[going], lines[going]
        owners, moves = all_moves(game.encoding(), states) if len(states) else (going, going)
        if len(np.unique(owners)) < len(states):
            raise CardlabError(f"{game.name} has an unfinished position with no legal move")
        if seen + len(moves) > most or turn > MOST_TURNS:
            raise _too_large(game, f"{MOST_TURNS:,} turns in a game" if turn > MOST_TURNS else f"{most:,} positions")
        previous = last[np.arange(len(states)), states["mover"]]
        parts.append(Histories(states, previous, lines, positions + owners, moves, *ends))
        if len(moves):
            last = last[owners]
            last[np.arange(len(moves)), states["mover"][owners]] = edges + np.arange(len(moves))
            rows, after, odds = _outcomes(game, take(states, owners), moves)
            lines = (lines[owners] + moves.astype(np.uint64) + np.uint64(1)) * _MULTIPLIER
            waiting.append((turn + 1, after, last[rows], chances[owners][rows] * odds, lines[rows]))
            seen, positions, edges = seen + len(after), positions + len(states), edges + len(moves)
    return Histories(*(np.concatenate(column, dtype=column[0].dtype) for column in zip(*parts, strict=True)))


def _too_large(game: Game, limit: str) -> Unsolvable:
    return Unsolvable(f"{game.name} is too large to solve exactly: it has more than {limit}")


def _deals(game: Game, listing: abilities.Enumerable) -> tuple[States, np.ndarray]:
    name = f"{type(game).__name__}.deals"
    deals = list(itertools.islice(listing.deals(), MOST_DEALS + 1))
    if len(deals) > MOST_DEALS:
        raise _too_large(game, f"{MOST_DEALS:,} deals")
    states = game.new(np.zeros(len(deals), np.uint64))
    try:
        chances = np.array([chance for _, chance in deals], float)
        for field in deals[0][0]:
            states[field] = [fields[field] for fields, _ in deals]
    except (TypeError, ValueError, LookupError) as error:
        raise CardlabError(f"{name} must give pairs of a mapping of state fields and a probability: {error}") from None
    if not np.isclose(chances.sum(), 1) or (chances < 0).any():
        raise CardlabError(f"the probabilities of {name} must be at least 0 and sum to 1, not {chances.sum():g}")
    _check_against_restart(game, states, chances)
    return take(states, np.flatnonzero(chances)), chances[chances > 0]


def _check_against_restart(game: Game, listed: States, chances: np.ndarray) -> None:
    """A deal that is missing or has the wrong probability would make every exact figure wrong."""
    dealt = game.new(spawn(0, Purpose.PLAY, _SAMPLES))
    fields = [name for name in game.dtype.names or () if name != "stream"]
    packed = repack_fields(np.concatenate([listed, dealt], dtype=game.dtype)[fields], recurse=True)
    kinds, kind = np.unique(packed.view(f"V{packed.itemsize}"), return_inverse=True)
    expected = _SAMPLES * np.bincount(kind[: len(listed)], chances, len(kinds))
    counts = np.bincount(kind[len(listed) :], minlength=len(kinds))
    if (counts[expected == 0] > 0).any():
        raise CardlabError(f"{type(game).__name__}.deals leaves out a deal that restart makes, or a field that it sets")
    if (np.abs(counts - expected) > 10 + 7 * np.sqrt(expected)).any():  # Luck does this less than once in 10⁹.
        raise CardlabError(f"{type(game).__name__}.deals gives other probabilities than restart deals with")


def _outcomes(game: Game, states: States, moves: np.ndarray) -> tuple[np.ndarray, States, np.ndarray]:
    name = type(game).__name__
    if isinstance(game, abilities.DrawsInPlay):
        rows, after, chances = map(np.asarray, game.step_outcomes(states, moves))
        if not np.allclose(np.bincount(rows, chances, len(states)), 1):
            raise CardlabError(f"the probabilities of {name}.step_outcomes must sum to 1 for each game")
        return rows, after, chances
    streams = states["stream"].copy()
    game.step(states, moves)
    if (states["stream"] != streams).any():
        raise CardlabError(f"{name}.step draws from the stream, so the class needs step_outcomes to list those draws")
    return np.arange(len(states)), states, np.ones(len(states))
