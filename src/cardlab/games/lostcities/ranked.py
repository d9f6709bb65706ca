"""The symmetric encoding, told what each move would cost, with a colour's cards named by their rank in the hand.

"Play the lowest card" is then one output, whatever that card's value, and is learned once. A card
is *live* if its holder can still play it, and *dead* if not.
"""

from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.core.jit import each, inline, portable
from cardlab.games.base import NO_ACTION, Encoding, States
from cardlab.games.lostcities import plans, symmetric
from cardlab.games.lostcities.cards import (
    COUNT,
    DECK,
    DISCARD,
    EXPEDITION,
    EXPEDITION_COST,
    HAND_SIZE,
    KIND,
    KINDS,
    PLAYABLE,
    SCORE,
    TOP,
    TOTAL,
    WAGER,
    WAGER_BITS,
    make_move,
    single,
)
from cardlab.games.lostcities.engine import can_draw, pile_card, playable, unseen
from cardlab.games.lostcities.symmetric import DECK_PRIOR, put, squash

# Where each group of features starts in a colour's row. The two lowest live and dead cards have their own.
_LIVE, _DEAD, _COLOUR, _TABLE, FEATURES = (symmetric.FEATURES + start for start in (0, 20, 30, 40, 48))
_DESCRIBED, _LIVE_SIZE, _DEAD_SIZE = 2, 10, 5

# A colour's outputs. Those below _PILE place a card: way * HAND_SIZE + its rank. The draw depends on that card.
# Its own pile's top is judged like any other pile's, unless the card has just shut it out. The deck
# has an output for each way, after the lowest card and after any other.
_PLAY, _DISCARD_LIVE, _DISCARD_DEAD, _WAYS = range(4)
_PILE, _SHUT_PILE, _DECK_AFTER, OUTPUTS = 24, 25, 26, 32


@inline
def _use(game: Any, seat: int, colour: int, card: int, held: int, share: float) -> tuple[float, float]:
    """What a card would add to a seat's expedition, and what playing it at once would shut out.

    `held` is what the mover knows of that seat's hand, and `share` the chance that an unseen card reaches it.
    """
    if not playable(game, seat, colour, card):
        return 0.0, 0.0
    live, hoped = playable(game, seat, colour, held), playable(game, seat, colour, unseen(game, colour))
    if card == single(WAGER):
        return TOTAL[live] + share * TOTAL[hoped] - EXPEDITION_COST, 0.0
    stake = 1.0 + (game["laid"][seat, colour] & WAGER_BITS)
    return stake * TOTAL[card], stake * (TOTAL[live & card - 1] + share * TOTAL[hoped & card - 1])


@inline
def _describe_cards(game: Any, colour: int, plan: np.ndarray, shares: tuple[float, float], row: np.ndarray) -> None:
    me, opponent, turns = game["mover"], 1 - game["mover"], (game["deck_size"] + 1) // 2
    hand, laid, known = game["hand"][me, colour], game["laid"][me, colour], game["known"][opponent, colour]
    live = playable(game, me, colour, hand)
    for i in range(_LIVE, _COLOUR):
        row[i] = 0
    for rank in range(min(KINDS[live], _DESCRIBED)):
        card = single(KIND[live, rank])
        gain, cost = _use(game, me, colour, card, live, shares[0])
        gift, their_cost = _use(game, opponent, colour, card, known, shares[1])
        rest = (live - card) & PLAYABLE[laid + card]
        if_played = SCORE[laid + card] - SCORE[laid] + plans.if_held(plan, colour, laid + card, rest, turns - 1)
        if_discarded = plans.if_held(plan, colour, laid, live - card, turns - 1)
        features = (
            1.0 * (card == single(WAGER)),
            TOP[card] * 0.15,
            gain * 0.08,
            cost * 0.12,
            1.0 * (pile_card(game, colour, 0) & PLAYABLE[laid + card] != 0),  # The pile's top could follow it.
            1.0 * (playable(game, opponent, colour, card) != 0),
            gift * 0.08,
            their_cost * 0.08,
            squash((if_played - plans.points(plan, turns)) * 0.15),
            squash((if_discarded - plans.points(plan, turns - 1)) * 0.1),
        )
        put(row, _LIVE + rank * _LIVE_SIZE, features)
    for rank in range(min(KINDS[hand - live], _DESCRIBED)):
        card = single(KIND[hand - live, rank])
        gift, their_cost = _use(game, opponent, colour, card, known, shares[1])
        is_wager, is_wanted = card == single(WAGER), playable(game, opponent, colour, card) != 0
        dead = (1.0 * is_wager, TOP[card] * 0.15, 1.0 * is_wanted, gift * 0.08, their_cost * 0.08)
        put(row, _DEAD + rank * _DEAD_SIZE, dead)


@inline
def _describe_colour(
    game: Any, colour: int, plan: np.ndarray, shares: tuple[float, float], threat: float, row: np.ndarray
) -> None:
    """Its pile's top card, and what hangs on the colour."""
    me, opponent, turns = game["mover"], 1 - game["mover"], (game["deck_size"] + 1) // 2
    laid, live = game["laid"][me, colour], playable(game, me, colour, game["hand"][me, colour])
    top, best = pile_card(game, colour, 0), plans.points(plan, turns)
    wanted = playable(game, me, colour, top)
    gain, cost = _use(game, me, colour, top, live, shares[0])
    features = (
        1.0 * (wanted != 0),
        gain * 0.08,
        cost * 0.08,
        1.0 * ((wanted != 0) & (live & wanted - 1 != 0)),  # A lower card is in hand.
        (plans.if_held(plan, colour, laid, live + wanted, turns) - best) * 0.1 if wanted else 0.0,
        1.0 * (playable(game, opponent, colour, top) != 0),
        _use(game, opponent, colour, top, game["known"][opponent, colour], shares[1])[1] * 0.08,
        threat * 0.08,
        (best - plans.if_held(plan, colour, laid, 0, turns)) * 0.05,
        plans.alone(plan, colour) * 0.05,
    )
    put(row, _COLOUR, features)


@inline
def _threat(game: Any, colour: int, held_share: float) -> tuple[float, float]:
    """The points and the cards that the opponent's hand can be expected to add to an open expedition."""
    opponent = 1 - game["mover"]
    laid = game["laid"][opponent, colour]
    if not laid:
        return 0.0, 0.0
    maybe = playable(game, opponent, colour, unseen(game, colour))
    sure = playable(game, opponent, colour, game["known"][opponent, colour])
    stake = 1 + (laid & WAGER_BITS)
    return stake * (held_share * TOTAL[maybe] + TOTAL[sure]), held_share * COUNT[maybe] + COUNT[sure]


@inline
def _observe_plans(game: Any, plan: np.ndarray, out: np.ndarray) -> None:
    me, deck, turns = game["mover"], game["deck_size"], (game["deck_size"] + 1) // 2
    their_hidden = HAND_SIZE
    for colour in range(game["suits"]):
        their_hidden -= COUNT[game["known"][1 - me, colour]]
    hidden = deck + their_hidden
    shares = (turns - 1) / hidden, (their_hidden + max(deck // 2 - 1, 0)) / hidden

    plans.make(game, plan)
    their_points, their_cards = 0.0, 0.0
    for colour in range(game["suits"]):
        points, cards = _threat(game, colour, their_hidden / hidden)
        their_points, their_cards = their_points + points, their_cards + cards
        _describe_cards(game, colour, plan, shares, out[colour])
        _describe_colour(game, colour, plan, shares, points, out[colour])

    best = plans.points(plan, turns)
    lead = game["score"][me] - game["score"][1 - me] + best - their_points
    table = (
        best * 0.02,
        (best - plans.points(plan, turns - 1)) * 0.12,  # what a turn is worth
        (plans.points(plan, turns + 1) - best) * 0.15,  # and one more
        (plans.points(plan, plans.TURNS) - best) * 0.08,
        their_points * 0.04,
        max(0.0, their_cards - deck // 2 + 2) * 0.4,  # The opponent is pressed for time.
        ((deck & 1) - 0.5) * max(0, 16 - deck) * 0.15,  # who gets the last turn, as that draws near
        squash(lead / (10.0 + 2 * deck + 40 * (game["rounds"] - game["round"]))),
    )
    for colour in range(game["suits"]):
        put(out[colour], _TABLE, table)


@portable
def _observe_all(states: States, room: np.ndarray, out: np.ndarray) -> None:
    for i in each(len(states)):
        _observe_plans(states[i], room[i], out[i])


@inline
def _cards(game: Any, colour: int, way: int) -> int:
    hand = game["hand"][game["mover"], colour]
    live = playable(game, game["mover"], colour, hand)
    return hand - live if way == _DISCARD_DEAD else live


@inline
def _placing(game: Any, action: int) -> tuple[int, int, int]:
    """The colour, value and place that an action stands for."""
    colour, way, rank = action // OUTPUTS, action % OUTPUTS // HAND_SIZE, action % HAND_SIZE
    return colour, KIND[_cards(game, colour, way), rank], EXPEDITION if way == _PLAY else DISCARD


@portable
def _placings(states: States, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, count = states[i], 0
        for slot in range(out.shape[1]):
            out[i, slot] = NO_ACTION
        for colour in range(game["suits"]):
            for way in range(_WAYS):
                for rank in range(KINDS[_cards(game, colour, way)]):
                    out[i, count] = colour * OUTPUTS + way * HAND_SIZE + rank
                    count += 1


@portable
def _draws(states: States, chosen: np.ndarray, out: np.ndarray) -> None:
    for i in each(len(states)):
        game, way, rank = states[i], chosen[i, 0] % OUTPUTS // HAND_SIZE, chosen[i, 0] % HAND_SIZE
        placed, value, place = _placing(game, chosen[i, 0])
        for slot in range(out.shape[1]):
            out[i, slot] = NO_ACTION
        out[i, 0], count = placed * OUTPUTS + _DECK_AFTER + 2 * way + min(rank, 1), 1
        for colour in range(game["suits"]):
            if can_draw(game, placed, place, 1 + colour):
                top = playable(game, game["mover"], colour, pile_card(game, colour, 0))
                is_shut = colour == placed and top != 0 and TOP[top] < value
                out[i, count] = colour * OUTPUTS + (_SHUT_PILE if is_shut else _PILE)
                count += 1


@portable
def _moves(states: States, chosen: np.ndarray, out: np.ndarray) -> None:
    for i in each(len(states)):
        colour, value, place = _placing(states[i], chosen[i, 0])
        draw = chosen[i, 1]
        out[i] = make_move(colour, value, place, DECK if draw % OUTPUTS >= _DECK_AFTER else 1 + draw // OUTPUTS)


class Ranked(Encoding):
    outputs = OUTPUTS
    stages = 2
    max_actions = 2 * HAND_SIZE
    prior = np.where(np.arange(OUTPUTS) >= _DECK_AFTER, DECK_PRIOR, 0.0)

    def __init__(self, suits: int) -> None:
        self.shape, self._symmetric = (suits, FEATURES), symmetric.Symmetric(suits)

    def observe(self, states: States, out: np.ndarray) -> None:
        self._symmetric.observe(states, out)  # It fills the start of each row.
        _observe_all(states, plans.room(states), out)

    def actions(self, states: States, chosen: np.ndarray, stage: int, out: np.ndarray) -> None:
        if stage == 0:
            _placings(states, out)
        else:
            _draws(states, chosen, out)

    def moves(self, chosen: np.ndarray) -> np.ndarray:
        raise CardlabError("an action of game.observation=ranked names a card by its place in a hand; call moves_in")

    def moves_in(self, states: States, chosen: np.ndarray) -> np.ndarray:
        _moves(states, chosen, out := np.empty(len(states), np.int32, like=states))
        return out
