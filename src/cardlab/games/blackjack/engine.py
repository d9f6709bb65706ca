"""Playing blackjack. `begin` and `advance` work on plain integers; the batch kernels wrap them."""

from typing import Any, NamedTuple

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States
from cardlab.games.blackjack import views
from cardlab.games.blackjack.hands import BUST, EMPTY, KINDS, NEXT, PER_DECK, SIZE, SOFT, TOTAL
from cardlab.games.blackjack.rules import ENDING, ENDINGS, HIT, Decks, Rules
from cardlab.games.streams import below, bits

STATE = views.STATE

# The player's hand; the dealer's open card; the dealer's hand, which is hidden; how many of each
# card have left the shoe, six bits for each; and the stream's next pick from the shoe.
Position = tuple[int, int, int, int, int]
_OVER = -1
_TWO_CARDS = NEXT[NEXT[EMPTY]]


class Model(NamedTuple):
    """The rules, in the form that compiled code reads."""

    shoe: np.ndarray  # every card, as its kind + 16 × which copy of that kind it is
    depletes: int  # 1, or 0 for an infinite shoe
    dealer_draws: np.ndarray
    payoffs: np.ndarray
    rows: np.ndarray
    dealer_count: np.ndarray  # [hand]: its total + 32 if it is soft; or once the dealer stands, ~ its ending
    dealer_next: np.ndarray  # [count, card] -> count


def shoe(decks: Decks) -> tuple[np.ndarray, int]:
    """A model's first two fields, which are all that `draw` reads."""
    copies, depletes = (PER_DECK, 0) if decks == "infinite" else (decks * PER_DECK, 1)
    return np.array([card + 16 * copy for card in range(KINDS) for copy in range(copies[card])], np.int16), depletes


def model(rules: Rules) -> Model:
    draws = rules.dealer_draws()
    count = np.where(draws, np.append(TOTAL + 32 * SOFT, 0), ~ENDING).astype(np.int8)
    following, drawing = np.zeros((64, KINDS), np.int8), np.flatnonzero(draws[:-1] & (SIZE >= 2))
    following[count[drawing]] = count[NEXT[drawing]]
    return Model(*shoe(rules.decks), draws, rules.payoffs(), views.view(rules.state).rows, count, following)


def dealt_cards(dealt: int) -> list[int]:
    """The cards that a position's `dealt` counts."""
    return [card for card in range(KINDS) for _ in range(dealt >> 6 * card & 63)]


@inline
def _pick(model: Any, stream: np.uint64) -> tuple[np.uint64, int]:
    """Any card of the full shoe."""
    stream, index = below(stream, len(model.shoe))
    return stream, int(np.int64(model.shoe[np.uint64(index)]))  # Unsigned indices skip the test for negatives.


@inline
def _is_left(pick: int, dealt: int) -> bool:
    return pick >> 4 >= dealt >> 6 * (pick & 15) & 63  # The dealt copies of a card count as its first ones.


@inline
def draw(model: Any, stream: np.uint64, dealt: int) -> tuple[np.uint64, int, int]:
    """Pick cards until one has not been dealt. That saves shuffling."""
    while True:
        stream, pick = _pick(model, stream)
        if _is_left(pick, dealt):
            return stream, dealt + (model.depletes << 6 * (pick & 15)), pick & 15


@inline
def _draw_ahead(model: Model, stream: np.uint64, dealt: int, upcoming: int) -> tuple[np.uint64, int, int, int]:
    """The same cards as `draw`, each picked one draw early, so that it is ready after a mispredicted branch."""
    while True:
        pick, stream = upcoming, bits(stream)[0]
        upcoming = _pick(model, stream)[1]
        if _is_left(pick, dealt):
            return stream, dealt + (model.depletes << 6 * (pick & 15)), upcoming, pick & 15


@inline
def add(hand: int, card: int) -> int:
    return int(np.int64(NEXT[np.uint64(hand), np.uint64(card)]))


@inline
def _cell(table: np.ndarray, row: int, column: int) -> int:
    """A look-up in a table with a column for each card. A width that the compiler knows saves a multiplication."""
    return int(np.int64(table.flat[np.uint64(row * KINDS + column)]))


@inline
def begin(model: Model, stream: np.uint64) -> tuple[np.uint64, Position, int]:
    """Deal a game. Returns the stream, the position, and its row in a Q-table."""
    stream, dealt, first = draw(model, stream, np.int64(0))  # type: ignore[arg-type]
    stream, dealt, second = draw(model, stream, dealt)
    stream, dealt, dealer = draw(model, stream, dealt)
    stream, dealt, hole = draw(model, stream, dealt)
    hand = _cell(_TWO_CARDS, first, second)
    position = hand, dealer, _cell(_TWO_CARDS, dealer, hole), dealt, _pick(model, stream)[1]
    return stream, position, _cell(model.rows, hand, dealer)


@inline
def advance(model: Model, stream: np.uint64, position: Position, action: int) -> tuple[np.uint64, Position, int, float]:
    """Hit or stay. Returns the stream, the position, its row (-1 if the game is over), and the reward."""
    hand, dealer, dealer_hand, dealt, upcoming = position
    if action == HIT:
        stream, dealt, upcoming, card = _draw_ahead(model, stream, dealt, upcoming)
        hand = add(hand, card)
        position = hand, dealer, dealer_hand, dealt, upcoming
        if hand == BUST:
            return stream, position, _OVER, -1.0
        return stream, position, _cell(model.rows, hand, dealer), 0.0
    count = model.dealer_count[np.uint64(dealer_hand)] + 0
    while count >= 0:
        stream, dealt, upcoming, card = _draw_ahead(model, stream, dealt, upcoming)
        count, dealer_hand = _cell(model.dealer_next, count, card), add(dealer_hand, card)
    payoff = model.payoffs.flat[np.uint64(ENDING[np.uint64(hand)] * ENDINGS + ~count)]
    return stream, (hand, dealer, dealer_hand, dealt, upcoming), _OVER, payoff


@kernel
def restart(model: Model, states: States) -> None:
    for i in range(len(states)):
        game = states[i]
        if game["done"]:
            game["stream"], position, _ = begin(model, game["stream"])
            game["hand"], game["dealer"], game["dealer_hand"], game["dealt"], _ = position
            game["score"][0] = game["result"][0] = game["turns"] = 0
            game["done"] = False


@kernel
def step(model: Model, states: States, moves: np.ndarray) -> None:
    for i in range(len(states)):
        game = states[i]
        if not game["done"]:
            upcoming = _pick(model, game["stream"])[1]
            position = game["hand"] + 0, game["dealer"] + 0, game["dealer_hand"] + 0, game["dealt"], upcoming  # int64
            game["stream"], position, row, reward = advance(model, game["stream"], position, moves[i])
            game["hand"], game["dealer"], game["dealer_hand"], game["dealt"], _ = position
            game["score"][0] = game["result"][0] = reward
            game["turns"] += 1
            game["done"] = row == _OVER
