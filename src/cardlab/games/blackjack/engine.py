"""Playing blackjack. `begin` and `advance` work on plain integers; the batch kernels wrap them."""

from typing import Any, NamedTuple

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States
from cardlab.games.blackjack import views
from cardlab.games.blackjack.hands import BUST, EMPTY, KINDS, NEXT, PER_DECK
from cardlab.games.blackjack.rules import ENDING, HIT, Decks, Rules
from cardlab.games.streams import below

STATE = views.STATE

# The player's hand; the dealer's open card; the dealer's hand, which is hidden; and how many of
# each card have left the shoe, six bits for each.
Position = tuple[int, int, int, int]
_OVER = -1


class Model(NamedTuple):
    """The rules, in the form that compiled code reads."""

    shoe: np.ndarray  # every card, as its kind + 16 × which copy of that kind it is
    depletes: int  # 1, or 0 for an infinite shoe
    dealer_draws: np.ndarray
    payoffs: np.ndarray
    rows: np.ndarray


def shoe(decks: Decks) -> tuple[np.ndarray, int]:
    """A model's first two fields, which are all that `draw` reads."""
    copies, depletes = (PER_DECK, 0) if decks == "infinite" else (decks * PER_DECK, 1)
    return np.array([card + 16 * copy for card in range(KINDS) for copy in range(copies[card])], np.int16), depletes


def model(rules: Rules) -> Model:
    return Model(*shoe(rules.decks), rules.dealer_draws(), rules.payoffs(), views.view(rules.state).rows)


def dealt_cards(dealt: int) -> list[int]:
    """The cards that a position's last field counts."""
    return [card for card in range(KINDS) for _ in range(dealt >> 6 * card & 63)]


@inline
def draw(model: Any, stream: np.uint64, dealt: int) -> tuple[np.uint64, int, int]:
    """Pick any card of the full shoe, until it is one that has not been dealt. That saves shuffling."""
    while True:
        stream, index = below(stream, len(model.shoe))
        card, copy = model.shoe[np.uint64(index)] & 15, model.shoe[np.uint64(index)] >> 4
        if copy >= dealt >> 6 * card & 63:  # The dealt copies of a card count as its first ones.
            return stream, dealt + (model.depletes << 6 * card), card


@inline
def add(hand: int, card: int) -> int:
    return int(np.int64(NEXT[np.uint64(hand), np.uint64(card)]))  # Unsigned indices skip the test for negatives.


@inline
def _row(model: Model, hand: int, dealer: int) -> int:
    return int(np.int64(model.rows[np.uint64(hand), np.uint64(dealer)]))


@inline
def begin(model: Model, stream: np.uint64) -> tuple[np.uint64, Position, int]:
    """Deal a game. Returns the stream, the position, and its row in a Q-table."""
    stream, dealt, first = draw(model, stream, np.int64(0))  # type: ignore[arg-type]
    stream, dealt, second = draw(model, stream, dealt)
    stream, dealt, dealer = draw(model, stream, dealt)
    stream, dealt, hole = draw(model, stream, dealt)
    hand = add(add(EMPTY, first), second)
    return stream, (hand, dealer, add(add(EMPTY, dealer), hole), dealt), _row(model, hand, dealer)


@inline
def advance(model: Model, stream: np.uint64, position: Position, action: int) -> tuple[np.uint64, Position, int, float]:
    """Hit or stay. Returns the stream, the position, its row (-1 if the game is over), and the reward."""
    hand, dealer, dealer_hand, dealt = position
    if action == HIT:
        stream, dealt, card = draw(model, stream, dealt)
        hand = add(hand, card)
        if hand == BUST:
            return stream, (hand, dealer, dealer_hand, dealt), _OVER, -1.0
        return stream, (hand, dealer, dealer_hand, dealt), _row(model, hand, dealer), 0.0
    while model.dealer_draws[dealer_hand]:
        stream, dealt, card = draw(model, stream, dealt)
        dealer_hand = add(dealer_hand, card)
    return stream, (hand, dealer, dealer_hand, dealt), _OVER, model.payoffs[ENDING[hand], ENDING[dealer_hand]]


@kernel
def restart(model: Model, states: States) -> None:
    for i in range(len(states)):
        game = states[i]
        if game["done"]:
            game["stream"], position, _ = begin(model, game["stream"])
            game["hand"], game["dealer"], game["dealer_hand"], game["dealt"] = position
            game["score"][0] = game["result"][0] = game["turns"] = 0
            game["done"] = False


@kernel
def step(model: Model, states: States, moves: np.ndarray) -> None:
    for i in range(len(states)):
        game = states[i]
        if not game["done"]:
            position = game["hand"] + 0, game["dealer"] + 0, game["dealer_hand"] + 0, game["dealt"]  # as int64
            game["stream"], position, row, reward = advance(model, game["stream"], position, moves[i])
            game["hand"], game["dealer"], game["dealer_hand"], game["dealt"] = position
            game["score"][0] = game["result"][0] = reward
            game["turns"] += 1
            game["done"] = row == _OVER
