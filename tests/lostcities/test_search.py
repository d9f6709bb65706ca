import numpy as np
import pytest

import cardlab
from cardlab.agents.base import read_position
from cardlab.arena.duel import Duel
from cardlab.arena.play import turns
from cardlab.games.lostcities import LostCities, Rules, engine
from cardlab.lostcities.search.agent import Effort, Search
from tests.helpers import last_card, midgame, streams

LIGHT = Effort(turns=3000, least_prior=0.0)


def figures(search, game, state):
    return [candidate[:7] for candidate in search.analyse(game, state)]


@pytest.mark.parametrize("name", ["champion", "heuristic"])
def test_search_is_seeded_and_blind_to_hidden_cards(name):
    game, policy = LostCities(), cardlab.load(name)
    state = midgame(game, 1, 20, "heuristic")
    other = state.copy()
    other["stream"] = 7
    engine.redeal_unseen(other)
    assert (other["deck"] != state["deck"]).any()
    seen = figures(Search(policy, 0, LIGHT), game, state)
    assert seen == figures(Search(policy, 0, LIGHT), game, other) != figures(Search(policy, 1, LIGHT), game, state)
    assert all(error > 0 and 0 <= chance <= 1 for _, _, _, error, chance, _, _ in seen)


@pytest.mark.parametrize("name", ["champion", "heuristic", "random"])
def test_the_last_turn_is_exact(name):
    game, state = read_position(last_card("G9 R10 W2 W3 W4 W5 W6 W7", "Gx Gx G8 R9", "B7 B8 B9"))
    best = Search(cardlab.load(name), effort=LIGHT).analyse(game, state)[0]
    assert game.write_move(best.move) == {"card": "G9", "to": "expedition", "draw": "deck"}
    assert (best.margin, best.chance, best.chance_error) == (-9 - 11 - 4, 0, 0)


@pytest.mark.parametrize(("lead", "chance"), [(40, 1), (4, 0.5), (0, 0)])
def test_search_counts_the_lead_from_earlier_rounds(lead, chance):
    position = last_card("R9 R10 W2 W3 W4 W5 W6 W7", "R5 R6", "G6 G9 G10", rounds=3, round=3, lead=lead)
    best = Search(cardlab.load("champion"), effort=LIGHT).analyse(*read_position(position))[0]
    assert (best.margin, best.chance) == (-4, chance)


def test_search_finds_the_bonus_that_its_policy_misses():
    """On the last turn R10 is worth 10 × 4. G6 is worth 6 × 4, and 20 more as the eighth green card."""
    game, state = read_position(last_card("G6 R10 W2 W3 W4 W5 W6 W7", "Gx Gx Gx G2 G3 G4 G5 Rx Rx Rx R3", "B7"))
    policy = cardlab.load("heuristic")
    own, searched = (agent.choose(game, state, streams(1))[0] for agent in (policy, Search(policy)))
    assert game.write_move(own)["card"] == "R10"
    assert game.write_move(searched) == {"card": "G6", "to": "expedition", "draw": "deck"}


def test_search_looks_at_the_moves_that_its_policy_rules_out():
    """With R4 down, the red pile's 10 is worth 40 points. This policy would never draw from a pile."""
    hand = ["R4", "W2", "W3", "B4", "B5", "G2", "Y3", "Y4"]
    game, state = read_position({"game": "lostcities", "hand": hand, "mine": ["Rx"] * 3, "discards": ["R10"]})
    policy = cardlab.load("champion-0.1")
    policy.weights["policy.bias"][20:22] -= 100
    best = Search(policy).analyse(game, state)[0]
    assert game.write_move(best.move)["draw"] == "R" and best.prior < 1e-20
    blind = Search(policy, effort=Effort(outsiders=0)).analyse(game, state)[0]
    assert game.write_move(blind.move)["draw"] == "deck"


def test_where_search_overrules_its_policy_it_gains_on_deals_that_it_never_saw():
    game, policy, count = LostCities(), cardlab.load("heuristic"), 500
    states = midgame(game, 20, 30, "heuristic")
    own, searched = (agent.choose(game, states, streams(20)) for agent in (policy, Search(policy)))
    gains = []
    for row in np.flatnonzero(own != searched):
        worlds = np.repeat(states[row : row + 1], 2 * count)
        worlds["stream"] = np.tile(streams(count, 100 + int(row)), 2)
        engine.redeal_unseen(worlds)
        game.step(worlds, np.repeat([searched[row], own[row]], count).astype(np.int32))
        for _ in turns(game, [policy] * 2, worlds):
            pass
        me = states["mover"][row]
        better, usual = (worlds["score"][:, me] - worlds["score"][:, 1 - me]).reshape(2, count)
        gains.append(better - usual)
    assert len(gains) >= 3 and np.mean(gains) > 3 * np.std(gains) / np.size(gains) ** 0.5


def test_search_gives_up_margin_for_the_match():
    game, search = LostCities(Rules(rounds=3)), Search(cardlab.load("heuristic"), effort=Effort(turns=1500, evidence=0))
    traded = []
    for state in midgame(LostCities(), 60, 41, "heuristic")[:, None]:
        state["rounds"] = state["round"] = 3
        state["banked"][0, 0] = state["score"][0, 1] - state["score"][0, 0]  # The match is level.
        state["score"] += state["banked"]
        chosen, *others = search.analyse(game, state)
        traded += [
            chosen.chance > c.chance for c in others if c.deals == chosen.deals and c.margin > chosen.margin + 1e-9
        ]
    assert traded and all(traded)


def test_search_overrules_only_on_evidence():
    game, policy = LostCities(), cardlab.load("heuristic")
    states = midgame(game, 8, 30, "heuristic")
    own = policy.choose(game, states, streams(8))
    sceptic, believer = (Search(policy, effort=Effort(turns=1, evidence=evidence)) for evidence in (1e9, 0))
    assert (sceptic.choose(game, states, streams(8)) == own).all()
    assert (believer.choose(game, states, streams(8)) != own).any()


@pytest.mark.parametrize("rules", [Rules(), Rules(suits=6, rounds=3)])
def test_the_champion_beats_the_heuristic_and_does_not_stall(rules):
    game, champion = LostCities(rules), cardlab.load("champion")
    assert Duel(game, champion, cardlab.load("heuristic")).play(streams(200)).summary()["win_rate"]["low"] > 0.58
    assert Duel(game, champion, champion).play(streams(100)).summary()["stalled_rounds"] == 0


def test_a_network_that_loves_to_swap_still_ends_its_rounds():
    agent = cardlab.load("champion-0.1")
    agent.weights["policy.bias"][10:22] += 100  # always discard, always draw from a pile
    summary = Duel(LostCities(Rules(turn_limit=5000)), agent, agent).play(streams(3)).summary()
    assert summary["stalled_rounds"] == 0 and summary["round_length"] > 60


def test_a_swap_that_may_loop_gives_way_to_the_likeliest_other_move():
    game, agent = LostCities(), cardlab.load("champion-0.1")
    agent.weights["policy.bias"][20:22] += 8  # keen to draw from a pile
    states, replaced = midgame(game, 100, 30), 0
    for state, move in zip(states[:, None], agent.choose(game, states, streams(100)), strict=True):
        legal, _ = agent.distribution(game, state)
        allowed = legal[~game.may_loop(np.repeat(state, len(legal)), legal)]
        assert move in allowed
        if legal[0] != allowed[0]:
            replaced += move == allowed[0]
    assert replaced >= 5
