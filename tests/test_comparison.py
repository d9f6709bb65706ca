import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import cardlab
from cardlab import runs
from cardlab.arena.seeds import field_pairings, field_win_rates, gap, separated
from cardlab.games.lostcities import LostCities
from cardlab.report.comparison import compare_all
from tests.helpers import DATA, QUICK


def blackjack_runs(regrets):
    """A run folder for each seed of each state, with the given regrets."""
    for state, values in regrets.items():
        for seed, regret in enumerate(values):
            folder = Path(shutil.copytree(DATA / "v1" / "blackjack", f"sweep/{state}-{seed}"))
            config = yaml.safe_load((folder / "config.yaml").read_text())
            config["seed"], config["game"]["state"] = seed, state
            (folder / "config.yaml").write_text(yaml.safe_dump(config))
            metrics = json.loads((folder / "metrics.json").read_text())
            (folder / "metrics.json").write_text(json.dumps(metrics | {"regret": regret}))


def compared():
    (comparison,) = compare_all([runs.Run.load(folder) for folder in runs.find(["sweep"])])
    return comparison


def test_groups_are_ranked_and_only_clear_gaps_count(cli):
    blackjack_runs({"far": [0.5, 0.51, 0.52], "near": [0.11, 0.14, 0.12], "<b>$x^": [0.1, 0.13, 0.11], "lone": [0.9]})
    shutil.copytree("sweep/far-0", "sweep/far-0-again")
    groups = compared().groups
    assert [(group.label, len(group.runs), group.verdict) for group in groups] == [
        ("state=<b>$x^", 3, "best"),
        ("state=near", 3, "not separated"),
        ("state=far", 3, "worse"),
        ("state=lone", 1, "one seed"),
    ]
    assert np.allclose(groups[2].estimate("regret"), (0.51, 0.48516, 0.53484))
    assert cli("report", "sweep")[0] == 0
    page = Path("report.html").read_text()
    assert "cannot separate it from state=near" in page and "<b>$x" not in page and "&lt;b&gt;$x" in page


def test_two_player_runs_are_put_on_the_champions_scale(cli):
    assert cli("train", "-m", *QUICK, "game=lostcities", "reward=win,diff", "evaluation.deals=30", "out=sweep")[0] == 0
    comparison, margins = compared(), []
    for group in comparison.groups:
        played = cardlab.compare(group.runs[0].agent, "champion", deals=30, seed=0)["matches"][0]
        margins.append(played["margin"]["mean"])
        assert group.estimate("champion").mean == margins[-1] < -10
    assert comparison.content()["gaps"][0]["champion"]["mean"] == margins[0] - margins[1]


def test_equal_groups_are_seldom_separated():
    def false_alarm(groups):
        order = groups.mean(axis=1).argsort()
        return separated(groups[order[0]], groups[order[-1]], len(groups))

    assert np.mean([false_alarm(groups) for groups in np.random.default_rng(0).normal(size=(100, 6, 5))]) <= 0.08


def test_the_field_is_the_same_for_everyone():
    rates = field_win_rates(LostCities(), [cardlab.load(name) for name in ("random", "heuristic", "heuristic")])
    assert np.allclose(rates, [1 / 6, 2 / 3, 2 / 3], atol=0.02)


@pytest.mark.slow
def test_a_sweep_of_rewards_is_grouped_by_reward_alone(cli):
    assert cli("train", "-m", "game=lostcities", *QUICK, "reward=diff_bonus,win", "seed=0,1", "out=sweep")[0] == 0
    comparison = compared()
    assert {group.label for group in comparison.groups} == {"reward=diff_bonus", "reward=win"}
    assert next(iter(comparison.measures)) == "field" and {"wagers", "opponent_score"} <= comparison.measures.keys()


def test_each_gap_has_its_own_interval_and_its_seeds():
    blackjack_runs({"near": [0.01, 0.03], "far": [0.05, 0.07]})
    comparison = compared()
    (found,) = comparison.content()["gaps"]
    # Two seeds with a variance of 0.0002 in each group: a standard error of 0.01414, and t = 4.303 on 2 degrees.
    assert np.allclose([found["mean"], found["low"], found["high"]], [0.04, -0.02085, 0.10085], atol=1e-5)
    assert (
        "cannot separate it from state=far (gap +0.04000 [-0.02085, +0.10085], 2 and 2 seeds)" in comparison.conclusion
    )
    assert comparison.groups[0].estimate("regret").low == 0
    assert gap(np.ones(3), np.zeros(3), 2) == (1, 1, 1)


def test_the_work_of_ranking_grows_with_the_number_of_runs():
    assert len(field_pairings(10)) == 45 and len(field_pairings(200)) < 2.1 * len(field_pairings(100)) < 1700


def test_an_unfinished_trial_is_named(cli):
    blackjack_runs({"near": [0.1, 0.2, 0.3]})
    Path("sweep/near-2/metrics.json").unlink()
    assert "near-2 has not finished" in cli("report", "sweep")[2]
    assert "have not finished:</b> near-2" in Path("report.html").read_text()
