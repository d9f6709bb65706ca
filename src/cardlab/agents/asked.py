"""Agents that are asked about one position at a time, in the game's notation: a Python function, or an outside bot."""

import itertools
import numbers
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.policy import Distribution, UnknownProbabilities
from cardlab.core.errors import CardlabError, shown
from cardlab.games import abilities
from cardlab.games.base import Game, States, wants_sampling

Function = Callable[[dict[str, Any]], Any]
Chances = dict[int, float]  # by move

_REPEATS, _MOST_REPEATS = 20, 400  # questions that test for random play: for each position, and in all


class AskedAgent(Agent):
    @abstractmethod
    def ask(self, game: Game, state: States, position: dict[str, Any]) -> Mapping[str, Any]:
        """Its reply about a batch of one game, in the bot protocol: a `move`, `probabilities`, or both."""

    def failure(self, problem: str) -> CardlabError:
        return CardlabError(f"{self.name} {problem}")

    def samples(self, game: Game) -> bool:
        return True

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return _distribution([self._answer(game, state) for state in states[:, None]]).sample(streams)

    def probabilities(self, game: Game, states: States) -> Distribution:
        """Those that it states. If it states none, it must give a position the same move each time."""
        if wants_sampling(game) and (stated := self._stated(game, states)):
            return _distribution(stated)
        answers = [self._answer(game, state) for state in states[:, None]]
        rows = itertools.cycle(np.linspace(0, len(states) - 1, min(len(states), _MOST_REPEATS), dtype=int))
        again = itertools.islice(rows, min(_MOST_REPEATS, _REPEATS * len(states)))
        if all(self._answer(game, states[row : row + 1]) == answers[row] for row in again):
            return _distribution(answers)
        if stated := self._stated(game, states):
            return _distribution(stated)
        raise UnknownProbabilities(
            f'{self.name} plays at random, and does not answer "probabilities": true, so it has no exact value'
        )

    def _reply(self, game: Game, state: States, **more: Any) -> Mapping[str, Any]:
        return self.ask(game, state, abilities.notation(game).write_position(state[0]) | more)

    def _answer(self, game: Game, state: States) -> Chances:
        reply = self._reply(game, state)
        if "move" in reply:
            return {self._move(game, state, reply["move"]): 1.0}
        if "probabilities" not in reply:
            raise self.failure(f"answered without a move: {str(dict(reply))[:200]}")
        return self._chances(game, state, reply["probabilities"])

    def _stated(self, game: Game, states: States) -> list[Chances] | None:
        stated = []
        for state in states[:, None]:
            if "probabilities" not in (reply := self._reply(game, state, probabilities=True)):
                return None
            stated.append(self._chances(game, state, reply["probabilities"]))
        return stated

    def _move(self, game: Game, state: States, move: Any) -> int:
        reader = abilities.move_reader(game)
        try:
            return reader.read_move(state[0], move.item() if isinstance(move, np.generic) else move)
        except CardlabError as error:
            raise self.failure(f"played an illegal move: {error}") from None

    def _chances(self, game: Game, state: States, listed: Any) -> Chances:
        chances: Chances = {}
        for entry in listed if isinstance(listed, list) else [listed]:
            chance = entry.get("probability") if isinstance(entry, Mapping) and "move" in entry else None
            if not isinstance(chance, numbers.Real) or not 0 <= float(chance) <= 1:
                raise self.failure(f"gave {shown(entry)}, not a move and a probability from 0 to 1")
            if chance:  # An illegal move may be listed, with probability 0.
                move = self._move(game, state, entry["move"])
                chances[move] = chances.get(move, 0.0) + float(chance)
        if abs((total := sum(chances.values())) - 1) > 0.011:  # 0.33 three times will do.
            raise self.failure(f"gave probabilities that add up to {total:g}, not 1")
        return {move: chance / total for move, chance in sorted(chances.items())}


def _distribution(answers: list[Chances]) -> Distribution:
    entries = [(row, *entry) for row, chances in enumerate(answers) for entry in chances.items()]
    return Distribution(*map(np.array, zip(*entries, strict=True)))


class FunctionAgent(AskedAgent):
    """A function from a position to a move, to a mapping of moves to probabilities, or to a reply of the protocol."""

    def __init__(self, function: Function) -> None:
        self.function, self.name = function, getattr(function, "__name__", type(function).__name__)

    def ask(self, game: Game, state: States, position: dict[str, Any]) -> Mapping[str, Any]:
        answer = self.function(position)
        if not isinstance(answer, Mapping):
            return {"move": answer}
        if answer.keys() <= {"id", "move", "probabilities"}:
            return answer
        if isinstance(game.write_move(game.legal_moves(state)[0]), Mapping):
            return {"move": answer}
        return {"probabilities": [{"move": move, "probability": chance} for move, chance in answer.items()]}
