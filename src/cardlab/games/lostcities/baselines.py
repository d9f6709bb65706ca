"""Two fixed players: one random, one that follows rules of thumb."""

from typing import Any

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States
from cardlab.games.lostcities.cards import (
    BONUS,
    BONUS_LENGTH,
    COUNT,
    DECK,
    DISCARD,
    EXPEDITION,
    EXPEDITION_COST,
    HAND_SIZE,
    KIND,
    KINDS,
    MAX_SUITS,
    SCORE,
    TOP,
    TOTAL,
    WAGER_BITS,
    holds,
    make_move,
    single,
)
from cardlab.games.lostcities.engine import pile_card, playable, unseen
from cardlab.games.streams import below

_TEMPO = 2.5  # points that a turn is worth when it moves a card out of the hand and into play
_DECK_DRAW = 3.5  # points that a pile's card must add to beat an unknown one


@kernel
def _random(states: States, streams: np.ndarray, moves: np.ndarray) -> None:
    """Count the legal placings and take one; then the same for the draws. No branch depends on a card."""
    for i in range(len(states)):
        game = states[i]
        me, placings = game["mover"], 0
        for colour in range(MAX_SUITS):
            hand = game["hand"][me, colour]
            placings += KINDS[hand] + KINDS[playable(game, me, colour, hand)]
        stream, skip = below(streams[i], placings)
        colour, seen, index = 0, 0, skip
        for earlier in range(MAX_SUITS - 1):
            hand = game["hand"][me, earlier]
            seen += KINDS[hand] + KINDS[playable(game, me, earlier, hand)]
            colour += seen <= skip
            index = min(index, (skip - seen) & 0xFF)
        hand = game["hand"][me, colour]
        place = int(index < KINDS[hand])
        # Playable cards are the hand's highest, so they are counted from its top.
        value = KIND[hand, index if place == DISCARD else 2 * KINDS[hand] - 1 - index]

        sources = 1  # as a set of bits
        for pile in range(MAX_SUITS):
            sources |= (game["piled"][pile] != 0) << (1 + pile)
        sources = (sources & ~(place << (1 + colour))) << 2
        streams[i], index = below(stream, KINDS[sources])
        moves[i] = make_move(colour, value, place, KIND[sources, index] - 2)


@inline
def _prospect(game: Any, laid: int, hand: int, hidden: int) -> float:
    """The score that an expedition is heading for; 0 if it is better left unstarted."""
    turns = (game["deck_size"] + 1) // 2
    above = ~(single(TOP[laid] + 1) - 1) & ~WAGER_BITS
    share = 0.8 * max(turns - 2, 0) / (game["deck_size"] + HAND_SIZE)
    time = min(1.0, (turns - 1) / 5)  # Late in the round, cards in hand may never be played.
    total = TOTAL[laid] + time * TOTAL[hand & above] + share * TOTAL[hidden & above]
    count = COUNT[laid] + time * COUNT[hand & above] + share * COUNT[hidden & above]
    bonus = BONUS * min(1.0, max(0.0, (count - BONUS_LENGTH + 2) / 2.5))
    prospect = (total - EXPEDITION_COST) * (1 + (laid & WAGER_BITS)) + bonus
    return prospect if laid else max(prospect, 0.0)


@inline
def _gift(game: Any, colour: int, value: int) -> float:
    """What a discard is likely to be worth to the opponent."""
    opponent = 1 - game["mover"]
    laid = game["laid"][opponent, colour]
    if game["deck_size"] == 1 or not playable(game, opponent, colour, single(value)):
        return 0.0
    return 0.7 * (SCORE[laid + single(value)] - SCORE[laid] if value else 5) if laid else 1 + 0.25 * value


@kernel
def _heuristic(states: States, moves: np.ndarray) -> None:
    """Place the card that costs the least prospect, and take a pile's card if it adds enough."""
    for i in range(len(states)):
        game = states[i]
        me, best, placing, to_play = game["mover"], -np.inf, (0, 0, 0), 0
        for colour in range(game["suits"]):
            laid, hand, hidden = game["laid"][me, colour], game["hand"][me, colour], unseen(game, colour)
            live, now = playable(game, me, colour, hand), _prospect(game, laid, hand, hidden)
            to_play += COUNT[live] if laid else 0
            for kind in range(KINDS[hand]):
                value = int(KIND[hand, kind])
                rest = hand - single(value)
                worth = _prospect(game, laid, rest, hidden) - now - _gift(game, colour, value)
                if worth > best:
                    best, placing = worth, (colour, value + 0, DISCARD)
                worth = _prospect(game, laid + single(value), rest, hidden) - now + _TEMPO
                if holds(live, value) and worth > best:
                    best, placing = worth, (colour, value + 0, EXPEDITION)

        placed, value, place = placing
        short_of_time = place == EXPEDITION and to_play > (game["deck_size"] + 1) // 2
        best, source = -1.0 if short_of_time else _DECK_DRAW, DECK
        for colour in range(game["suits"]):
            top, laid, hand = pile_card(game, colour, 0), game["laid"][me, colour], game["hand"][me, colour]
            if top and colour != placed:
                hidden = unseen(game, colour)
                worth = _prospect(game, laid, hand + top, hidden) - _prospect(game, laid, hand, hidden)
                if worth > best and (laid or place == EXPEDITION):
                    best, source = worth, 1 + colour
        moves[i] = make_move(placed, value, place, source)


def random(states: States, streams: np.ndarray) -> np.ndarray:
    moves = np.empty(len(states), np.int32)
    _random(states, streams, moves)
    return moves


def heuristic(states: States, streams: np.ndarray) -> np.ndarray:
    moves = np.empty(len(states), np.int32)
    _heuristic(states, moves)
    return moves
