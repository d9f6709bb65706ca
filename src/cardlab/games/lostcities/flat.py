"""The encoding of the 901-input baseline: 901 inputs and 720 actions, from the mover's side.

A card's index is 12 * colour + slot; slots 0 to 2 are the wagers, and 3 to 11 the numbers. The
inputs are the deck's size, the piles (colour, depth from the top, card), the hand, and both
sides' expeditions. An action is (card * 2 + place) * 6 + source. With six colours the same
layout has 1,008 actions, which only the environments offer.
"""

import numpy as np

from cardlab.core.jit import each, inline, portable
from cardlab.games.base import NO_ACTION, Encoding, States
from cardlab.games.lostcities.cards import (
    COUNT,
    DECK,
    DISCARD,
    EXPEDITION,
    HAND_SIZE,
    KIND,
    KINDS,
    SUIT_SIZE,
    WAGER,
    WAGER_BITS,
    holds,
    make_move,
)
from cardlab.games.lostcities.engine import can_draw, playable
from cardlab.games.lostcities.symmetric import Symmetric

_DECK_PRIOR = 2.0


@inline
def _slot(value: int) -> int:
    return 0 if value == WAGER else value + 1


@inline
def _mark(row: np.ndarray, start: int, cards: int) -> None:
    for wager in range(cards & WAGER_BITS):
        row[start + wager] = 1
    for value in range(2, 11):
        row[start + _slot(value)] = cards >> value & 1


@portable
def _observe(states: States, depths: int, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, row = states[i], out[i]
        me, cards = game["mover"], game["suits"] * SUIT_SIZE
        row[0] = game["deck_size"] / (cards - 2 * HAND_SIZE)
        for colour in range(game["suits"]):
            size = COUNT[game["piled"][colour]]
            for depth in range(min(size, depths)):
                row[1 + (colour * depths + depth) * SUIT_SIZE + _slot(game["pile"][colour, size - 1 - depth])] = 1
            start = 1 + depths * cards + colour * SUIT_SIZE
            _mark(row, start, game["hand"][me, colour])
            _mark(row, start + cards, game["laid"][me, colour])
            _mark(row, start + 2 * cards, game["laid"][1 - me, colour])


@portable
def _observe_by_colour(states: States, depths: int, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, me = states[i], states[i]["mover"]
        for colour in range(game["suits"]):
            row, size = out[i, colour], COUNT[game["piled"][colour]]
            row[0] = game["deck_size"] / (game["suits"] * SUIT_SIZE - 2 * HAND_SIZE)
            for depth in range(min(size, depths)):
                row[1 + depth * SUIT_SIZE + _slot(game["pile"][colour, size - 1 - depth])] = 1
            start = 1 + depths * SUIT_SIZE
            _mark(row, start, game["hand"][me, colour])
            _mark(row, start + SUIT_SIZE, game["laid"][me, colour])
            _mark(row, start + 2 * SUIT_SIZE, game["laid"][1 - me, colour])


@portable
def _actions(states: States, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, count = states[i], 0
        sources = 1 + game["suits"]
        for colour in range(game["suits"]):
            hand = game["hand"][game["mover"], colour]
            for kind in range(KINDS[hand]):
                value = KIND[hand, kind]
                fits = holds(playable(game, game["mover"], colour, hand), value)
                for place in range(EXPEDITION if fits else DISCARD, DISCARD + 1):
                    for source in range(sources):
                        if can_draw(game, colour, place, source):
                            out[i, count] = ((colour * SUIT_SIZE + _slot(value)) * 2 + place) * sources + source
                            count += 1
        for slot in range(count, out.shape[1]):
            out[i, slot] = NO_ACTION


@portable
def _moves(chosen: np.ndarray, sources: int, out: np.ndarray) -> None:
    for i in each(len(chosen)):
        card, place, source = chosen[i, 0] // (2 * sources), chosen[i, 0] // sources % 2, chosen[i, 0] % sources
        slot = card % SUIT_SIZE
        out[i] = make_move(card // SUIT_SIZE, WAGER if slot < _slot(2) else slot - 1, place, source)


class Flat(Encoding):
    """`depths` is how many cards of each pile are shown: all twelve, or only the top one."""

    sparse = True

    def __init__(self, suits: int = 5, depths: int = SUIT_SIZE) -> None:
        cards, sources = suits * SUIT_SIZE, 1 + suits
        self._suits, self._depths = suits, depths
        self.shape = (1 + (depths + 3) * cards,)
        self.outputs = cards * 2 * sources
        self.max_actions = HAND_SIZE * 2 * sources
        self.prior = np.where(np.arange(self.outputs) % sources == DECK, _DECK_PRIOR, 0.0)

    def observe(self, states: States, out: np.ndarray) -> None:
        out.fill(0)
        _observe(states, self._depths, out)

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        _actions(states, out)

    def moves(self, chosen: np.ndarray) -> np.ndarray:
        _moves(chosen, 1 + self._suits, out := np.empty(len(chosen), np.int32, like=chosen))
        return out

    def grouped(self) -> Encoding:
        return ByColour(self._suits, self._depths)

    def legal_actions(self, state: States) -> np.ndarray:
        """The legal actions of a batch of one game."""
        actions = np.empty((1, self.max_actions), np.int16)
        _actions(state, actions)
        return actions[actions != NO_ACTION]

    def legal_moves(self, state: States) -> np.ndarray:
        return self.moves(self.legal_actions(state)[:, None])


class ByColour(Symmetric):
    """`Flat`'s inputs and no others, in a row for each colour that starts with the deck's size.

    The moves are `Flat`'s too, but chosen in two stages: the card and its place, then the draw.
    """

    def __init__(self, suits: int, depths: int) -> None:
        self._depths = depths
        self.shape = (suits, 1 + (depths + 3) * SUIT_SIZE)

    def observe(self, states: States, out: np.ndarray) -> None:
        out.fill(0)
        _observe_by_colour(states, self._depths, out)
