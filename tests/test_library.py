"""The Python functions: their page's examples, and that each gives what its command prints."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cardlab
from cardlab.arena.summary import strength
from tests.helpers import DATA, POSITION, QUICK, ROOT


def test_the_examples_of_the_manual_run(store):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "reference" / "library.md").read_text(), re.DOTALL)
    assert len(blocks) >= 5
    exec("\n".join(blocks), {})


def test_importing_the_package_is_light():
    script = "import sys, cardlab; print(*sys.modules)"
    assert not {"numpy", "numba", "torch", "hydra", "mlflow"} & {
        *subprocess.getoutput(f"{sys.executable} -c '{script}'").split()
    }


def test_each_function_returns_what_its_command_prints(cli):
    Path("position.json").write_text(json.dumps(hand := {"hand": ["A", 7], "dealer": "K"}))
    chart, run = ROOT / "examples" / "casino_chart.csv", DATA / "v1" / "lostcities"
    for result, command in (
        (cardlab.evaluate(run, deals=20), ("evaluate", run, "--deals", 20)),
        (
            cardlab.compare("heuristic", "random", deals=9, suits=6),
            ["arena", "heuristic", "random", "--deals", "9", "--suits", "6"],
        ),
        (cardlab.grade(chart, decks=2), ("grade", chart, "--decks", 2)),
        (cardlab.advise(hand), ("advise", "position.json")),
    ):
        assert result == json.loads(cli(*command, "--json")[1])


def test_a_run_evaluates_to_its_own_metrics_and_shows_its_report():
    run = cardlab.train(*QUICK, "game.state=total_soft_dealer", "evaluation.seed=5")
    assert cardlab.evaluate(run) == run.metrics != cardlab.evaluate(run, seed=6)
    assert run.config["game"]["state"] == "total_soft_dealer" and run.curves[-1]["step"] == 200_000
    assert f"{run.metrics['regret']:.6f}" in run._repr_html_() and f"{run.metrics['regret']:.5f}" in strength(
        run.curves
    )
    frame = run.agent.to_frame()
    assert frame.index.names == ["total", "soft", "dealer"] and frame.loc[(20, 0, "10")].idxmax() == "stay"


def test_an_agent_that_is_passed_in_keeps_its_name():
    agent = cardlab.load("heuristic")
    assert (
        cardlab.compare(agent, agent, deals=2)["agents"] == ["heuristic", "heuristic (2)"] and agent.name == "heuristic"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cardlab.train(["seed=1"]), "a text of its own"),
        (lambda: cardlab.compare("random"), "two or more"),
        (lambda: cardlab.compare("random", 3), "must be a name"),
        (lambda: cardlab.compare("random", "random", deals=0), "deals must"),
        (lambda: cardlab.compare("random", "random", siuts=6), "did you mean suits"),
        (lambda: cardlab.compare("optimal", "random"), "a game for two"),
        (lambda: cardlab.evaluate("champion", game="blackjack"), "plays lostcities"),
        (lambda: cardlab.advise(POSITION | {"hnad": "G5"}), "did you mean hand"),
    ],
)
def test_a_mistake_is_a_cardlab_error(call, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        call()


@pytest.mark.parametrize(
    ("first", "least", "status"), [("heuristic", 0.8, 0), ("heuristic", 0.99, 3), ("random", 0.48, 3)]
)
def test_the_arena_gates_on_the_low_end_of_the_interval(cli, first, least, status):
    assert cli("arena", first, "random", "--deals", 30, "--at-least", least)[0] == status
