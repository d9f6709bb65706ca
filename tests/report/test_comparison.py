import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from scipy.stats import ttest_ind

import cardlab
from cardlab import runs
from cardlab.agents.base import Baseline
from cardlab.arena import evaluation
from cardlab.arena.pool import against_pool, pool_pairings
from cardlab.arena.stats.seeds import gap
from cardlab.core import catalogue
from cardlab.games.lostcities import LostCities
from cardlab.games.registry import OwnGame
from cardlab.report.sweeps.comparison import compare_all
from tests.agents import kuhn
from tests.helpers import DATA, QUICK
from tests.lostcities import conftest

browser = conftest.browser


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
        ("state=<b>$x^", 3, "lead not shown"),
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
        return gap(groups[order[0]], groups[order[-1]], len(groups)).side != 0

    assert np.mean([false_alarm(groups) for groups in np.random.default_rng(0).normal(size=(100, 6, 5))]) <= 0.08


def test_the_opponent_pool_is_the_same_for_everyone():
    rates = against_pool(LostCities(), [cardlab.load(name) for name in ("random", "heuristic", "heuristic")])
    assert np.allclose(rates["win_rate"], [1 / 6, 2 / 3, 2 / 3], atol=0.02)


@pytest.mark.slow
def test_a_sweep_of_rewards_is_grouped_by_reward_alone_and_fits_the_page(cli, browser):
    assert cli("train", "-m", "game=lostcities", *QUICK, "reward=diff_bonus,win", "seed=0,1", "out=sweep")[0] == 0
    comparison = compared()
    assert {group.label for group in comparison.groups} == {"reward=diff_bonus", "reward=win"}
    assert comparison.ranking == ["pool_win_rate"] and {"wagers", "opponent_score"} <= comparison.measures.keys()

    assert cli("report", "sweep")[0] == 0
    page = browser.new_page()
    page.goto(Path("report.html").resolve().as_uri())
    for width in (390, 1100):
        page.set_viewport_size({"width": width, "height": 800})
        boxes = page.locator("#comparison1, #comparison1 .scroll")
        assert boxes.evaluate_all("boxes => boxes.map(box => box.scrollWidth - box.clientWidth)") == [0, 0, 0]


def test_each_gap_has_its_own_interval_and_its_seeds():
    blackjack_runs({"near": [0.01, 0.03], "far": [0.05, 0.07]})
    comparison = compared()
    (found,) = comparison.content()["gaps"]
    # Two seeds with a variance of 0.0002 in each group: a standard error of 0.01414, and t = 4.303 on 2 degrees.
    assert np.allclose([found["mean"], found["low"], found["high"]], [0.04, -0.02085, 0.10085], atol=1e-5)
    named = "cannot separate it from state=far (gap +0.04000 [-0.02085, +0.10085], 2 and 2 seeds)"
    assert named in comparison.conclusion
    assert comparison.groups[0].estimate("regret").low == 0


def test_the_gap_is_welchs():
    first, second = np.array([3.0, 5, 4.5, 7]), np.array([1.0, 1.2])
    assert np.allclose(
        gap(first, second, 3)[1:], ttest_ind(first, second, equal_var=False).confidence_interval(1 - 0.05 / 3)
    )


@pytest.mark.parametrize(
    ("regrets", "verdicts"),
    [
        ({"a": [0.1, 0.11, 0.12], "b": [0.5, 0.51, 0.52]}, ["best", "worse"]),
        ({"a": [0.1], "b": [0.9]}, ["lead not shown", "one seed"]),
        ({"a": [0.1, 0.3], "b": [0.11, 0.31]}, ["lead not shown", "not separated"]),
        ({"a": [0.03, 0.03], "b": [0.03072, 0.03072]}, ["lead not shown", "seeds agree"]),
    ],
)
def test_only_a_lead_that_is_shown_is_called_best(cli, regrets, verdicts):
    blackjack_runs(regrets)
    content = compared().content()
    assert [group["verdict"] for group in content["groups"].values()] == verdicts
    estimates = [*content["gaps"], *(group["regret"] for group in content["groups"].values())]
    assert all(estimate["low"] is None or estimate["low"] < estimate["high"] for estimate in estimates)
    assert cli("report", "sweep")[0] == 0
    section = re.search(r'(?s)<section id="comparison1">.*?</section>', Path("report.html").read_text())[0]
    for text in (json.dumps(content), re.sub("<[^>]*>", " ", section)):
        assert ("best" in text.lower()) == ("worse" in text.lower()) == ("best" in verdicts)


def kuhn_runs(kind):
    """Three seeds of each of two strategies. Each meets the others on deals of its own, so the seeds differ."""
    game = kind()
    simulation = evaluation.simulate(game, evaluation.Evaluation(deals=20))
    for name in ("always_bet", "nash"):
        for seed in range(3):
            agent = Baseline(name)
            agent.trained_on = game
            config = {"seed": seed, "agent": {"name": name}}
            yield SimpleNamespace(agent=agent, config=config, metrics=evaluation.evaluate(game, agent, simulation))


@pytest.mark.parametrize(
    ("kind", "verdicts"),
    [
        (kuhn.ForChips, {"agent=nash": "best", "agent=always_bet": "worse"}),
        (kuhn.ChipsAsResult, {"agent=nash": "best", "agent=always_bet": "worse"}),
        (kuhn.ForPots, {"agent=always_bet": "best", "agent=nash": "worse"}),
        (kuhn.Kuhn, {"agent=always_bet": "lead not shown", "agent=nash": "no verdict"}),
    ],
)
def test_a_sweep_is_ranked_by_the_games_payoff(monkeypatch, kind, verdicts):
    monkeypatch.setitem(catalogue.PLUGINS, "kuhn", OwnGame(kind))
    (comparison,) = compare_all(list(kuhn_runs(kind)))
    assert [(group.label, group.verdict) for group in comparison.groups] == list(verdicts.items())
    assert ("does not say what its payoff is" in comparison.conclusion) == (kind is kuhn.Kuhn)


def test_the_work_of_ranking_grows_with_the_number_of_runs():
    assert len(pool_pairings(10)) == 45 and len(pool_pairings(200)) < 2.1 * len(pool_pairings(100)) < 1700


def test_an_unfinished_trial_is_named(cli):
    blackjack_runs({"near": [0.1, 0.2, 0.3]})
    Path("sweep/near-2/metrics.json").unlink()
    assert "near-2 has not finished" in cli("report", "sweep")[2]
    assert "have not finished:</b> near-2" in Path("report.html").read_text()
