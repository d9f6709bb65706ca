"""How the dealer's hand ends, exactly, for many sets of cards out of the shoe at once."""

import numpy as np

from cardlab.core.jit import kernel
from cardlab.games.blackjack.hands import COUNTS, EMPTY, KINDS, NEXT, PER_DECK
from cardlab.games.blackjack.rules import ENDING, ENDS_BUST, ENDS_NATURAL
from cardlab.games.casino.rules import Rules

ENDINGS = np.array([17, 18, 19, 20, 21, ENDS_BUST, ENDS_NATURAL])
_COLUMNS = len(ENDINGS)


def endings(rules: Rules, gone: np.ndarray) -> np.ndarray:
    """The chance of each of `ENDINGS`: [set, dealer's card, ending]. `gone` [set, card] leaves that card out."""
    draws, depletes = rules.dealer_draws(), rules.decks != "infinite"
    drawing = [EMPTY]  # the hands on which the dealer draws, smallest first
    for hand in drawing:
        drawing += [after for after in NEXT[hand] if draws[after] and after not in drawing]
    place = {hand: index for index, hand in enumerate(drawing)}
    column = {ending: index for index, ending in enumerate(ENDINGS)}
    # Where each card leads: to another of those hands, or below 0 to an ending.
    following = np.array([[place[h] if draws[h] else ~column[ENDING[h]] for h in NEXT[hand]] for hand in drawing])

    shoes = np.maximum(PER_DECK * rules.decks - gone, 0) if depletes else np.broadcast_to(PER_DECK, gone.shape)
    keys = np.ascontiguousarray(shoes, np.uint8).view(f"V{KINDS}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    out, scratch = np.empty((len(first), KINDS, _COLUMNS)), np.empty((len(drawing), _COLUMNS))
    _follow(
        np.ascontiguousarray(shoes[first], float), (COUNTS[drawing] * depletes).astype(float), following, scratch, out
    )
    return out[inverse]


@kernel
def _follow(shoes: np.ndarray, held: np.ndarray, following: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """For each shoe, work back from the dealer's longest hands to those of one card."""
    for shoe in range(len(shoes)):
        for hand in range(len(held) - 1, 0, -1):
            cards = 0.0
            for ending in range(_COLUMNS):
                ends[hand, ending] = 0.0
            for card in range(KINDS):
                left, after = max(shoes[shoe, card] - held[hand, card], 0.0), following[hand, card]
                cards += left
                if after < 0:
                    ends[hand, ~after] += left
                else:
                    for ending in range(_COLUMNS):
                        ends[hand, ending] += left * ends[after, ending]
            for ending in range(_COLUMNS):
                ends[hand, ending] /= cards
        for shown in range(KINDS):
            for ending in range(_COLUMNS):
                out[shoe, shown, ending] = ends[following[EMPTY, shown], ending]
