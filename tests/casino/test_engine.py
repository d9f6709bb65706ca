from collections import Counter, deque

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError, envs
from cardlab.games.blackjack import hands
from cardlab.games.casino import Casino, Rules, engine
from cardlab.games.casino.rules import MOVES
from tests.casino.reference import Round
from tests.helpers import midgame, streams

RULES = [
    Rules(),
    Rules(decks=1, hits_soft_17=True, surrender=True, blackjack_pays=1.2),
    Rules(decks="infinite", double_after_split=False, max_hands=3),
    Rules(decks=8, max_hands=2, surrender=True),
    Rules(max_hands=1),
]


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_the_engine_agrees_with_the_reference_move_by_move(rules):
    game, dice, most_hands = Casino(rules), np.random.default_rng(0), 0
    dealt = game.new(streams(4000))
    for state in np.concatenate([dealt[:300], dealt[hands.COUNTS[dealt["hand"]].max(axis=1) == 2]])[:, None]:
        record = state[0]
        mine = deque(engine.unpacked(record["drawn"]))
        theirs = deque([int(record["dealer"]), *engine.unpacked(record["dealer_hidden"])])
        plain = Round(rules, lambda q=mine: q.popleft() + 1, lambda q=theirs: q.popleft() + 1)
        while plain.result is None:
            position = game.write_position(record)
            assert not record["done"] and not record["result"].any() and not record["score"].any()
            assert position["legal"] == plain.legal() and position["hands"] == len(plain.hands)
            assert position["hand"] == [hands.CARD_NAMES[card - 1] for card in sorted(plain.cards)]
            move = "split" if "split" in plain.legal() and dice.random() < 0.9 else dice.choice(plain.legal())
            game.step(state, np.array([MOVES.index(move)], np.int32))
            mine.extend(engine.unpacked(record["drawn"]))
            plain.play(move)
        assert record["done"] and record["result"][0] == pytest.approx(plain.result) and not mine and not theirs
        used = Counter(plain.dealer + [card for hand in plain.hands for card in hand.cards])
        assert rules.decks != 1 or all(used[card] <= 4 for card in range(1, 10))
        most_hands = max(most_hands, len(plain.hands))
    assert most_hands == rules.max_hands


def test_nothing_hidden_reaches_an_agent():
    game = Casino()
    states = midgame(game, 500, 3)
    other = states.copy()
    other["stream"] = other["dealt"] = other["dealer_hidden"] = other["owed"] = 7
    other["dealer_ending"][other["spot"] != 0] = 19
    seen = np.empty((2, len(states), *game.encoding().shape), np.float32)
    for batch, out in zip((states, other), seen, strict=True):
        game.encoding().observe(batch, out)
    assert (seen[0] == seen[1]).all() and (game.table_rows(states) == game.table_rows(other)).all()
    assert [game.write_position(state) for state in states] == [game.write_position(state) for state in other]


@pytest.mark.parametrize(
    ("fields", "move"),
    [
        ("hand: 8 8\ndealer: K", "split"),
        ("hand: 8, 8\ndealer: T\nhands: 4", "hit"),
        ("hand: 10 6\ndealer: 10\nSurrender: Yes", "surrender"),
        ("hand: 10 6\ndealer: 10\nsurrender: yes\nhands: 2", "hit"),
        ("hand: 6 5\ndealer: ace\nhits soft 17: true\nblackjack pays: 6:5", "double"),
        ("hand: 6 5\ndealer: 6\nhands: 2\ndouble-after-split: no\ndecks: Infinite", "hit"),
    ],
)
def test_advice_follows_the_typed_rules(fields, move):
    advice = cardlab.advise(f"game: casino\n{fields}")
    assert advice["move"] == advice["moves"][0]["move"] == move


@pytest.mark.parametrize(
    ("fields", "value"),
    [({"blackjack_pays": "6:5"}, 1.2), ({"dealer_natural": True}, 0), ({"dealer_natural": True, "hand": "9 9"}, -1)],
)
def test_a_natural_settles_the_round(fields, value):
    advice = cardlab.advise({"game": "casino", "hand": "A K", "dealer": "A"} | fields)
    assert advice["moves"] == [{"move": "stay", "value": value}]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"hands": 5}, "hands must be from 1 to max_hands"),
        ({"hands": True}, "hands must be"),
        ({"decks": 9}, "decks must"),
        ({"decks": 1, "hand": ["2"] * 4, "dealer": "2"}, "more cards of a kind"),
        ({"dealer_natural": True}, "an ace or a ten"),
        ({"dealer_natural": "maybe"}, "dealer_natural must"),
        ({"legal": ["stay"]}, "is stay, hit, double, split"),
        ({"surender": True}, "did you mean surrender"),
    ],
)
def test_an_impossible_position_is_refused(fields, words):
    with pytest.raises(CardlabError, match=words):
        cardlab.load("random").act({"game": "casino", "hand": ["8", "8"], "dealer": "6"} | fields)


@pytest.mark.parametrize("state", ["cards", "total", "total_soft_dealer"])
def test_the_environment_passes_gymnasiums_checks_and_masks_its_actions(state):
    from gymnasium.utils.env_checker import check_env

    env = envs.casino(state=state, surrender=True)
    check_env(env)
    rewards, (observation, info) = set(), env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(600):
        assert observation in env.observation_space and (observation[-4:] == env.action_masks()[1:]).all()
        assert [MOVES[move] for move in np.flatnonzero(env.action_masks())] == info["position"]["legal"]
        observation, reward, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
        assert "illegal_move" not in info and (done or reward == 0)
        rewards.add(reward)
        if done:
            observation, info = env.reset()
    assert rewards >= {-2, -1, -0.5, 0, 1, 1.5, 2}


def test_an_illegal_action_forfeits_the_round():
    env = envs.casino()
    env.reset(seed=0)
    _, reward, done, _, info = env.step(MOVES.index("surrender"))
    assert (reward, done) == (-8, True) and "allows 0 (stay)" in info["illegal_move"]
