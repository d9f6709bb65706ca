"""The plain facts behind a move. Each is counted from what the mover knows; none is an estimate."""

from typing import Any

from cardlab.games.lostcities.cards import (
    COLOURS,
    COUNT,
    DECK,
    EXPEDITION,
    PLAYABLE,
    SCORE,
    TOP,
    WAGER,
    WAGER_BITS,
    single,
    split_move,
    values_in,
)
from cardlab.games.lostcities.engine import unseen
from cardlab.games.lostcities.notation import card_name, read_card
from cardlab.games.lostcities.positions import piles


def facts(state: Any, move: int) -> list[str]:
    """Sentences about a legal move in one game."""
    colour, value, place, source = split_move(move)
    me = state["mover"]
    hand, laid = state["hand"][me].copy(), state["laid"][me].copy()
    hand[colour] -= single(value)
    if place == EXPEDITION:
        laid[colour] += single(value)
    deck = int(state["deck_size"]) - (source == DECK)
    if not deck:
        gain = SCORE[laid[colour]] - SCORE[state["laid"][me, colour]]
        return [f"The deck's last card ends the round; this move changes your score by {gain:+d}."]
    found = _playing(state, colour, value) if place == EXPEDITION else [_discarding(state, colour, value)]
    if source != DECK:
        *below, top = piles(state)[source - 1]
        hand[source - 1] += single(read_card(top, "pile")[1])
        found.append(f"You take {top} in their sight" + (f", and uncover {below[-1]}." if below else "."))
    waiting = int(COUNT[hand & PLAYABLE[laid]][laid != 0].sum())
    return [
        *found,
        f"Then you hold {_count(waiting, 'card')} for your expeditions, "
        f"with {_count(deck // 2, 'turn')} left if both draw from the deck.",
    ]


def _playing(state: Any, colour: int, value: int) -> list[str]:
    me, card = state["mover"], single(value)
    before, hidden = state["laid"][me, colour], unseen(state, colour)
    above = PLAYABLE[before + card] & ~WAGER_BITS
    shut = PLAYABLE[before] & ~PLAYABLE[before + card]
    found = [f"Higher {COLOURS[colour]} cards still unseen: {_names(colour, hidden & above) or 'none'}."]
    lost = {"in your hand": (state["hand"][me, colour] - card) & shut, "unseen": hidden & shut}
    if parts := [f"{_names(colour, cards)} {where}" for where, cards in lost.items() if cards]:
        found.append(f"It shuts out {' and '.join(parts)}.")
    return found


def _discarding(state: Any, colour: int, value: int) -> str:
    theirs, card, name = state["laid"][1 - state["mover"], colour], single(value), card_name(colour, value)
    if not theirs:
        return f"They have not started {COLOURS[colour]}, and could with {name}."
    if not PLAYABLE[theirs] & card:
        return f"They cannot play {name}: their {COLOURS[colour]} has reached {TOP[theirs]}."
    if value == WAGER:
        return f"They could play {name}, and their {COLOURS[colour]} would count {(theirs & WAGER_BITS) + 2} times."
    return f"They could play {name} for {SCORE[theirs + card] - SCORE[theirs]} points."


def _names(colour: int, cards: int) -> str:
    return " ".join(card_name(colour, value) for value in values_in(cards))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
