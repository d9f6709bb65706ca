"""The rules of Lost Cities. `game` is one record of `STATE`; kernels loop over a batch of them."""

from typing import Any

import numpy as np

from cardlab.core.jit import each, inline, kernel, portable
from cardlab.games.base import States, state_dtype
from cardlab.games.lostcities.cards import (
    COUNT,
    DECK,
    DISCARD,
    EXPEDITION,
    FULL_SET,
    HAND_SIZE,
    KIND,
    MAX_SUITS,
    PLAYABLE,
    SCORE,
    SUIT_SIZE,
    holds,
    make_card,
    single,
    split_card,
    split_move,
)
from cardlab.games.streams import below

STATE = state_dtype(
    2,
    ("suits", np.int8),
    ("rounds", np.int8),
    ("round", np.int8),  # from 1
    ("starter", np.int8),
    ("deck_size", np.int8),
    ("turn_limit", np.int16),
    ("round_turns", np.int16),
    ("banked", np.int16, (2,)),  # points from earlier rounds
    ("hand", np.int16, (2, MAX_SUITS)),  # a set for each seat and colour
    ("known", np.int16, (2, MAX_SUITS)),  # the part of the hand that was taken from piles, in view
    ("laid", np.int16, (2, MAX_SUITS)),  # the expeditions
    ("piled", np.int16, (MAX_SUITS,)),  # the discard piles as sets ...
    ("pile", np.int8, (MAX_SUITS, SUIT_SIZE)),  # ... and as values, bottom first
    ("deck", np.int8, (MAX_SUITS * SUIT_SIZE,)),  # cards, drawn from the end
)


@inline
def unseen(game: Any, colour: int) -> int:
    """The cards that, for all the mover knows, are in the deck or in the opponent's hand."""
    me = game["mover"]
    in_view = game["laid"][0, colour] + game["laid"][1, colour] + game["piled"][colour]
    return FULL_SET - in_view - game["hand"][me, colour] - game["known"][1 - me, colour]


@inline
def playable(game: Any, seat: int, colour: int, cards: int) -> int:
    """The part of a set that could go on the seat's expedition."""
    return cards & PLAYABLE[game["laid"][seat, colour]]


@inline
def pile_card(game: Any, colour: int, depth: int) -> int:
    """The card `depth` below a pile's top, as a set: empty if the pile is not that deep."""
    size = COUNT[game["piled"][colour]]
    return (depth < size) << game["pile"][colour, max(size - 1 - depth, 0)]  # A branch here is often mispredicted.


@inline
def can_draw(game: Any, colour: int, place: int, source: int) -> bool:
    """Whether `source` is open after a card of `colour` has gone to `place`."""
    if source == DECK:
        return True
    return game["piled"][source - 1] != 0 and not (place == DISCARD and source - 1 == colour)


@inline
def is_legal(game: Any, move: int) -> bool:
    colour, value, place, source = split_move(move)
    if not 0 <= colour < game["suits"] or source > game["suits"] or value == 1:
        return False
    cards = game["hand"][game["mover"], colour]
    if place == EXPEDITION:
        cards = playable(game, game["mover"], colour, cards)
    return holds(cards, value) and can_draw(game, colour, place, source)


@inline
def _draw_from_deck(game: Any, seat: int) -> None:
    game["deck_size"] -= 1
    colour, value = split_card(game["deck"][game["deck_size"]])
    game["hand"][seat, colour] += single(value)


@inline
def _deal_unseen(game: Any) -> None:
    """Shuffle all the cards that the mover cannot see, then fill up the opponent's hand from them."""
    opponent, deck, size, missing = 1 - game["mover"], game["deck"], 0, HAND_SIZE
    for colour in range(game["suits"]):
        cards = unseen(game, colour)
        while cards:
            value = KIND[cards, 0]
            cards -= single(value)
            game["stream"], slot = below(game["stream"], size + 1)  # Fisher-Yates, inside out
            deck[size] = deck[slot]
            deck[slot] = make_card(colour, value)
            size += 1
        game["hand"][opponent, colour] = game["known"][opponent, colour]
        missing -= COUNT[game["known"][opponent, colour]]
    game["deck_size"] = size
    for _ in range(missing):
        _draw_from_deck(game, opponent)


@inline
def _start_round(game: Any, starter: int) -> None:
    game["round"] += 1
    game["round_turns"] = 0
    game["starter"] = game["mover"] = starter
    for colour in range(MAX_SUITS):
        game["piled"][colour] = 0
        for seat in range(2):
            game["hand"][seat, colour] = game["known"][seat, colour] = game["laid"][seat, colour] = 0
    _deal_unseen(game)
    for _ in range(HAND_SIZE):
        _draw_from_deck(game, starter)


@inline
def _end_round(game: Any) -> None:
    score = game["score"]
    lead = score[0] - score[1]
    if game["round"] == game["rounds"]:
        game["done"] = True
        game["result"][0] = int(lead > 0) - int(lead < 0)
        game["result"][1] = int(lead < 0) - int(lead > 0)
    else:
        game["banked"][0], game["banked"][1] = score[0], score[1]
        _start_round(game, 1 - game["starter"] if lead == 0 else int(lead < 0))


@inline
def make(game: Any, move: int) -> None:
    """Make a legal move."""
    colour, value, place, source = split_move(move)
    me, card = game["mover"], single(value)

    game["hand"][me, colour] -= card
    if holds(game["known"][me, colour], value):  # Of identical wagers, the known one leaves first.
        game["known"][me, colour] -= card
    if place == EXPEDITION:
        before = game["laid"][me, colour]
        game["laid"][me, colour] = before + card
        game["score"][me] += SCORE[before + card] - SCORE[before]
    else:
        game["pile"][colour, COUNT[game["piled"][colour]]] = value
        game["piled"][colour] += card

    if source == DECK:
        _draw_from_deck(game, me)
    else:
        taken = pile_card(game, source - 1, 0)
        game["piled"][source - 1] -= taken
        game["hand"][me, source - 1] += taken
        game["known"][me, source - 1] += taken

    game["mover"] = 1 - me
    game["turns"] += 1
    game["round_turns"] += 1
    if game["deck_size"] == 0:
        _end_round(game)
    elif game["round_turns"] >= game["turn_limit"]:  # A stalled round is a draw: neither side scores.
        game["stalls"] += 1
        game["score"][0], game["score"][1] = game["banked"][0], game["banked"][1]
        _end_round(game)


@kernel
def first_illegal(states: States, moves: np.ndarray) -> int:
    """The first unfinished game whose move is illegal, or -1."""
    for i in range(len(states)):
        if not states[i]["done"] and not is_legal(states[i], moves[i]):
            return i
    return -1


@portable
def step(states: States, moves: np.ndarray) -> None:
    """Make a legal move in every unfinished game."""
    for i in each(len(states)):
        if not states[i]["done"]:
            make(states[i], moves[i])


@portable
def restart(states: States, suits: int, rounds: int, turn_limit: int) -> None:
    for i in each(len(states)):
        game = states[i]
        if game["done"]:
            game["suits"], game["rounds"], game["turn_limit"] = suits, rounds, turn_limit
            game["done"] = False
            game["round"] = game["turns"] = game["stalls"] = 0
            for seat in range(2):
                game["score"][seat] = game["result"][seat] = game["banked"][seat] = 0
            _start_round(game, 0)


@kernel
def redeal_unseen(states: States) -> None:
    """Deal the hidden cards afresh. The outcome depends only on the stream and on what the mover knows."""
    for i in range(len(states)):
        _deal_unseen(states[i])
