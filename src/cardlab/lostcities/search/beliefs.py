"""Which of the unseen cards the opponent is likely to hold.

A hand is no random sample: players keep the cards they can use and shed the rest. Dealing the
unseen cards evenly would give the opponent junk and fill the deck with good cards. So search first
watches its policy play itself, and counts how often a hidden card in each *situation* turns out
to be in the hand. A situation is made only of what the mover knows.

A trained network has learned what opponents hold, better than those counts can say. Where the two
disagree, search would take the counts' error for a better move. So for a network, many hands are
dealt by the counts, and `belief_model` scores which of them a strong player would really have.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from cardlab.agents.base import Agent
from cardlab.agents.trained.network import NetworkAgent
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.lostcities.cards import COUNT, MAX_SUITS, PLAYABLE, VALUES, WAGER_BITS, make_card, single
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.search import belief_model

_GAMES = 600  # of self-play to count from
_GUESSES = 12  # hands that the belief model scores, for each that is dealt
_SITUATIONS = (len(VALUES), 9, 4, 10)  # a card's value, their expedition, the mover's, and the deck's size
_SETS = np.array([single(value) for value in belief_model.SUIT], np.int16)
_KINDS = np.array([VALUES.index(value) for value in belief_model.SUIT])
_CARDS = np.array([[make_card(colour, value) for value in belief_model.SUIT] for colour in range(MAX_SUITS)])


def self_play(policy: Agent, suits: int, count: int, seed: int = 0) -> Iterator[States]:
    """Before each turn, the games that are still going."""
    game = LostCities(Rules(suits=suits))
    going, dice = game.new(spawn(seed, Purpose.SEARCH, count)), spawn(seed, Purpose.CHOICES, count)
    while len(going):
        yield going
        game.step(going, policy.choose(game, going, dice))
        going, dice = take(going, np.flatnonzero(~going["done"])), dice[~going["done"]]


def hidden_hands(states: States, suits: int) -> np.ndarray:
    """Sets [games, colours]: the answer that beliefs guess at. It is for learning from self-play alone."""
    theirs = np.arange(len(states)), 1 - states["mover"], slice(suits)
    return states["hand"][theirs] - states["known"][theirs]


def _survey(states: States, suits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each card's situation, and whether it is unseen. Both are [games, colours, 12]."""
    mine, _, theirs, _, unseen = (sets[..., None] for sets in belief_model.in_view(states, suits))
    skipped = COUNT[unseen & PLAYABLE[theirs] & (_SETS - 1)]  # what playing the card would shut out
    fit = np.where(PLAYABLE[theirs] & _SETS, 1 + np.minimum(skipped, 2), 0)
    for_them = np.where(theirs, 1 + fit + 4 * (theirs & WAGER_BITS > 0), 0)
    for_me = np.where(PLAYABLE[mine] & _SETS, 1 + (mine > 0) + (mine & WAGER_BITS > 0), 0)
    phase = states["deck_size"][:, None, None] // 6
    return np.ravel_multi_index((_KINDS, for_them, for_me, phase), _SITUATIONS), belief_model.BITS[unseen[..., 0]]


class Beliefs:
    """`odds[situation]` is how much likelier than under an even deal a card is to be in the hand."""

    def __init__(self, policy: Agent, suits: int) -> None:
        self.suits, self.uses_model = suits, isinstance(policy, NetworkAgent)
        held, left = np.ones((2, np.prod(_SITUATIONS)))  # A situation never seen has even odds.
        for going in self_play(policy, suits, _GAMES):
            situations, unseen = _survey(going, suits)
            in_hand = belief_model.BITS[hidden_hands(going, suits)]
            even = in_hand.sum((1, 2), keepdims=True) / unseen.sum((1, 2), keepdims=True)
            # Mantel and Haenszel's common odds ratio, since the even chance differs from turn to turn.
            held += np.bincount(situations.ravel(), (in_hand * (1 - even)).ravel(), len(held))
            left += np.bincount(situations.ravel(), ((unseen & ~in_hand) * even).ravel(), len(left))
        self.odds = held / left

    def guess(self, states: States, count: int, dice: np.random.Generator) -> np.ndarray:
        """Sets [games, count, colours]: the hidden part of the opponent's hand, dealt by the odds alone."""
        situations, unseen = (table.reshape(len(states), 1, -1) for table in _survey(states, self.suits))
        # The cards with the lowest draws go to the hand: Pareto sampling (Rosén, 1997).
        noise = dice.logistic(size=(len(states), count, unseen.shape[-1]))
        draws = np.where(unseen, noise - np.log(self.odds[situations]), np.inf)
        sizes = unseen.sum(axis=2, keepdims=True) - states["deck_size"][:, None, None]
        is_held = draws < np.take_along_axis(np.sort(draws), sizes, axis=2)
        return is_held.reshape(len(states), count, self.suits, -1) @ _SETS

    def deal(self, game: Game, state: States, count: int, dice: np.random.Generator) -> States:
        """`count` copies of a batch of one game, each with the unseen cards dealt anew."""
        held = self.guess(state, count * _GUESSES if self.uses_model else count, dice)[0]
        if self.uses_model:
            scores = belief_model.log_odds(belief_model.shipped(), *belief_model.describe(state, held[None]))[0]
            held = dice.choice(held, count, p=softmax(scores.astype(float)))
        _, colours, cards = np.nonzero(belief_model.BITS[belief_model.in_view(state, self.suits)[-1] - held])

        worlds, opponent = take(state, np.zeros(count, int)), 1 - state["mover"][0]
        worlds["stream"] = dice.integers(2**64, size=count, dtype=np.uint64)
        worlds["deck"][:, : state["deck_size"][0]] = dice.permuted(_CARDS[colours, cards].reshape(count, -1), axis=1)
        worlds["hand"][:, opponent, : self.suits] = worlds["known"][:, opponent, : self.suits] + held
        return worlds
