"""`cardlab export AGENT --html FILE`: what it writes, and what it refuses."""

import dataclasses
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml

import cardlab
from cardlab import CardlabError
from cardlab.agents.trained import files
from cardlab.agents.trained.design import Design
from cardlab.core import user_code
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.lostcities.symmetric import Symmetric
from cardlab.lostcities.export.page import export_page
from cardlab.lostcities.export.weights import policy_weights
from tests.helpers import ROOT, midgame
from tests.lostcities.export.agents import untrained


def described(path):
    return json.loads(re.search(r'id="agent">(.*?)</script>', Path(path).read_text("utf-8"))[1])


def test_the_pages_workflow_exports_the_champion_to_the_folder_that_it_publishes(cli):
    steps = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_text())["jobs"]["build"]["steps"]
    [command] = [step["run"] for step in steps if "cardlab export" in step.get("run", "")]
    assert cli(*shlex.split(command)[1:])[0] == 0
    page = Path(steps[-1]["with"]["path"], "index.html")
    assert page.stat().st_size <= 1_500_000
    assert [described(page)[key] for key in ("name", "suits", "first")] == ["champion", [5, 6], "easy"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("champion+search --html t.html", "search needs the installed table; export champion"),
        ("champion+sample --html t.html", "it samples its moves"),
        ("heuristic --html t.html", "not a trained network"),
        ("optimal --html t.html", "it plays blackjack"),
        ("champion --html agent.npz", "must end in .html"),
        ("champion", "add --html FILE"),
    ],
)
def test_anything_else_is_refused_with_the_reason(cli, arguments, reason):
    status, _, error = cli("export", *arguments.split())
    assert status and reason in error and not list(Path().iterdir())


def test_a_users_own_code_is_refused(monkeypatch):
    monkeypatch.setitem(user_code.OBSERVATIONS, "lostcities", {"mine": lambda rules: Symmetric(rules.suits)})
    for changes, reason in [
        ({"design": Design("tower", 8, 2)}, "its network, tower, is your own"),
        ({"trained_on": LostCities(Rules(observation="mine"))}, "its observation, mine, is your own"),
    ]:
        with pytest.raises(CardlabError, match=reason):
            export_page(dataclasses.replace(untrained("symmetric", "shared"), **changes), Path("t.html"))


def test_the_901_input_baseline_fits_with_a_note_and_a_larger_network_is_refused(cli):
    for width in (256, 300):
        files.save(untrained("flat901", "mlp", width), Path(f"runs/{width}/agent.npz"))
    status, _, note = cli("export", "runs/256", "--html", "t.html")
    assert not status and "rounded to 19 bits" in note and Path("t.html").stat().st_size <= 1_500_000
    status, _, error = cli("export", "runs/300", "--html", "t.html")
    assert status and "a page of 1.5 MB holds about" in error and described("t.html")["name"] == "256"


def test_a_page_holds_no_folders_name_and_no_markup_from_the_agents(cli):
    files.save(untrained("symmetric", "mlp", suits=6), path := Path("secret folder/run/agent.npz").resolve())
    assert not cli("export", path, "--html", "t.html")[0]
    assert "secret folder" not in Path("t.html").read_text("utf-8")
    assert [described("t.html")[key] for key in ("name", "suits", "first")] == ["run", [6], "hard"]
    export_page(dataclasses.replace(cardlab.load("champion"), name="<!--<script>"), Path("t.html"))
    assert "<!--<script>" not in Path("t.html").read_text("utf-8") and described("t.html")["name"] == "<!--<script>"


def test_the_weights_that_are_left_out_change_no_move():
    agent = untrained("flat901", "mlp")
    kept = dataclasses.replace(agent, weights=agent.weights | policy_weights(agent))
    game = agent.trained_on
    whole, pruned = (own.mixed_strategy(game, midgame(game, 200, 30)) for own in (agent, kept))
    assert (kept.weights["actor.0.weight"] == 0).all(axis=1).sum() == 120
    np.testing.assert_array_equal(list(whole), list(pruned))
