import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from cardlab import CardlabError
from cardlab.games import rewards
from cardlab.games.base import NO_ACTION, Game, take
from cardlab.games.lostcities import LostCities, Rules, cards, engine, notation
from cardlab.games.lostcities.flat import Flat
from tests.games.reference import LostCitiesRound, expedition_score
from tests.helpers import POSITION, last_card, midgame, streams


def move(game, states, text):
    return np.array([game.read_move(states[0], dict(zip(("card", "to", "draw"), text.split(), strict=True)))], np.int32)


def observe(game, states):
    encoding = game.encoding()
    out = np.empty((len(states), *encoding.shape), np.float32)
    encoding.observe(states, out)
    return out


def offered(game, states):
    """Every move that the game's encoding can make."""
    encoding = game.encoding()
    chosen = np.zeros((1, encoding.stages), np.int16)
    for stage in range(encoding.stages):
        actions = np.empty((len(chosen), encoding.max_actions), np.int16)
        encoding.actions(take(states, np.zeros(len(chosen), int)), chosen, stage, actions)
        chosen = chosen[np.nonzero(actions != NO_ACTION)[0]]
        chosen[:, stage] = actions[actions != NO_ACTION]
    return [
        tuple(game.write_move(m).values()) for m in encoding.moves_in(take(states, np.zeros(len(chosen), int)), chosen)
    ]


def reference_round(game, state, mover):
    deck = [notation.card_name(*cards.split_card(card)) for card in state["deck"][: state["deck_size"]]]
    hands = [notation.card_names(hand) for hand in state["hand"]]
    colours = notation.LETTERS[: game.rules.suits]
    assert Counter(deck + hands[0] + hands[1]) == Counter(c + v for c in colours for v in [*"xxx23456789", "10"])
    assert [len(hand) for hand in hands] == [8, 8]
    return LostCitiesRound(colours, hands, deck, mover, game.rules.turn_limit)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(suits=6, rounds=3),
        Rules(observation="flat901"),
        Rules(suits=6, observation="ranked"),
        Rules(rounds=3, turn_limit=30),
    ],
)
def test_engine_follows_the_reference_move_by_move(rules):
    game, dice = LostCities(rules), random.Random(0)
    every_move = np.arange(1 << 11, dtype=np.int32)
    for deal in streams(3):
        states, totals, starter, stalls = game.new(np.array([deal])), np.zeros(2), 0, 0
        for _ in range(rules.rounds):
            plain = reference_round(game, states[0], starter)
            while not plain.over:
                position = game.write_position(states[0])
                assert states["mover"][0] == plain.mover and states["deck_size"][0] == len(plain.deck)
                assert {key: type(value)(position[key]) for key, value in plain.seen().items()} == plain.seen()
                assert sorted(offered(game, states)) == sorted(plain.legal())
                if plain.turns % 25 == 0:
                    accepted = [m for m in every_move if engine.first_illegal(states, every_move[m : m + 1]) < 0]
                    assert {tuple(game.write_move(m).values()) for m in accepted} == plain.legal()
                choice = dice.choice(sorted(plain.legal()))
                game.step(states, move(game, states, " ".join(choice)))
                plain.play(*choice)
                assert states["score"][0].tolist() == (totals + plain.scores()).tolist()
            totals, stalls = totals + plain.scores(), stalls + plain.stalled
            starter = 1 - starter if totals[0] == totals[1] else int(totals.argmax())
        assert states["done"][0] and states["stalls"][0] == stalls
        assert states["result"][0].tolist() == np.sign(totals - totals[::-1]).tolist()


@pytest.mark.parametrize(
    ("values", "score"),
    [("", 0), ("x", -40), ("x x 9", -33), ("x x x", -80), ("x x x 2 3 4 5 6 7 8 9 10", 156), ("x x 2 3 5 7 8 10", 65)],
)
def test_scores(values, score):
    names = [f"G{value}" for value in values.split()]
    as_set = sum(cards.single(notation.read_card(name, "")[1]) for name in names)
    assert cards.SCORE[as_set] == expedition_score(names) == score


def test_random_play_is_uniform_over_placings():
    game, states = LostCities.read_position(POSITION)
    moves = game.baselines()["random"](take(states, np.zeros(16_000, int)), streams(16_000))
    counts = Counter(tuple(game.write_move(m).values()) for m in moves)
    assert set(counts) == set(offered(game, states))
    placings = Counter(moves >> 3)
    assert len(placings) == 16 and all(880 < count < 1120 for count in placings.values())


def test_a_discard_closes_its_own_pile_and_twin_wagers_are_one_move():
    game, states = LostCities.read_position(
        POSITION | {"hand": ["Gx", "Gx", "G9", "R7", "R8", "B3", "Y10", "W2"], "discards": ["R2"]}
    )
    moves = offered(game, states)
    assert ("R7", "discard", "R") not in moves and ("R7", "expedition", "R") in moves
    assert moves.count(("Gx", "expedition", "deck")) == 1
    with pytest.raises(CardlabError, match="just discarded"):
        move(game, states, "R7 discard R")


def test_the_posts_layout():
    _, states = LostCities.read_position(POSITION | {"mine": ["Rx", "Rx", "R4"], "discards": ["Bx", "B7"]})
    seen = observe(LostCities(Rules(observation="flat901")), states)[0]
    piles = [1 + 2 * 144 + 8, 1 + 2 * 144 + 12 + 0]
    hand = [721 + card for card in (11, 12 + 3, 24 + 4, 36, 36 + 6, 36 + 10, 48 + 8, 48 + 9)]
    assert seen.shape == (901,) and seen[0] == pytest.approx(38 / 44)
    assert np.flatnonzero(seen).tolist() == [0, *piles, *hand, 781 + 48, 781 + 49, 781 + 53, 841 + 3]
    assert Flat().outputs == 720
    action = ((48 + 8) * 2 + 1) * 6 + 3
    assert notation.write_move(Flat().moves(np.array([[action]]))[0]) == {"card": "R7", "to": "discard", "draw": "B"}


@pytest.mark.parametrize("depths", [1, 12])
def test_by_colour_has_the_posts_inputs_and_moves_and_nothing_more(depths):
    flat, states = Flat(depths=depths), midgame(LostCities(), 30, 41)
    grouped = flat.grouped()
    plain, rows = (np.full((30, *encoding.shape), np.nan, np.float32) for encoding in (flat, grouped))
    flat.observe(states, plain)
    grouped.observe(states, rows)
    parts = np.split(rows[..., 1:], [12 * depths, 12 * depths + 12, 12 * depths + 24], axis=2)
    assert (np.hstack([part.reshape(30, -1) for part in parts]) == plain[:, 1:]).all()
    assert (rows[..., 0] == plain[:, :1]).all()
    for state in states[:, None]:
        moves = Game.legal_moves(SimpleNamespace(encoding=flat.grouped), state)
        assert sorted(moves) == sorted(flat.legal_moves(state))


@pytest.mark.parametrize("observation", ["symmetric", "ranked"])
def test_swapping_colours_swaps_the_rows(observation):
    game, swap = LostCities(Rules(observation=observation)), str.maketrans("GR", "RG")
    swapped = {k: [card.translate(swap) for card in v] if isinstance(v, list) else v for k, v in POSITION.items()}
    original, other = (observe(game, game.read_position(position)[1])[0] for position in (POSITION, swapped))
    assert not np.allclose(original, other)
    np.testing.assert_allclose(original[[0, 1, 2, 4, 3]], other, atol=1e-6)


@pytest.mark.parametrize("observation", ["symmetric", "ranked", "flat901", "flat_top"])
def test_hidden_cards_change_neither_observation_nor_baseline(observation):
    game = LostCities(Rules(observation=observation))
    states = midgame(game, 200, 21)
    others = states.copy()
    others["stream"] = streams(200, 5)
    engine.redeal_unseen(others)
    assert (others["hand"] != states["hand"]).any() and (others["deck_size"] == states["deck_size"]).all()
    assert (observe(game, others) == observe(game, states)).all()
    for policy in game.baselines().values():
        assert (policy(others, streams(200)) == policy(states, streams(200))).all()


@pytest.mark.parametrize("observation", ["symmetric", "ranked"])
def test_a_position_holds_all_that_the_network_sees(observation):
    game = LostCities(Rules(suits=6, rounds=3, observation=observation))
    states = midgame(game, 30, 90, "heuristic")
    read = np.concatenate([game.read_position(game.write_position(state))[1] for state in states], dtype=game.dtype)
    assert states["banked"].any()
    assert (observe(game, read) == observe(game, states)).all()


def test_two_stallers_stop_at_the_limit_and_neither_wins():
    game, states = LostCities.read_position(POSITION | {"discards": ["B2", "W5", "G2"]})
    while not states["done"][0]:
        game.step(
            states,
            move(game, states, " ".join(next(m for m in offered(game, states) if m[1] == "discard" != "deck" != m[2]))),
        )
    assert (states["turns"][0], states["stalls"][0]) == (200, 1)
    assert not states["result"].any() and not states["score"].any()


@pytest.mark.parametrize("last_mover", [0, 1])
def test_rewards_of_a_30_to_10_round(last_mover):
    sides = [("R5 R6 R7 R8 R9", "G2 G3 G7 G8 G10"), ("G2 G3 G7 G8", "R5 R6 R7 R8 R9 R10 B6 B9 B10")]
    mine, theirs = sides[last_mover]
    card, extra = ("R10", " B6 B9 B10") if last_mover == 0 else ("G10", "")
    game, before = LostCities.read_position(last_card(f"{card} W2 W3 W4 W5 W6 W7 W8", mine + extra, theirs))
    after = before.copy()
    game.step(after, move(game, after, f"{card} expedition deck"))
    turn, winner_first = rewards.Turn(before, after), slice(None, None, 1 - 2 * last_mover)
    assert after["score"][0, winner_first].tolist() == [30, 10]
    assert rewards.end_diff(turn)[0, winner_first].tolist() == [20, -20]
    assert rewards.win(turn)[0, winner_first].tolist() == [1, -1]
    assert rewards.score(turn)[0].tolist() == [10, 0] and rewards.diff(turn)[0].tolist() == [10, -10]
    bonus = 7 * (1 - 2 * last_mover)
    assert rewards.score(turn, bonus=7)[0].tolist() == [10 + bonus, -bonus]
    assert rewards.diff(turn, bonus=7)[0].tolist() == [10 + bonus, -10 - bonus]
    assert not rewards.end_diff(rewards.Turn(before, before)).any()


def test_losing_the_last_round_narrowly_still_wins_the_match():
    position = last_card("R10 W2 W3 W4 W5 W6 W7 W8", "", "G6 G9 G10", rounds=3, round=3, lead=40)
    game, states = LostCities.read_position(position)
    game.step(states, move(game, states, "W2 discard deck"))
    assert states["score"][0].tolist() == [40, 5] and states["result"][0].tolist() == [1, -1]
