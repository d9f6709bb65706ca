"""The returns are from Wizard of Odds and from Eric Farmer's calculator (possibly-wrong/blackjack)."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError
from cardlab.agents.base import Baseline
from cardlab.arena.play import play
from cardlab.casino import strategy
from cardlab.casino.fitting import best_chart
from cardlab.games.casino import Casino, Rules, charts, spots
from cardlab.games.casino.rules import DOUBLE, HIT, SPLIT, STAY, SURRENDER
from cardlab.games.casino.solver import certain, solve, uniform
from tests.helpers import QUICK, streams

NO_FRILLS = {"double_after_split": False, "max_hands": 2}


@pytest.mark.parametrize(
    ("rules", "percent"),
    [
        ({"decks": "infinite"}, -0.511734),
        ({"decks": "infinite", "hits_soft_17": True}, -0.731096),
        ({"decks": "infinite", **NO_FRILLS}, -0.690237),
        ({"decks": 1}, 0.181934),
        ({"decks": 1, **NO_FRILLS}, 0.024274),
        ({"decks": 1, "hits_soft_17": True, "surrender": True}, 0.029275),
        ({"decks": 2, "max_hands": 2}, -0.223170),
        ({"decks": 8}, -0.430581),
        ({"hits_soft_17": True}, -0.615389),
        ({"surrender": True}, -0.330268),
        ({}, -0.402870),
    ],
    ids=str,
)
def test_the_optimal_return_to_every_digit(rules, percent):
    assert round(100 * solve(Rules(**rules)).optimal_value, 6) == percent


@pytest.mark.parametrize(
    ("decks", "hand", "dealer", "values"),
    [
        (6, "10 6", "10", {"stay": -0.540954, "hit": -0.534676, "double": -1.069351}),
        (6, "6 5", "A", {"stay": -0.661883, "hit": 0.147596, "double": 0.129710}),
        (6, "A A", "6", {"stay": -0.145699, "hit": 0.187973, "double": 0.190709, "split": 0.682366}),
        ("infinite", "8 8", "10", {"stay": -0.540430, "hit": -0.539826, "split": -0.480686}),
        ("infinite", "A 7", "3", {"stay": 0.148300, "hit": 0.090248, "double": 0.177641}),
        ("infinite", "10 10", "10", {"split": 0.050617}),
        ("infinite", "10 10", "6", {"split": 0.575590}),
        ("infinite", "5 5", "6", {"split": 0.124312}),
    ],
)
def test_single_hands(decks, hand, dealer, values):
    advice = cardlab.advise({"game": "casino", "decks": decks, "hand": hand, "dealer": dealer})
    found = {row["move"]: row["value"] for row in advice["moves"]}
    assert {move: found[move] for move in values} == pytest.approx(values, abs=1e-6)


def test_a_resplit_with_room_for_one_more_hand_is_worth_a_split_to_two():
    position = {"game": "casino", "decks": "infinite", "hand": "8 8", "dealer": "6"}
    last, only, first = (cardlab.advise(position | more)["moves"][0] for more in ({"hands": 3}, {"max_hands": 2}, {}))
    assert last["value"] == pytest.approx(only["value"]) and last["value"] < first["value"]


@pytest.mark.parametrize("decks", [1, "infinite"])
def test_more_room_never_lowers_a_value_and_the_optimal_move_has_the_highest(decks):
    squares = [(pair, dealer) for pair in spots.PAIRS for dealer in range(10)]
    values = []
    for max_hands, held in [(2, 1), (4, 3), (3, 1), (4, 2), (4, 1)]:
        solution = solve(Rules(decks=decks, max_hands=max_hands))
        values.append(np.array([solution.values_at(pair, dealer, held) for pair, dealer in squares]))
    assert np.diff(values, axis=0).min() > -1e-12
    optimal = solution.optimal_policy[spots.PAIRS].argmax(axis=2).ravel()
    assert (values[-1][:, :SURRENDER].argmax(axis=1) == optimal).all()


def reckless(rules, resplit):
    """Random play, but for splitting every pair that is dealt, and again with the chance `resplit`."""
    chance = (rules.legal[:, SPLIT] * np.where(spots.STAGE == spots.UNSPLIT, 1.0, resplit))[:, None, None]
    others = uniform(rules) * (np.arange(5) != SPLIT)
    return chance * certain(np.array(SPLIT)) + (1 - chance) * others / others.sum(axis=2, keepdims=True)


@pytest.mark.parametrize(("max_hands", "resplit"), [(4, 0.6), (3, 1.0), (4, 0.0)])
def test_a_simulation_of_splits_agrees_with_the_exact_value(max_hands, resplit):
    rules = Rules(decks=1, max_hands=max_hands)
    game, policy, dice = Casino(rules), reckless(rules, resplit), np.random.default_rng(0)
    states = game.new(streams(600_000))
    states = states[(spots.PAIR[states["spot"]] == 9) & (states["dealer"] > 0) & (states["dealer"] < 9)].copy()
    dealers = states["dealer"].copy()
    while not states["done"].all():
        below = policy[states["spot"], states["dealer"]].cumsum(axis=1) < dice.random((len(states), 1))
        game.step(states, below.sum(axis=1, dtype=np.int32))
    errors = states["result"][:, 0] - solve(rules).move_values(policy)[spots.PAIRS[9], dealers, SPLIT]
    assert abs(errors.mean()) < 3 * errors.std() / len(errors) ** 0.5


@pytest.mark.parametrize("rounds", [500_000, pytest.param(20_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["optimal", "random"])
def test_a_simulation_agrees_with_the_exact_value(name, rounds):
    game = Casino(Rules(decks=1, hits_soft_17=True, surrender=True))
    batches = (play(game, [Baseline(name)], streams(500_000, seed)) for seed in range(rounds // 500_000))
    results = np.concatenate([batch["result"][:, 0].astype(float) for batch in batches])
    exact = strategy.exact(Baseline(name), game)["exact_value"]
    assert abs(results.mean() - exact) < 3 * results.std() / rounds**0.5


@pytest.mark.parametrize("rules", [Rules(decks=1, hits_soft_17=True, surrender=True), Rules(max_hands=1)], ids=str)
def test_the_cells_costs_add_up_to_the_regret(rules):
    solution = solve(rules)
    for policy in (reckless(rules, 0.5), certain(charts.moves_of(charts.basic_strategy(), rules))):
        regret = solution.optimal_value - solution.value(policy)
        assert sum(cell.cost for cell in strategy.chart(policy, rules)) == pytest.approx(regret, abs=1e-12)
    assert not strategy.costliest(strategy.chart(solution.optimal_policy, rules))


def graded(changes, **rules):
    return strategy.grade(SimpleNamespace(cells={**charts.basic_strategy(), **changes}, notes=["read"]), rules)


@pytest.mark.parametrize(
    ("key", "code", "cell", "advice"),
    [
        (("hard", 11, 5), "H", "hard 11 against 6", "double"),
        (("pair", 7, 6), "S", "8,8 against 7", "split"),
        (("pair", 9, 5), "P", "10,10 against 6", "stay"),
    ],
)
def test_one_wrong_cell_is_named_with_its_whole_cost(key, code, cell, advice):
    right, wrong = graded({}), graded({key: code})
    worst = wrong["costliest"][0]
    assert right["regret"] < 0.00005 and wrong["notes"][0] == "read"
    assert (worst["cell"], worst["advice"], worst["play"]) == (cell, advice, code)
    assert worst["cost"] == pytest.approx(wrong["regret"] - right["regret"], rel=1e-3)


@pytest.mark.parametrize(
    ("row", "code", "rules", "moves"),
    [
        (("soft", 18), "D", {"double_after_split": False}, {DOUBLE, STAY}),
        (("soft", 17), "D", {}, {DOUBLE, HIT}),
        (("hard", 16), "Rs", {"surrender": True}, {SURRENDER, STAY}),
        (("hard", 16), "R", {}, {HIT}),
        (("pair", 8), "Rp", {"surrender": True}, {SURRENDER, SPLIT, STAY}),
        (("pair", 8), "Ph", {}, {SPLIT, STAY}),
        (("pair", 8), "Ph", {"double_after_split": False}, {HIT}),
        (("pair", 8), "P", {"max_hands": 1}, {STAY}),
        (("soft", 12), "P", {}, {SPLIT, HIT}),
    ],
)
def test_what_a_code_means(row, code, rules, moves):
    totals = {key: code for key, code in charts.basic_strategy().items() if key[0] != "pair"}
    assert set(charts.moves_of(totals | {(*row, 5): code}, Rules(**rules))[charts.spots_of(row), 5]) == moves


def test_a_total_cannot_be_split():
    with pytest.raises(CardlabError, match="hard 16 against 6 says to split"):
        graded({("hard", 16, 5): "P"})


def test_the_best_chart_for_six_decks_plays_as_basic_strategy_does():
    best, basic = (charts.moves_of(cells, Rules()) for cells in (best_chart(Rules()), charts.basic_strategy()))
    aces = charts.spots_of(("pair", 0))  # They are always split, so their total's row is never used.
    assert (np.delete(best, aces, axis=0) == np.delete(basic, aces, axis=0)).all()


def test_the_best_chart_for_an_infinite_shoe_is_optimal(cli):
    status, out, _ = cli("chart", "--decks", "infinite", "--surrender", "--blackjack-pays", "6:5", "--json")
    result = json.loads(out)
    assert status == 0 and result["regret"] == pytest.approx(0, abs=1e-12)
    assert result["rules"]["blackjack_pays"] == 1.2 and result["chart"]["hard 16"]["A"] == "R"


def test_the_printed_chart_reads_back_with_its_own_value(cli):
    flags = ("--decks", "1", "--hits-soft-17", "--surrender")
    Path("best.csv").write_text(cli("chart", *flags)[1])
    printed = json.loads(cli("chart", *flags, "--json")[1])
    read = json.loads(cli("grade", "best.csv", "--casino", *flags, "--json")[1])
    assert read["exact_value"] == printed["exact_value"] and 0 < read["regret"] < 0.0005
    assert read["rules"] == printed["rules"]


@pytest.mark.parametrize("agent", ["sarsa", pytest.param("ppo", marks=pytest.mark.slow)])
def test_a_run_is_graded_reported_and_kept_to_legal_moves_under_other_rules(cli, agent):
    run = cardlab.train("game=casino", f"agent={agent}", "game.decks=infinite", "game.surrender=true", *QUICK)
    assert cardlab.grade(run.folder)["regret"] == run.metrics["regret"] < run.metrics["baselines"]["random"]["regret"]
    assert cli("report", run.folder)[0] == 0
    assert all(title in Path("report.html").read_text() for title in ("Hard totals", "Soft totals", "Pairs"))
    stricter = Casino(Rules(decks="infinite", **NO_FRILLS))
    assert play(stricter, [run.agent], streams(2000))["hands"].max() <= 2
