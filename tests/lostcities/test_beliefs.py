import numpy as np
import pytest

import cardlab
from cardlab.agents.base import read_position
from cardlab.games.lostcities import LostCities, Rules, engine
from cardlab.games.lostcities.cards import COUNT, make_card, values_in
from cardlab.lostcities.search import belief_model
from cardlab.lostcities.search.beliefs import Beliefs, hidden_hands, self_play
from tests.helpers import POSITION, midgame


def hidden_cards(state):
    hand = [make_card(colour, value) for colour in range(5) for value in values_in(state["hand"][1, colour])]
    return sorted([*hand, *state["deck"][: state["deck_size"]]])


def test_beliefs_guess_the_hand_better_than_an_even_deal():
    game, dice, beliefs = LostCities(), np.random.default_rng(0), Beliefs(cardlab.load("heuristic"), 5)
    guessed = np.zeros(2)
    for state in midgame(game, 60, 24, "heuristic")[:, None]:
        believed = beliefs.deal(game, state, 50, dice)
        even = believed.copy()
        engine.redeal_unseen(even)
        guessed += [COUNT[worlds["hand"][:, 1] & state["hand"][0, 1]].mean() for worlds in (believed, even)]
    assert guessed[0] > 1.15 * guessed[1]


@pytest.mark.parametrize(("name", "distinct"), [("heuristic", 300), ("champion", 150)])
def test_sampled_deals_keep_what_the_mover_knows(name, distinct):
    game, state = read_position(POSITION)
    worlds = Beliefs(cardlab.load(name), 5).deal(game, state, 300, np.random.default_rng(0))
    for world in worlds:
        assert hidden_cards(world) == hidden_cards(state[0])
    assert (worlds["hand"][:, 1] & state["known"][0, 1] == state["known"][0, 1]).all()
    assert (worlds["hand"][:, 0] == state["hand"][0, 0]).all() and (worlds["deck_size"] == 39).all()
    assert len(np.unique(worlds["hand"][:, 1], axis=0)) >= distinct


@pytest.mark.parametrize("suits", [5, 6])
def test_the_belief_models_hands_are_closer_to_the_real_one_than_the_odds_alone_deal(suits):
    game, champion, dice = LostCities(Rules(suits=suits)), cardlab.load("champion"), np.random.default_rng(0)
    beliefs, gains = Beliefs(champion, suits), []
    states = next(going for turn, going in enumerate(self_play(champion, suits, 300, seed=7)) if turn == 20)
    for state in states[:, None]:
        scored = hidden_hands(beliefs.deal(game, state, 60, dice), suits)
        plain, real = beliefs.guess(state, 200, dice)[0], hidden_hands(state, suits)
        gains.append((scored == real).mean() - (plain == real).mean())  # the share of colours that are exactly right
    assert np.mean(gains) > 3 * np.std(gains) / len(gains) ** 0.5


def test_the_belief_model_is_blind_to_the_real_hand_and_to_the_names_of_colours():
    game, beliefs = LostCities(), Beliefs(cardlab.load("heuristic"), 5)
    states = midgame(game, 10, 24, "heuristic")
    guesses = beliefs.guess(states, 4, np.random.default_rng(0))
    scores = belief_model.log_odds(belief_model.shipped(), *belief_model.describe(states, guesses))
    engine.redeal_unseen(states)
    for part in ("hand", "known", "laid"):
        states[part][:, :, :5] = states[part][:, :, 4::-1]
    for part in ("piled", "pile"):
        states[part][:, :5] = states[part][:, 4::-1]
    again = belief_model.log_odds(belief_model.shipped(), *belief_model.describe(states, guesses[..., ::-1]))
    assert scores.std() > 0.1 and again == pytest.approx(scores, abs=1e-4)
