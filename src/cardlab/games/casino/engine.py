"""Playing a round. `begin`, `advance` and `resume` work on plain integers; the batch kernels wrap them.

The dealer's hand is played out at the deal and kept hidden. That changes no odds, and it lets each
split hand be paid as it ends, so that a learner can tell which hand earned what.
"""

from typing import Any, NamedTuple

import numpy as np

from cardlab.core.jit import inline, kernel
from cardlab.games.base import States, state_dtype
from cardlab.games.blackjack.engine import add, draw, shoe
from cardlab.games.blackjack.hands import ACE, BUST, EMPTY, NATURAL
from cardlab.games.blackjack.rules import ENDING
from cardlab.games.casino import views
from cardlab.games.casino.rules import DOUBLE, HIT, SPLIT, SURRENDER, Rules
from cardlab.games.casino.spots import FULL, PAIR, ROOM, SETTLED, SPOT

PLAYED_ENDING = np.minimum(ENDING, 21)  # Only a settled hand is a natural.
_OVER = -1


class Dealer(NamedTuple):
    shown: int
    hidden: int  # the other cards, as `unpacked` reads them
    ending: int


class Splits(NamedTuple):
    pair: int  # the card that was split
    hands: int  # in the round so far
    waiting: int  # those that have only one card yet


class Position(NamedTuple):
    hand: int
    spot: int
    dealt: int  # how many of each card have left the shoe, six bits for each
    drawn: int  # the player's cards since the deal or the last move, as `unpacked` reads them
    dealer: Dealer
    splits: Splits


STATE = state_dtype(
    1,
    *((name, np.int64) for name in ("dealt", "drawn", "dealer_hidden")),
    ("owed", np.float32),  # what the finished hands have won, which is hidden until the round is over
    *((name, np.int16) for name in ("hand", "spot")),
    *((name, np.int8) for name in ("dealer", "dealer_ending", "pair", "hands", "waiting")),
)


class Model(NamedTuple):
    """The rules, in the form that compiled code reads."""

    shoe: np.ndarray
    depletes: int
    dealer_draws: np.ndarray
    payoffs: np.ndarray
    max_hands: int
    rows: np.ndarray


def model(rules: Rules) -> Model:
    return Model(*shoe(rules.decks), rules.dealer_draws(), rules.payoffs(), rules.max_hands, views.view(rules).rows)


def unpacked(cards: int) -> list[int]:
    """A run of cards in the order they came. Each is one more than its number, in four bits."""
    return [int(digit, 16) - 1 for digit in f"{cards:x}".lstrip("0")]


@inline
def _packed(cards: int, card: int) -> int:
    return cards << 4 | card + 1


@inline
def _row(model: Model, position: Position) -> int:
    return int(np.int64(model.rows[np.uint64(position.spot), np.uint64(position.dealer.shown)]))


@inline
def begin(model: Model, stream: np.uint64) -> tuple[np.uint64, Position, int]:
    """Deal a round. Returns the stream, the position, and its row in a Q-table."""
    zero: Any = np.int64(0)
    stream, dealt, first = draw(model, stream, zero)
    stream, dealt, second = draw(model, stream, dealt)
    stream, dealt, shown = draw(model, stream, dealt)
    stream, dealt, card = draw(model, stream, dealt)
    hand, theirs, hidden = add(add(EMPTY, first), second), add(add(EMPTY, shown), card), _packed(zero, card)
    settled = NATURAL[hand] | NATURAL[theirs]
    while model.dealer_draws[theirs] and not settled:
        stream, dealt, card = draw(model, stream, dealt)
        theirs, hidden = add(theirs, card), _packed(hidden, card)
    dealer, drawn = Dealer(shown, hidden, zero + ENDING[theirs]), _packed(_packed(zero, first), second)
    position = Position(hand, SETTLED if settled else hand, dealt, drawn, dealer, Splits(zero, zero + 1, zero))
    return stream, position, _row(model, position)


@inline
def _take_card(model: Model, stream: np.uint64, position: Position, hand: int) -> tuple[np.uint64, Position]:
    stream, dealt, card = draw(model, stream, position.dealt)
    hand = add(hand, card)
    return stream, Position(hand, hand, dealt, _packed(position.drawn, card), position.dealer, position.splits)


@inline
def _payoff(model: Model, position: Position) -> float:
    ending = ENDING[position.hand] if position.spot == SETTLED else PLAYED_ENDING[position.hand]
    return model.payoffs[ending, position.dealer.ending]


@inline
def resume(model: Model, stream: np.uint64, position: Position) -> tuple[np.uint64, Position, int]:
    """Give the next split hand its second card. The row is -1 if none is waiting."""
    pair, hands, waiting = position.splits
    if waiting == 0:
        return stream, position, _OVER
    stream, (hand, _, dealt, drawn, dealer, _) = _take_card(model, stream, position, add(EMPTY, pair))
    spot = SPOT[ROOM if hands < model.max_hands else FULL, hand] + 0
    position = Position(hand, spot, dealt, drawn, dealer, Splits(pair, hands, waiting - 1))
    return stream, position, _row(model, position)


@inline
def advance(model: Model, stream: np.uint64, position: Position, action: int) -> tuple[np.uint64, Position, int, float]:
    """Make a legal move. Returns the stream, the position, its row (-1 if the hand is over), and the reward."""
    if action in (HIT, DOUBLE):
        stream, position = _take_card(model, stream, position, position.hand)
        if action == DOUBLE:
            return stream, position, _OVER, 2 * _payoff(model, position)
        if position.hand == BUST:
            return stream, position, _OVER, -1.0
        return stream, position, _row(model, position), 0.0
    if action != SPLIT:
        return stream, position, _OVER, -0.5 if action == SURRENDER else _payoff(model, position)

    hand, spot, dealt, drawn, dealer, (_, hands, waiting) = position
    position = Position(hand, spot, dealt, drawn, dealer, Splits(PAIR[spot] + 0, hands + 1, waiting + 2))
    stream, position, row = resume(model, stream, position)
    if position.splits.pair != ACE:
        return stream, position, row, 0.0
    first = _payoff(model, position)  # A split ace gets one card.
    stream, position, _ = resume(model, stream, position)
    return stream, position, _OVER, first + _payoff(model, position)


@inline
def _load(game: Any) -> Position:
    dealer = Dealer(game["dealer"] + 0, game["dealer_hidden"], game["dealer_ending"] + 0)  # as int64
    splits = Splits(game["pair"] + 0, game["hands"] + 0, game["waiting"] + 0)
    return Position(game["hand"] + 0, game["spot"] + 0, game["dealt"], game["drawn"] * 0, dealer, splits)


@inline
def _store(game: Any, position: Position) -> None:
    game["hand"], game["spot"], game["dealt"], game["drawn"], dealer, splits = position
    game["dealer"], game["dealer_hidden"], game["dealer_ending"] = dealer
    game["pair"], game["hands"], game["waiting"] = splits


@kernel
def restart(model: Model, states: States) -> None:
    for i in range(len(states)):
        game = states[i]
        if game["done"]:
            game["stream"], position, _ = begin(model, game["stream"])
            _store(game, position)
            game["score"][0] = game["result"][0] = game["owed"] = game["turns"] = 0
            game["done"] = False


@kernel
def first_illegal(legal: np.ndarray, states: States, moves: np.ndarray) -> int:
    """The first unfinished game whose move is not allowed, or -1."""
    for i in range(len(states)):
        if not states[i]["done"] and not (0 <= moves[i] < legal.shape[1] and legal[states[i]["spot"], moves[i]]):
            return i
    return -1


@kernel
def step(model: Model, states: States, moves: np.ndarray) -> None:
    for i in range(len(states)):
        game = states[i]
        if not game["done"]:
            stream, position, row, reward = advance(model, game["stream"], _load(game), moves[i])
            if row == _OVER:
                stream, position, row = resume(model, stream, position)
            _store(game, position)
            game["stream"] = stream
            game["owed"] += reward
            game["turns"] += 1
            if row == _OVER:
                game["score"][0] = game["result"][0] = game["owed"]
                game["done"] = True
