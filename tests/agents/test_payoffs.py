"""Every verdict, rating and gate follows the game's own payoff.

In Kuhn poker, always betting takes 61% of the pots from this Nash player, and loses 1/9 of a chip a hand.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import games
from cardlab.agents.base import Baseline
from cardlab.arena import evaluation, selection, summary
from cardlab.arena.challenge import challenge
from cardlab.arena.stats.formatting import percent, points
from cardlab.arena.stats.intervals import Estimate, mean_interval, ratio_interval
from cardlab.arena.stats.ratings import elo_ratings, point_ratings
from cardlab.arena.stats.verdicts import outcome, verdict
from cardlab.games.lostcities import LostCities
from tests.agents import kuhn
from tests.helpers import DATA
from tests.own_modules import registered

FOR_CHIPS = [
    kuhn.ForChips,
    kuhn.ChipsAsResult,
    kuhn.ChipsAsDeclaredResult,
    kuhn.ChipsAsDeclaredMargin,
    kuhn.ChipsTwice,
    kuhn.ChipsBesideThePot,
    kuhn.ChipsAsScoreAlone,
]
BETTOR, NASH, FOLDER = map(Baseline, kuhn.STRATEGIES)
ADVICE = 'does not say what its payoff is: set payoff = "result" or payoff = "margin"'


@pytest.fixture(autouse=True)
def own_games():
    with registered():
        yield


def arena(kind, *agents):
    games.register(kind)
    return cardlab.compare(*agents, game="kuhn", deals=3000)


@pytest.mark.parametrize("kind", FOR_CHIPS)
def test_in_a_game_for_stakes_the_chips_decide(kind):
    results = arena(kind, BETTOR, NASH, FOLDER)
    match = results["matches"][0]
    assert match["verdict"] == "behind" and match["explanation"].startswith("always_bet loses to nash")
    truth = {"margin": -2 / 9, "winnings": -1 / 9}[results["measure"]]
    assert match[results["measure"]]["low"] < truth < match[results["measure"]]["high"]
    assert results["cross_table"][0][1] == -results["cross_table"][1][0] == match[results["measure"]]["mean"]
    assert challenge(kind(), NASH, BETTOR, 3000, 0)[0] and not challenge(kind(), BETTOR, NASH, 3000, 0)[0]
    assert selection.select([BETTOR, NASH], [NASH], [kind()] * 4).chosen is NASH


def test_a_game_that_declares_its_result_goes_by_wins():
    (match,) = arena(kuhn.ForPots, BETTOR, NASH)["matches"]
    assert match["verdict"] == "ahead" and match["margin"]["high"] < 0 and "margin" not in match["explanation"]
    assert match["win_rate"]["low"] < 11 / 18 < match["win_rate"]["high"]
    assert challenge(kuhn.ForPots(), BETTOR, NASH, 3000, 0)[0]
    assert selection.select([BETTOR, NASH], [NASH], [kuhn.ForPots()]).chosen is BETTOR


@pytest.mark.parametrize(("kind", "first"), [(kuhn.ForChips, "nash"), (kuhn.ForPots, "always_bet")])
def test_ratings_follow_the_payoff(kind, first):
    ratings = arena(kind, BETTOR, NASH, NASH)["ratings"]
    assert ratings[0]["agent"].startswith(first) and ratings[0]["low"] > ratings[-1]["high"]


def test_a_game_that_does_not_say_gets_no_verdict_where_the_two_disagree():
    results = arena(kuhn.Kuhn, BETTOR, NASH, FOLDER)
    assert [match["verdict"] for match in results["matches"]] == ["no verdict", "ahead", "ahead"]
    assert ADVICE in results["matches"][0]["explanation"] and ADVICE in results["no_ratings"]
    assert "ratings" not in results
    for pair in ((BETTOR, NASH), (NASH, BETTOR)):
        wins, reason = challenge(kuhn.Kuhn(), *pair, 3000, 0)
        assert not wins and ADVICE in reason
    with pytest.raises(cardlab.CardlabError, match=ADVICE):
        selection.select([BETTOR, NASH], [NASH], [kuhn.Kuhn()])
    assert arena(kuhn.Kuhn, NASH, FOLDER, FOLDER)["ratings"][0]["agent"] == "nash"


@pytest.mark.parametrize(
    ("kind", "passes"),
    [(kuhn.ForChips, ["nash"]), (kuhn.ChipsAsResult, ["nash"]), (kuhn.ForPots, ["always_bet"]), (kuhn.Kuhn, [])],
)
def test_the_gate_follows_the_payoff_and_takes_any_baseline_by_name(cli, kind, passes):
    games.register(kind)
    for first, second in (("always_bet", "nash"), ("nash", "always_bet")):
        status, out, err = cli("arena", first, second, "--game", "kuhn", "--deals", 3000, "--at-least", 0.5)
        assert status == (0 if first in passes else 3), err
        assert (f"{first} beats {second}" in out) == (first in passes) and (ADVICE in err) == (not passes)


def test_the_text_of_a_tournament_for_stakes_is_in_points(cli):
    games.register(kuhn.ForChips)
    out = cli("arena", "heuristic", "random", "random", "--game", "kuhn")[1]
    assert "Margin of row against column" in out and "points a game, mean 0" in out and "Elo" not in out
    games.register(kuhn.Kuhn)
    assert "There are no ratings" in cli("arena", "always_bet", "nash", "random", "--game", "kuhn")[1]


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        (kuhn.ForChips, ["margin", "margin_vs_random"], "margin -0."),
        (kuhn.ChipsAsDeclaredResult, ["winnings", "margin", "winnings_vs_random"], "wins -0."),
        (kuhn.ForPots, ["win_rate", "margin", "win_rate_vs_random"], "wins 6"),
        (kuhn.Kuhn, ["win_rate", "margin", "win_rate_vs_random", "margin_vs_random"], "%, margin -0."),
    ],
)
def test_the_headline_and_the_monitor_show_the_payoff(kind, keys, words):
    game = games.register(kind)()
    metrics = evaluation.evaluate(game, BETTOR, evaluation.simulate(game, evaluation.Evaluation(deals=100)))
    assert list(summary.headline(game, metrics)) == keys
    assert words in summary.strength([evaluation.monitor(game)(BETTOR)], game)
    assert "against heuristic: wins" in summary.describe("random", metrics["baselines"]["random"])


def test_a_misspelt_payoff_is_refused_and_a_method_of_that_name_is_not():
    with pytest.raises(cardlab.CardlabError, match='payoff must be "result" or "margin", not "chips"'):
        type("Misspelt", (kuhn.Kuhn,), {"payoff": "chips"})()
    helper = type("WithHelper", (kuhn.Kuhn,), {"payoff": lambda self: 0})
    assert arena(helper, BETTOR, NASH)["payoff"] is None


def test_stored_metrics_get_a_verdict():
    metrics = json.loads(Path(DATA, "v1/lostcities/metrics.json").read_text())
    assert verdict(LostCities(), metrics["baselines"]["random"]).outcome == "behind"
    assert verdict(LostCities(), metrics["vs_itself"]).outcome == "not shown"


def test_units_that_agree_give_no_interval_and_no_verdict():
    assert mean_interval(np.array([0.1 + 0.2, 0.3]))[1:] == (None, None)
    assert ratio_interval(np.array([2.0, 4]), np.array([1, 2])) == (2, None, None)
    for rate in (elo_ratings, point_ratings):
        assert [rating.low for rating in rate(3, {(0, 1): np.ones(9), (1, 2): np.ones(9)})] == [None] * 3
    (match,) = arena(kuhn.ForChips, BETTOR, FOLDER)["matches"]
    assert match["margin"] == {"mean": 2, "low": None, "high": None}
    assert match["verdict"] == "not shown" and "gives no interval" in match["explanation"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ((2, 1, 3), "ahead"),
        ((2, None, None), "ahead"),
        ((1, -1, 3), "not shown"),
        ((-1, -3, 1), "no verdict"),
        ((-2, -3, -1), "no verdict"),
    ],
)
def test_a_second_measure_must_agree_with_a_shown_lead(second, expected):
    assert outcome(Estimate(2, 1, 3), Estimate(*second)) == expected


def test_point_ratings_recover_the_margins_and_cover_95_percent():
    dice, truth, hits = np.random.default_rng(0), np.array([1.0, 0.5, -1.5]), []
    for _ in range(60):
        luck = dice.normal(size=100)  # shared by all pairings, as the deals are
        margins = {(i, j): truth[i] - truth[j] + luck + dice.normal(size=100) for i, j in ((0, 1), (0, 2), (1, 2))}
        hits += [r.low <= true <= r.high for r, true in zip(point_ratings(3, margins), truth, strict=True)]
    assert 0.9 < np.mean(hits) < 0.99


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((16.27, 15.57, 16.97), "+16.3 [+15.6, +17.0]"),
        ((0.011, -0.012, 0.034), "+0.011 [-0.012, +0.034]"),
        ((-0.01, -2.01, 1.99), "0.0 [-2.0, +2.0]"),
        ((0.7, -0.02, 1.42), "+0.70 [-0.02, +1.42]"),
        ((-0.0, 0, 0), "0.0"),
        ((-1e-17, None, None), "0.0"),
        ((0.00072, 0.00072, 0.00072), "+0.00072"),
    ],
)
def test_digits_suit_the_interval(estimate, text):
    assert points(Estimate(*estimate)) == text


def test_the_ends_of_a_narrow_rate_can_be_told_apart():
    assert percent(Estimate(1, 0.9999, 1)) == "100.00% [99.99%, 100.00%]"
    assert percent(Estimate(-0.0001, -0.05, 0.05), signed=True) == "0.0% [-5.0%, +5.0%]"
