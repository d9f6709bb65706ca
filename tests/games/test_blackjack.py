import itertools
from collections import Counter

import numpy as np
import pytest

from cardlab.agents.base import Baseline
from cardlab.arena.play import play
from cardlab.games.blackjack import TEXTBOOK, Blackjack, engine, hands, views
from cardlab.games.blackjack.rules import ENDING, ENDS_BUST, HIT, STAY, Rules
from cardlab.games.blackjack.solver import solve
from tests.games.reference import blackjack_payoff, blackjack_total, dealer_draws
from tests.helpers import streams

RULES = [
    Rules(),
    Rules(decks=2, hits_soft_17=True, natural="pays"),
    Rules(decks="infinite", dealer_stands=18, natural="wins"),
]


def hand_of(text):
    hand = hands.EMPTY
    for name in text.split():
        hand = hands.NEXT[hand, hands.CARD_NAMES.index(name)]
    return hand


def stay_from(total):
    return np.repeat(total > hands.TOTAL[:, None], 10, axis=1)


def test_every_hand_has_the_reference_total():
    assert hands.TOTAL[hand_of("9 2 A 7 A")] == 20
    for hand in range(len(hands.TOTAL)):
        assert (hands.TOTAL[hand], hands.SOFT[hand]) == blackjack_total(hands.cards_in(hand))


def test_a_dealers_later_ace():
    assert not Rules().dealer_draws()[hand_of("2 4 A")]
    assert Rules(hits_soft_17=True).dealer_draws()[hand_of("2 4 A")]


@pytest.mark.parametrize(("natural", "payoff"), [("plain", 0), ("wins", 1), ("pays", 0)])
def test_a_natural_against_a_drawn_21(natural, payoff):
    assert Rules(natural=natural).payoffs()[ENDING[hand_of("A 10")], ENDING[hand_of("7 7 7")]] == payoff


@pytest.mark.parametrize("rules", RULES)
def test_engine_follows_the_reference_move_by_move(rules):
    game, dice = Blackjack(rules), np.random.default_rng(0)
    for states in game.new(streams(1500))[:, None]:
        player, dealer = hands.cards_in(states["hand"][0]), hands.cards_in(states["dealer_hand"][0])
        assert len(player) == len(dealer) == 2 and hands.CARD_NAMES[states["dealer"][0]] in dealer
        while not states["done"][0]:
            action, dealt = int(dice.random() < 0.4), int(states["dealt"][0])
            assert states["result"][0, 0] == 0
            game.step(states, np.array([action], np.int32))
            drawn = [hands.CARD_NAMES[card] for card in engine.dealt_cards(int(states["dealt"][0]) - dealt)]
            hand = states["hand" if action == HIT else "dealer_hand"][0]
            if rules.decks == "infinite":  # Nothing leaves that shoe, so read the cards off the hand.
                held = Counter(player if action == HIT else dealer)
                drawn = ["10", "10"] if hand == hands.BUST else list((Counter(hands.cards_in(hand)) - held).elements())
            if action == HIT:
                player += drawn
                assert states["done"][0] == (blackjack_total(player)[0] > 21)
            elif hand == hands.BUST and rules.decks == "infinite":
                assert dealer_draws(dealer, rules)
                dealer += drawn
            else:
                orders = itertools.permutations(drawn)
                assert any(all(dealer_draws([*dealer, *o[:i]], rules) for i in range(len(o))) for o in orders)
                dealer += drawn
                assert states["done"][0] and not dealer_draws(dealer, rules)
        assert states["result"][0, 0] == blackjack_payoff(player, dealer, rules)


def test_a_bust_player_loses_whatever_the_dealer_would_do():
    game = Blackjack(Rules(dealer_stands=21))  # This dealer mostly busts.
    states = game.new(streams(500))
    while not states["done"].all():
        game.step(states, np.full(500, HIT, np.int32))
    assert (states["result"] == -1).all()
    assert max(engine.dealt_cards(int(dealt)).count(hands.ACE) for dealt in states["dealt"]) <= 4


@pytest.mark.parametrize(
    ("rules", "policy", "value"),
    [
        (Rules(), None, -0.042462276),
        (Rules(), TEXTBOOK, -0.042806125),
        (Rules(), stay_from(15), -0.074395194),
        (Rules(), stay_from(17), -0.080091780),
        (Rules(), stay_from(0), -0.183443311),
        (Rules(decks="infinite"), None, -0.046555977),
        (Rules(decks="infinite"), TEXTBOOK, -0.046555977),
    ],
)
def test_reference_values(rules, policy, value):
    solution = solve(rules)
    assert (solution.optimal_value if policy is None else solution.value(policy)) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(("natural", "value"), [("wins", -0.043113), ("pays", -0.025729)])
def test_reference_values_with_naturals(natural, value):
    assert solve(Rules(decks="infinite", natural=natural)).optimal_value == pytest.approx(value, abs=1e-6)


def test_dealer_bust_chances_match_wizard_of_odds():
    published = [0.116540, 0.352973, 0.375588, 0.402803, 0.428905, 0.420823, 0.259854, 0.238627]
    assert solve(Rules()).dealer_endings[hands.EMPTY, :8, ENDS_BUST] == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize("rules", RULES)
def test_play_agrees_with_the_solver(rules):
    winnings = play(Blackjack(rules), [Baseline("optimal")], streams(600_000))["result"]
    assert winnings.mean(dtype=float) == pytest.approx(solve(rules).optimal_value, abs=4 / 600_000**0.5)


def test_costs_add_up_to_the_regret():
    solution, policy = solve(Rules()), np.random.default_rng(0).random(TEXTBOOK.shape)
    assert solution.costs(policy).sum() == pytest.approx(solution.optimal_value - solution.value(policy))


@pytest.mark.parametrize(
    ("state", "same", "different"),
    [
        ("total", ("A 6", 1, "10 7", 5), ("A 6", 1, "10 8", 1)),
        ("total_aces", ("A 6", 1, "A 6 10", 5), ("A 6", 1, "10 7", 1)),
        ("total_aces_dealer", ("A 6", 1, "A 6 10", 1), ("A 6", 1, "A 6", 2)),
        ("total_soft_dealer", ("10 7", 1, "A 6 10", 1), ("A 6", 1, "A 6 10", 1)),
        ("cards", ("10 7", 1, "7 10", 1), ("10 7", 1, "9 8", 1)),
    ],
)
def test_what_each_state_tells_apart(state, same, different):
    def agree(first, first_dealer, second, second_dealer):
        rows = views.view(state).rows
        return rows[hand_of(first), first_dealer] == rows[hand_of(second), second_dealer]

    assert agree(*same) and not agree(*different)


def test_the_hole_card_is_hidden():
    game = Blackjack()
    states = game.new(streams(300))
    others = states.copy()
    others["dealer_hand"], others["dealt"] = hands.NEXT[hands.NEXT[hands.EMPTY, states["dealer"]], 4], 0
    seen = np.empty((2, 300, *game.encoding().shape), np.float32)
    for batch, out in zip((states, others), seen, strict=True):
        game.encoding().observe(batch, out)
    assert (seen[0] == seen[1]).all() and (game.table_rows(states) == game.table_rows(others)).all()
    assert {HIT, STAY} == set(game.baselines()["optimal"](others, streams(300)))
