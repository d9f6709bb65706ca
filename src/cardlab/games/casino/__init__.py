"""Blackjack as casinos deal it: with doubling, splitting and surrender."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from cardlab.core.errors import CardlabError, shown
from cardlab.games.abilities import Tabular
from cardlab.games.base import Encoding, Game, Policy, States
from cardlab.games.blackjack import hands, notation
from cardlab.games.blackjack.rules import ENDS_NATURAL
from cardlab.games.casino import charts, engine, spots, views
from cardlab.games.casino.rules import HIT, MOVES, SPLIT, Rules
from cardlab.games.casino.solver import solve
from cardlab.games.streams import integers

_RULES = [field.name for field in dataclasses.fields(Rules) if field.name != "state"]
_SIDES = 60  # of a die that is fair to any number of moves up to five


class Casino(Game):
    """A round that a natural settles still takes one move, and `stay` is the only legal one."""

    name = "casino"
    seats = 1
    dtype = engine.STATE
    Rules = Rules
    observed_by = "state"
    optional_fields = ("hands", "dealer_natural", "legal", *_RULES)

    @functools.cached_property
    def _model(self) -> engine.Model:
        return engine.model(self.rules)

    def restart(self, states: States) -> None:
        engine.restart(self._model, states)

    def step(self, states: States, moves: np.ndarray) -> None:
        if len(moves) != len(states):
            raise CardlabError(f"illegal moves: there are {len(moves)} for {len(states)} games")
        if (game := engine.first_illegal(self.rules.legal, states, moves)) >= 0:
            allowed = ", ".join(f"{move} ({MOVES[move]})" for move in self.legal_moves(states[game : game + 1]))
            raise CardlabError(f"illegal move {moves[game]}: this hand allows {allowed}")
        engine.step(self._model, states, moves)

    def encoding(self) -> Encoding:
        return views.SpotEncoding(self.rules)

    def baselines(self) -> Mapping[str, Policy]:
        def optimal(states: States, streams: np.ndarray) -> np.ndarray:
            return solve(self.rules).optimal_policy[states["spot"], states["dealer"]].argmax(axis=1).astype(np.int32)

        return {
            "random": self._random,
            "heuristic": lambda states, streams: self._basic_strategy[states["spot"], states["dealer"]],
            "optimal": optimal,
        }

    def _random(self, states: States, streams: np.ndarray) -> np.ndarray:
        so_far = self.table_legal(states).cumsum(axis=1)
        return (so_far <= (integers(streams, _SIDES) % so_far[:, -1])[:, None]).sum(axis=1, dtype=np.int32)

    @functools.cached_property
    def _basic_strategy(self) -> np.ndarray:
        return charts.moves_of(charts.basic_strategy(), self.rules)

    def legal_moves(self, state: States) -> np.ndarray:
        return np.flatnonzero(self.table_legal(state)[0]).astype(np.int32)

    def statistics(self, states: States) -> dict[str, np.ndarray]:
        return {"winnings": states["result"], "splits": (states["hands"] > 1)[:, None]}

    def tabular(self) -> Tabular:
        legal, moves = self.rules.legal[views.view(self.rules).spot], range(len(MOVES))
        final, parts = tuple(m not in (HIT, SPLIT) for m in moves), tuple(1 + (m == SPLIT) for m in moves)
        begin, advance, resume = engine.begin, engine.advance, engine.resume
        return Tabular(len(legal), len(MOVES), final, self._model, begin, advance, legal, parts, resume)

    def table_rows(self, states: States) -> np.ndarray:
        return views.view(self.rules).rows[states["spot"], states["dealer"]]

    def table_legal(self, states: States) -> np.ndarray:
        return self.rules.legal[states["spot"]]

    def situations(self, spot: np.ndarray, dealer: np.ndarray) -> States:
        """A game for each of these spots and dealer's cards, to ask an agent about."""
        states = np.zeros(len(spot), self.dtype)
        states["spot"], states["hand"], states["dealer"] = spot, spots.HAND[spot], dealer
        states["hands"] = np.array([1, 2, self.rules.max_hands])[spots.STAGE[spot]]
        return states

    @classmethod
    def read_position(cls, position: Mapping[str, Any]) -> tuple[Self, States]:
        hand, dealer = notation.read_cards(position, cls.optional_fields)
        game = cls.from_options({key: position[key] for key in _RULES if key in position}, "")
        rules, held = game.rules, position.get("hands", 1)
        if type(held) is not int or not 1 <= held <= rules.max_hands:
            raise CardlabError(f"hands must be from 1 to max_hands, which is {rules.max_hands}, not {shown(held)}")
        if not rules.can_deal(hand)[dealer]:
            raise CardlabError(f"hand: with the dealer's, that is more cards of a kind than decks={rules.decks} has")
        natural = position.get("dealer_natural", False)
        if type(natural) is not bool or (natural and (held, hands.SIZE[hand]) != (1, 2)):
            raise CardlabError("dealer_natural must be false, or true for the first two cards of a round")
        if natural and dealer not in (hands.ACE, hands.TEN):
            raise CardlabError("dealer_natural needs the dealer to show an ace or a ten")

        states = np.zeros(1, cls.dtype)
        stage = spots.UNSPLIT if held == 1 else spots.ROOM if held < rules.max_hands else spots.FULL
        states["hand"], states["dealer"], states["hands"] = hand, dealer, held
        states["spot"] = spots.SETTLED if natural else spots.SPOT[stage, hand]
        states["dealer_ending"] = ENDS_NATURAL * natural
        if position.get("legal", legal := game._legal_names(states[0])) != legal:
            raise CardlabError(f"legal follows from the other fields, and is {', '.join(legal)}; leave it out")
        return game, states

    def write_position(self, state: Any) -> dict[str, Any]:
        return {
            "game": self.name,
            **notation.write_cards(state),
            "hands": int(state["hands"]),
            **({"dealer_natural": True} if state["dealer_ending"] == ENDS_NATURAL else {}),
            "legal": self._legal_names(state),
            **self.table_rules(),
        }

    def _legal_names(self, state: Any) -> list[str]:
        return [name for name, legal in zip(MOVES, self.rules.legal[state["spot"]], strict=True) if legal]

    def read_move(self, state: Any, move: Any) -> int:
        if move not in (legal := self._legal_names(state)):
            raise CardlabError(f"the move must be {' or '.join(legal)}, not {shown(move)}")
        return MOVES.index(move)

    def write_move(self, move: int) -> Any:
        return MOVES[move]
