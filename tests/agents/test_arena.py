import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.arena.challenge import challenge
from cardlab.arena.stats import ratings
from cardlab.arena.stats.intervals import mean_interval, rate_interval
from tests.helpers import CARDLAB

FAULTY = """
import json, sys, time
for line in sys.stdin:
    position = json.loads(line)
    move = {"card": position["hand"][0], "to": "discard", "draw": "deck"}
    if position["id"] > 150:
        FAULT
    print(json.dumps({"move": move}), flush=True)
"""


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def paired_margins(dice, pairs, edge):
    """Two games that share a deal's luck with opposite signs, as seat-swapped games do."""
    luck = dice.normal(0, 30, (pairs, 1)) * [1, -1]
    return edge + luck + dice.normal(0, 30, (pairs, 2))


@pytest.mark.parametrize(("pairs", "edge"), [(30, 0), (30, 25), (200, 10), (200, 70), (1000, 5)])
def test_intervals_cover_95_percent(pairs, edge):
    from scipy.special import ndtr

    dice, trials = np.random.default_rng(0), 3000
    samples = [paired_margins(dice, pairs, edge) for _ in range(trials)]
    margin = np.mean([covers(mean_interval(sample.mean(axis=1)), edge) for sample in samples])
    rate = np.mean([covers(rate_interval((sample > 0).mean(axis=1)), ndtr(edge / 1800**0.5)) for sample in samples])
    assert 0.935 < margin < 0.965 and 0.935 < rate < 0.965


def test_a_clean_sweep_still_has_an_interval():
    assert 0.75 < rate_interval(np.ones(20)).low < 0.9


def test_rating_intervals_cover_95_percent():
    dice, truth, hits = np.random.default_rng(0), np.array([100.0, 0.0, -100.0]), []
    for _ in range(150):
        luck = dice.random((150, 1))  # shared by all pairings, as the deals are
        shares = {}
        for i, j in ((0, 1), (0, 2), (1, 2)):
            draws = np.where(dice.random((150, 2)) < 0.5, np.hstack([luck, 1 - luck]), dice.random((150, 2)))
            shares[i, j] = (draws < 1 / (1 + 10 ** ((truth[j] - truth[i]) / 400))).mean(axis=1)
        hits += [covers(estimate, true) for estimate, true in zip(ratings.elo_ratings(3, shares), truth, strict=True)]
    assert 0.92 < np.mean(hits) < 0.98


def test_ratings_are_on_the_elo_scale_and_finite_for_the_unbeaten():
    assert ratings.fit(np.array([[0, 1e6], [1e5, 0]])) == pytest.approx([200, -200], abs=0.01)
    assert np.isfinite(ratings.fit(np.array([[0, 50, 50], [0, 0, 50], [0, 0, 0.0]]))).all()


def test_an_agent_against_itself_is_exactly_even(cli):
    (match,) = json.loads(cli("arena", "heuristic", "heuristic", "--deals", 50, "--rounds", 3, "--json")[1])["matches"]
    assert match["win_rate"]["mean"] == 0.5 and match["margin"] == {"mean": 0, "low": None, "high": None}
    assert match["wins"] + match["losses"] + match["draws"] + match["stalls"] == 100


def test_on_paired_deals_only_a_stronger_challenger_wins():
    strong, weak = cardlab.load("champion"), cardlab.load("random")
    pairs = (strong, weak), (weak, strong), (strong, strong)
    assert [challenge(strong.trained_on, *pair, 30, 0)[0] for pair in pairs] == [True, False, False]


def test_three_agents_get_a_cross_table_and_ratings(cli):
    arguments = "arena", "random", "champion", "heuristic", "--deals", 100, "--suits", 6
    results = json.loads(cli(*arguments, "--json")[1])
    assert [row["agent"] for row in results["ratings"]] == ["champion", "heuristic", "random"]
    assert results["cross_table"][1][2] + results["cross_table"][2][1] == 1
    table = [line.split() for line in cli(*arguments)[1].splitlines()]
    best, rates = results["ratings"][0], results["cross_table"][1]
    assert ["2", "champion", f"{rates[0]:.1%}", "-", f"{rates[2]:.1%}"] in table
    assert ["champion", f"{best['mean']:+.0f}", f"[{best['low']:+.0f},", f"{best['high']:+.0f}]"] in table
    assert json.loads(cli(*arguments, "--json", "--seed", 1)[1])["matches"] != results["matches"]


def test_an_outside_bot_plays_as_it_would_inside(cli):
    bot = "cmd:" + shlex.join([*CARDLAB, "bot", "heuristic"])
    (match,) = json.loads(cli("arena", bot, "heuristic", "--deals", 3, "--rounds", 3, "--timeout", 200, "--json")[1])[
        "matches"
    ]
    assert match["pairs"] == 3 and match["margin"] == {"mean": 0, "low": None, "high": None}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("time.sleep(600)", "gave no answer in 3 seconds"),
        ("sys.exit(3)", "died with exit status 3"),
        ("move['draw'] = 'P'", "played an illegal move"),
        ("print('thinking...', flush=True)", "thinking..."),
    ],
)
def test_a_failing_bot_is_named_and_costs_no_results(cli, fault, message):
    Path("bot.py").write_text(FAULTY.replace("FAULT", fault))
    bot = "cmd:" + shlex.join([sys.executable, "bot.py"])
    status, out, err = cli("arena", "heuristic", bot, "random", "--deals", 10, "--timeout", 3, "--json")
    assert status == 1 and bot in err and message in err
    pairs = {(match["agent"], match["opponent"]): match["pairs"] for match in json.loads(out)["matches"]}
    assert pairs.keys() == {("heuristic", bot), ("heuristic", "random")}
    assert 2 <= pairs["heuristic", bot] <= 3 and pairs["heuristic", "random"] == 10
