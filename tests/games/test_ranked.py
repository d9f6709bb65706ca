import itertools

import numpy as np
import pytest

from cardlab import CardlabError
from cardlab.games.lostcities import LostCities, Rules, cards, notation, plans, ranked
from cardlab.games.lostcities.symmetric import Symmetric
from tests.games.reference import expedition_score
from tests.helpers import POSITION, midgame

GAME = LostCities(Rules(observation="ranked"))


def best_gain(state, turns):
    """By trying every choice of cards."""
    me = state["mover"]
    live = notation.card_names(state["hand"][me] & cards.PLAYABLE[state["laid"][me]])
    laid = notation.card_names(state["laid"][me])

    def score(played):
        return sum(expedition_score([card for card in played if card[0] == colour]) for colour in "YWBGR")

    choices = (choice for size in range(turns + 1) for choice in itertools.combinations(live, size))
    return max(score([*laid, *choice]) for choice in choices) - score(laid)


def test_a_plan_is_the_best_choice_of_cards_for_the_turns_left():
    gains = set()
    for state in [*midgame(GAME, 15, 4, "heuristic"), *midgame(GAME, 15, 34, "heuristic")]:
        plans.make(state, plan := plans.room(np.array([state]))[0])
        for turns in (0, 1, 2, 3, 8):
            gains.add(gain := best_gain(state, turns))
            assert plans.points(plan, turns) == gain
            laid, hand = (state[field][state["mover"], 2] for field in ("laid", "hand"))
            assert plans.if_held(plan, 2, laid, hand & cards.PLAYABLE[laid], turns) == gain
    assert len(gains) > 20


def test_each_row_begins_with_the_symmetric_features():
    states, plain, encoding = midgame(GAME, 50, 20, "heuristic"), Symmetric(5), GAME.encoding()
    short, long = (np.full((50, *each.shape), np.nan, np.float32) for each in (plain, encoding))
    plain.observe(states, short)
    encoding.observe(states, long)
    assert (long[..., : short.shape[-1]] == short).all() and np.isfinite(long).all()


def draw_output(card, draw):
    _, state = GAME.read_position(POSITION | {"mine": ["Rx", "B2"], "discards": ["G7"]})
    encoding, actions = GAME.encoding(), np.empty((1, 16), np.int16)
    encoding.actions(state, np.zeros((1, 2), np.int16), 0, actions)
    for placing in actions[actions >= 0]:
        encoding.actions(state, np.array([[placing, 0]], np.int16), 1, actions)
        for taking in actions[actions >= 0]:
            move = GAME.write_move(encoding.moves_in(state, np.array([[placing, taking]], np.int16))[0])
            if move == {"card": card, "to": "expedition", "draw": draw}:
                return taking
    pytest.fail("that move is not on offer")


def test_the_draw_depends_on_the_card_just_placed():
    assert draw_output("G5", "G") == draw_output("R7", "G") != draw_output("G9", "G")  # G9 shuts the 7 out.
    assert draw_output("R7", "deck") != draw_output("R8", "deck")


def test_an_action_means_nothing_without_its_position():
    with pytest.raises(CardlabError, match="moves_in"):
        ranked.Ranked(5).moves(np.zeros((1, 2), np.int16))
