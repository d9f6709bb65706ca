"""Which of the unseen cards the opponent is likely to hold.

A hand is no random sample: players keep the cards they can use and shed the rest. Dealing the
unseen cards evenly would give the opponent junk and fill the deck with good cards. So search first
watches its policy play itself, and counts how often a hidden card in each *situation* turns out
to be in the hand. A situation is made only of what the mover knows.
"""

import numpy as np

from cardlab.agents.base import Agent
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.lostcities.cards import (
    COUNT,
    FULL_SET,
    MAX_SUITS,
    PLAYABLE,
    VALUES,
    WAGER,
    WAGER_BITS,
    make_card,
    single,
)
from cardlab.games.streams import Purpose, spawn

_GAMES = 600  # of self-play to count from
_SITUATIONS = (len(VALUES), 9, 4, 10)  # a card's value, their expedition, the mover's, and the deck's size
_SETS = np.array([single(value) for value in VALUES], np.int16)
_CARDS = np.array([[make_card(colour, value) for value in VALUES] for colour in range(MAX_SUITS)])


def _copies(sets: np.ndarray) -> np.ndarray:
    """[..., values]: how many cards of each value the sets hold."""
    return COUNT[sets[..., None] & np.where(np.array(VALUES) == WAGER, WAGER_BITS, _SETS)]


def _survey(states: States, suits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each card's situation, and how many copies of it are unseen. Both are [games, colours, values]."""
    rows, me = np.arange(len(states)), states["mover"]
    mine, theirs = states["laid"][rows, me, :suits], states["laid"][rows, 1 - me, :suits]
    elsewhere = states["piled"] + states["hand"][rows, me] + states["known"][rows, 1 - me]
    unseen = FULL_SET - mine - theirs - elsewhere[:, :suits]
    mine, theirs = mine[..., None], theirs[..., None]

    skipped = COUNT[unseen[..., None] & PLAYABLE[theirs] & (_SETS - 1)]  # what playing the card would shut out
    fit = np.where(PLAYABLE[theirs] & _SETS, 1 + np.minimum(skipped, 2), 0)
    for_them = np.where(theirs, 1 + fit + 4 * (theirs & WAGER_BITS > 0), 0)
    for_me = np.where(PLAYABLE[mine] & _SETS, 1 + (mine > 0) + (mine & WAGER_BITS > 0), 0)
    phase = states["deck_size"][:, None, None] // 6
    return np.ravel_multi_index((np.arange(len(VALUES)), for_them, for_me, phase), _SITUATIONS), _copies(unseen)


class Beliefs:
    """`odds[situation]` is how much likelier than under an even deal a card is to be in the hand."""

    def __init__(self, policy: Agent, suits: int) -> None:
        game = LostCities(Rules(suits=suits))
        going, dice = game.new(spawn(0, Purpose.SEARCH, _GAMES)), spawn(0, Purpose.CHOICES, _GAMES)
        held, left = np.ones((2, np.prod(_SITUATIONS)))  # A situation never seen has even odds.
        while len(going):
            situations, unseen = _survey(going, suits)
            theirs = np.arange(len(going)), 1 - going["mover"], slice(suits)
            in_hand = _copies(going["hand"][theirs] - going["known"][theirs])
            even = in_hand.sum((1, 2), keepdims=True) / unseen.sum((1, 2), keepdims=True)
            # Mantel and Haenszel's common odds ratio, since the even chance differs from turn to turn.
            held += np.bincount(situations.ravel(), (in_hand * (1 - even)).ravel(), len(held))
            left += np.bincount(situations.ravel(), ((unseen - in_hand) * even).ravel(), len(left))
            game.step(going, policy.choose(game, going, dice))
            going, dice = take(going, np.flatnonzero(~going["done"])), dice[~going["done"]]
        self.odds = held / left

    def deal(self, game: Game, state: States, count: int, dice: np.random.Generator) -> States:
        """`count` copies of a batch of one game, each with the unseen cards dealt anew."""
        situations, unseen = (table[0] for table in _survey(state, game.rules.suits))
        colours, kinds = (np.repeat(index.ravel(), unseen.ravel()) for index in np.indices(unseen.shape))
        opponent, deck_size = 1 - state["mover"][0], state["deck_size"][0]
        # The cards with the lowest draws go to the hand: Pareto sampling (Rosén, 1997).
        draws = dice.logistic(size=(count, len(kinds))) - np.log(self.odds[situations[colours, kinds]])
        hands, decks = np.split(draws.argsort(axis=1), [len(kinds) - deck_size], axis=1)

        worlds = take(state, np.zeros(count, int))
        worlds["stream"] = dice.integers(2**64, size=count, dtype=np.uint64)
        worlds["deck"][:, :deck_size] = _CARDS[colours, kinds][dice.permuted(decks, axis=1)]
        worlds["hand"][:, opponent] = worlds["known"][:, opponent]
        np.add.at(worlds["hand"][:, opponent], (np.arange(count)[:, None], colours[hands]), _SETS[kinds[hands]])
        return worlds
