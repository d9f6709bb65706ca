"""A trial of a user's game before any training, which names the first piece that is missing or wrong."""

import contextlib
import numbers
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.base import NO_ACTION, Encoding, Game, States, state_dtype, take
from cardlab.games.streams import Purpose, spawn

_GAMES = 16
_CHECKED_TURNS = 100  # The encoding is checked on this many turns of each game.
_MAX_TURNS = 20_000
_OUTCOME = ("done", "score", "result")


def check(game: Game) -> None:
    """Play a few random games, and raise an error if the game breaks what `Game` and `Encoding` ask of it."""
    trial = _Trial(game)
    first = trial.play()
    trial.expect(
        _same(first, trial.play(), _OUTCOME),
        "gives other results from the same streams; draw every random number from a stream, as `integers` does",
    )
    trial.expect(
        not trial.deals_differ or (first["stream"] != spawn(0, Purpose.PLAY, _GAMES)).any(),
        "draws from a copy of the streams, so each game would repeat its deal; store them back in `stream`",
        "restart",
    )
    trial.restart(first)


def _same(one: States, other: States, fields: Any) -> bool:
    return all(np.array_equal(one[field], other[field]) for field in fields)


class _Trial:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.expect(getattr(game, "seats", None) in (1, 2), "lacks seats, which must be 1 or 2")
        shared: Mapping[str, Any] = state_dtype(game.seats).fields or {}
        own = getattr(getattr(game, "dtype", None), "fields", None) or {}
        self.expect(
            all(name in own and own[name][0].shape == kind.shape for name, (kind, *_) in shared.items()),
            f"lacks dtype = state_dtype({game.seats}, ...), the record of one game",
        )
        with self.calling("encoding"):
            self.encoding = game.encoding()
        self.expect(isinstance(self.encoding, Encoding), "must return an instance of Encoding", "encoding")
        for name, kind, meaning in (
            ("shape", tuple | list, "a tuple such as (12,): the size of an observation"),
            ("outputs", numbers.Integral, "the number of different actions"),
            ("max_actions", numbers.Integral, "the most actions that are legal at once"),
        ):
            if not isinstance(getattr(self.encoding, name, None), kind):
                raise CardlabError(f"{type(self.encoding).__name__} lacks {name}, {meaning}")
        with self.calling("baselines"):
            self.baselines = game.baselines()
        for name in ("random", "heuristic")[: game.seats]:
            found = isinstance(self.baselines, Mapping) and callable(self.baselines.get(name))
            self.expect(found, f'lacks "{name}", a function from (states, streams) to moves', "baselines")

    def expect(self, holds: Any, problem: str, method: str = "", of: object = None) -> None:
        if not holds:
            raise CardlabError(f"{type(of or self.game).__name__}{'.' * bool(method)}{method} {problem}")

    @contextlib.contextmanager
    def calling(self, method: str, of: object = None, given: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The user's module may raise anything.
            frames = traceback.extract_tb(error.__traceback__)[2:]
            place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
            name = type(of or self.game).__name__
            raise CardlabError(f"{name}.{method} fails{given}: {type(error).__name__}: {error}{place}") from None

    def restart(self, states: States) -> None:
        with self.calling("restart"):
            self.game.restart(states)
        self.expect(not states["done"].all(), "must deal the finished games in place, and clear their done", "restart")
        going = ~states["done"]
        self.expect(not states["result"][going].any(), "must set result back to 0", "restart")
        own = [name for name in states.dtype.names or () if name != "stream"]
        self.deals_differ = not _same(states[1:], states[:-1], own)
        before = states.copy()
        with self.calling("restart"):
            self.game.restart(states)
        kept = _same(states[going], before[going], own)
        self.expect(kept, "must leave the games that are not done as they are", "restart")

    def play(self) -> States:
        states, streams = np.zeros(_GAMES, self.game.dtype), spawn(0, Purpose.CHOICES, _GAMES)
        states["stream"], states["done"] = spawn(0, Purpose.PLAY, _GAMES), True
        self.restart(states)
        moves = np.zeros(_GAMES, np.int32)
        for turn in range(_MAX_TURNS):
            if not len(rows := np.flatnonzero(~states["done"])):
                return states
            going, own = take(states, rows), streams[rows]
            self.expect(
                np.isin(going["mover"], range(self.game.seats)).all(), "must keep mover a seat's number", "step"
            )
            if turn < _CHECKED_TURNS:
                self._try_encoding(going, np.random.default_rng(turn))
                for name in self.baselines:
                    self._step(going.copy(), self._moves(name, going, own.copy()), f'a move of "{name}"')
            moves[rows], streams[rows] = self._moves("random", going, own), own
            before = states.copy()
            self._step(states, moves, "a batch in which some games are done" if len(rows) < _GAMES else "a random move")
            done = before["done"]
            self.expect(_same(states[done], before[done], _OUTCOME), "must leave the games that are done alone", "step")
            self.expect(turn or not _same(states, before, states.dtype.names), "must change `states` in place", "step")
        raise CardlabError(f"{type(self.game).__name__}.step has not set done after {_MAX_TURNS:,} random turns")

    def _step(self, states: States, moves: np.ndarray, what: str) -> None:
        with self.calling("step", given=f" on {what}"):
            self.game.step(states, moves.astype(np.int32))

    def _moves(self, name: str, states: States, streams: np.ndarray) -> np.ndarray:
        with self.calling(method := f'baselines()["{name}"]'):
            moves = np.asarray(self.baselines[name](states, streams))
        self.expect(moves.shape in ((), states.shape), "must return one move for each game", method)
        return np.broadcast_to(moves, states.shape)

    def _try_encoding(self, states: States, random: np.random.Generator) -> None:
        encoding = self.encoding
        seen = np.full((len(states), *encoding.shape), np.nan, np.float32)
        with self.calling("observe", encoding):
            encoding.observe(states, seen)
        self.expect(
            np.isfinite(seen).all(), "must fill all of `out` with numbers, as in out[:] = ...", "observe", encoding
        )
        outputs = int(np.prod(encoding.shape[:-1])) * encoding.outputs
        chosen = np.zeros((len(states), encoding.stages), np.int16)
        for stage in range(encoding.stages):
            actions = np.full((len(states), encoding.max_actions), NO_ACTION - 1, np.int16)
            with self.calling("actions", encoding):
                encoding.actions(states, chosen, stage, actions)
            legal = actions != NO_ACTION
            for holds, problem in (
                ((actions >= NO_ACTION).all(), "must fill all of `out`, and pad each row with NO_ACTION"),
                ((actions < outputs).all(), f"lists an action that is not below outputs = {outputs}"),
                (legal.any(axis=1).all(), "lists no legal action for a game that is not done"),
                ((legal[:, :-1] >= legal[:, 1:]).all(), "must list each row's legal actions first, and NO_ACTION last"),
            ):
                self.expect(holds, problem, "actions", encoding)
            chosen[:, stage] = actions[np.arange(len(states)), random.integers(legal.sum(axis=1))]
        with self.calling("moves", encoding):
            moves = np.asarray(encoding.moves_in(states, chosen))
        self._step(states.copy(), moves, f"an action that {type(encoding).__name__}.actions lists")
