"""The belief model: a small network that tells a strong player's real hand from hands dealt card by card.

Cards are kept together: a wager with the cards that will follow it, a 9 while the 7 is still to be
played. Odds for single cards cannot say that. The network looks at each colour of a hand beside
what is in view of that colour, with the same weights for every colour, and then at the whole hand.
"""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.core.storage import Format, read_archive
from cardlab.games.base import States
from cardlab.games.lostcities.cards import COUNT, FULL_SET, PLAYABLE, TOP, TOTAL, VALUES, WAGER, WAGER_BITS

FORMAT = Format("cardlab hand judge", 1)  # as stored files name it

SUIT = (WAGER, WAGER, *VALUES)  # a colour's twelve cards
_ALL = np.arange(FULL_SET + 1)[:, None]
BITS = np.hstack([np.arange(3) < _ALL & WAGER_BITS, _ALL >> np.array(SUIT[3:]) & 1 > 0])  # [set, card]: is it there?


@functools.cache
def shipped() -> dict[str, np.ndarray]:
    return read_archive(Path(__file__).with_name("hands.npz"), FORMAT)[1]


def in_view(states: States, suits: int) -> tuple[np.ndarray, ...]:
    """Sets [games, colours]: the mover's expeditions and hand, the opponent's and their known cards, and the unseen."""
    rows, me = np.arange(len(states)), states["mover"]
    mine, hand = (states[part][rows, me, :suits] for part in ("laid", "hand"))
    theirs, known = (states[part][rows, 1 - me, :suits] for part in ("laid", "known"))
    return mine, hand, theirs, known, FULL_SET - mine - hand - theirs - known - states["piled"][:, :suits]


def _join(sets: list[np.ndarray], scalars: list[np.ndarray]) -> np.ndarray:
    columns = np.stack(np.broadcast_arrays(*scalars), axis=-1)
    return np.concatenate([*(BITS[cards] for cards in sets), columns], axis=-1, dtype=np.float32)


def describe(states: States, hands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network's inputs, for guesses [games, guesses, colours] at the hidden part of the opponent's hand.

    The first is what is in view, [games, 1, colours, inputs]. The second is [games, guesses, colours, inputs].
    """
    suits = hands.shape[-1]
    mine, my_hand, theirs, known, unseen = (sets[:, None] for sets in in_view(states, suits))
    piled, deck = states["piled"][:, None, :suits], states["deck_size"][:, None, None] / 20
    top_value = np.take_along_axis(states["pile"][:, None, :suits], COUNT[piled][..., None] - 1, axis=-1)[..., 0]
    top = np.where(piled, 1 << top_value.astype(int), 0)
    fits, fits_me = PLAYABLE[theirs], PLAYABLE[mine]
    sizes = [COUNT[unseen] / 6, COUNT[known], COUNT[theirs] / 4, COUNT[piled] / 4, theirs > 0, mine > 0]
    view = _join(
        [unseen, mine, theirs, my_hand, known, piled, top, fits, fits_me, unseen & fits, top & fits],
        [*sizes, TOTAL[theirs] / 20, TOTAL[unseen & fits] / 20, deck - 1, np.minimum(2 * deck, 1)],
    )

    useful, to_come = (hands + known) & fits, (unseen - hands) & fits
    below_lowest = np.where(useful & WAGER_BITS, 0, (useful & -useful) - 1)
    skipped, awaited = (useful > 0) * COUNT[to_come & below_lowest], COUNT[to_come & ((1 << TOP[useful]) - 1)]
    plans = [useful > 0, COUNT[useful] / 2, TOTAL[useful] / 15, skipped / 2, (useful > 0) & (skipped == 0), awaited / 3]
    withheld, junk = COUNT[hands & ~fits & fits_me], COUNT[hands & ~fits & ~fits_me]
    return view, _join([hands, hands & fits], [*plans, withheld, junk, COUNT[hands] / 2])


def log_odds(weights: Mapping[str, Any], view: Any, guess: Any) -> Any:
    """[games, guesses]: the log of how much likelier each guess is than its cards' odds say, up to a constant.

    It takes NumPy arrays in play, and torch tensors in training.
    """

    def layer(name: str, inputs: Any) -> Any:
        rows = inputs.reshape(-1, inputs.shape[-1]) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
        return rows.reshape(*inputs.shape[:-1], -1)

    seen = layer("view", view).clip(min=0)
    colours = layer("guess", guess) + layer("own", seen) + layer("all", seen.mean(2)[:, :, None])
    colours = layer("colour", colours.clip(min=0)).clip(min=0).sum(2)
    return layer("odds", colours + layer("hand", colours).clip(min=0))[..., 0]
