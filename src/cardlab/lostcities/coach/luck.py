"""What the luck of the cards gave a player, or took.

A card's luck is the referee's forecast of the round's margin after that card, less the mean forecast over every card
that the deck might have given. The deal's luck is the first forecast, less what moving first is worth. So luck has a
mean of 0, however well anyone plays. The player's own cards are priced on what the player knew, which a log holds too.
"""

import functools
from typing import NamedTuple

import numpy as np

from cardlab.agents.trained.network import MARGIN, MARGIN_UNIT
from cardlab.games import abilities
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.lostcities.cards import DECK, split_move
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach.advice import adviser
from cardlab.lostcities.coach.ladder import champion
from cardlab.lostcities.coach.loss import dice_for
from cardlab.lostcities.records.record import Record, deal_hidden, seen_from
from cardlab.lostcities.records.saved import SavedGame
from cardlab.lostcities.search.agent import Search

_DEALS = 8192  # to price the first move
_OPENINGS = 256  # hands dealt to the opponent, to price the player's first hand
_HANDS = 16  # the same, to price a card that the player draws


class Luck(NamedTuple):
    """In points for the player, over one round."""

    yours: float  # from the player's first hand and draws
    theirs: float | None  # from the opponent's; None unless the round was dealt here and is over


def luck(record: Record, coach: Search) -> dict[int, Luck]:
    """For each round in which a turn was played. The forecasts are the champion's, whoever coaches."""
    coach = coach if coach.policy.name == champion().name else adviser(champion(), coach.seed)
    game, seat, states, found = record.game, record.seat, record.replay(), {}
    for number in np.unique(states["round"][:-1]).tolist():
        turns = np.flatnonzero(states["round"][:-1] == number).tolist()
        first = states[turns[0] : turns[0] + 1]
        is_over = states["done"][-1] or states["round"][-1] > number
        is_open = is_over and isinstance(record, SavedGame) and (record.start is None or turns[0] > record.given)
        yours = theirs = 0.0
        if not (first["laid"].any() or first["piled"].any()):  # A log may begin later than the deal.
            yours = _first_hand(game, first, seat, dice_for(coach, seen_from(first, seat)))
            theirs = float(_forecast(game, first, seat)[0]) - yours
            yours -= _first_move(game.rules.suits) * (1 if first["mover"][0] == seat else -1)
        for turn in turns:
            state, move = states[turn : turn + 1], record.moves[turn]
            if split_move(move)[3] != DECK or state["deck_size"][0] == 1:
                continue
            card = state["deck"][0, state["deck_size"][0] - 1]
            if state["mover"][0] == seat:
                yours += _draw(game, coach.deal(game, state, _HANDS, dice_for(coach, state)), move, card, seat)
            elif is_open:
                theirs += _draw(game, state, move, card, seat)
        found[number] = Luck(yours, theirs if is_open else None)
    return found


def _forecast(game: Game, states: States, seat: int) -> np.ndarray:
    """The margin that `seat` can expect of this round, with both hands face up."""
    values = champion().ask_referee(abilities.open_view(game.seen_as(champion().trained_on)), states)[1]
    scores = states["score"] - states["banked"]
    return (
        scores[:, seat]
        - scores[:, 1 - seat]
        + np.where(states["mover"] == seat, 1, -1) * MARGIN_UNIT * values[:, MARGIN]
    )


@functools.cache
def _first_move(suits: int) -> float:
    """The first player's mean forecast before any card is seen."""
    game = LostCities(Rules(suits=suits))
    return float(_forecast(game, game.new(spawn(0, Purpose.SEARCH, _DEALS)), 0).mean())


def _first_hand(game: Game, state: States, seat: int, dice: np.random.Generator) -> float:
    worlds = take(state, np.zeros(_OPENINGS, int))
    worlds["stream"] = dice.integers(2**64, size=_OPENINGS, dtype=np.uint64)
    deal_hidden(worlds, seat)
    return float(_forecast(game, worlds, seat).mean())


def _draw(game: Game, worlds: States, move: int, card: int, seat: int) -> float:
    """The luck of drawing `card`, over those copies of a position in which the deck holds it."""
    size = int(worlds["deck_size"][0])
    draws = take(worlds, np.repeat(np.arange(len(worlds)), size))
    rotations = np.add.outer(np.arange(size), np.arange(size)) % size  # Each card comes to the top once.
    draws["deck"][:, :size] = worlds["deck"][:, rotations].reshape(-1, size)
    draws["round_turns"] = 0  # The turn limit is no part of the luck.
    is_drawn = draws["deck"][:, size - 1] == card
    game.step(draws, np.full(len(draws), move, np.int32))
    forecasts = _forecast(game, draws, seat).reshape(-1, size)
    residuals = (forecasts - forecasts.mean(axis=1, keepdims=True)).ravel()[is_drawn]
    return float(residuals.mean()) if len(residuals) else 0.0
