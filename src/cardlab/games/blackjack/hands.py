"""Every hand that has not bust, numbered, so that a draw is one look-up.

A card is 0 for an ace, 1 to 8 for the numbers 2 to 9, and 9 for a ten or a face. Hand 0 is empty.
"""

import numpy as np

ACE, TEN, KINDS = 0, 9, 10
CARD_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10")
POINTS = np.arange(1, KINDS + 1)  # an ace as 1
PER_DECK = np.array([4] * 9 + [16])
EMPTY, BUST = 0, -1


def _enumerate() -> tuple[np.ndarray, np.ndarray]:
    """Breadth first, so a hand comes before every hand that it can grow into."""
    hands, points = [(0,) * KINDS], [0]
    number = {hands[0]: EMPTY}
    following = []
    for index, hand in enumerate(hands):
        row = [BUST] * KINDS
        for card in range(min(KINDS, 21 - points[index])):
            grown = (*hand[:card], hand[card] + 1, *hand[card + 1 :])
            if grown not in number:
                number[grown] = len(hands)
                hands.append(grown)
                points.append(points[index] + card + 1)
            row[card] = number[grown]
        following.append(row)
    return np.array(hands), np.array(following, np.int16)


COUNTS, NEXT = _enumerate()  # [hand, card]: how many of the card it holds, and the hand that drawing it makes
SIZE = COUNTS.sum(axis=1)
ACES = COUNTS[:, ACE].copy()
SOFT = (ACES > 0) & (COUNTS @ POINTS <= 11)
TOTAL = (COUNTS @ POINTS + 10 * SOFT).astype(np.int8)
NATURAL = (SIZE == 2) & (TOTAL == 21)


def cards_in(hand: int) -> list[str]:
    return [name for name, count in zip(CARD_NAMES, COUNTS[hand], strict=True) for _ in range(count)]
