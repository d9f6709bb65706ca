"""Spots: the hands as a player meets them, numbered. A spot and the rules decide which moves are legal.

A hand is its own spot, except that the first two cards of a split hand have two more: one while the
round has room for another hand, and one when it is full.
"""

import numpy as np

from cardlab.games.blackjack import hands

UNSPLIT, ROOM, FULL = 0, 1, 2
SETTLED = hands.EMPTY  # the spot with nothing to decide, as when either side has a natural

TWO_CARDS = np.flatnonzero(hands.SIZE == 2)
PAIRS = hands.NEXT[hands.NEXT[hands.EMPTY], np.arange(hands.KINDS)]  # [card] -> hand

HAND = np.concatenate([np.arange(len(hands.SIZE)), TWO_CARDS, TWO_CARDS])  # [spot]
STAGE = np.repeat([UNSPLIT, ROOM, FULL], [len(hands.SIZE), len(TWO_CARDS), len(TWO_CARDS)])
PAIR = np.where(np.isin(HAND, PAIRS), hands.COUNTS[HAND].argmax(axis=1), -1).astype(np.int8)  # its card, or -1

SPOT = np.tile(np.arange(len(hands.SIZE), dtype=np.int16), (3, 1))  # [stage, hand]
SPOT[STAGE, HAND] = np.arange(len(HAND))
SPOT[UNSPLIT, hands.NATURAL] = SETTLED
DECIDES = (hands.SIZE[HAND] >= 2) & (SPOT[STAGE, HAND] != SETTLED)  # [spot]
