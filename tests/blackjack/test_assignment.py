"""Blackjack's part of the report, and the notebook for coursework."""

import os

import numpy as np
import pytest

from cardlab.agents.trained.table import TableAgent
from cardlab.blackjack import section, strategy
from cardlab.games.blackjack import Blackjack, views
from cardlab.runs import Run
from tests.helpers import DATA, ROOT


def test_the_report_plots_the_games_that_the_metrics_count():
    run = Run.load(DATA / "v1" / "blackjack")
    assert section.winnings(run).sum() == run.metrics["winnings_100"]
    assert all(words in section.build(run).results for words in ("running winnings", "Q(stay)", "Q(hit)"))


@pytest.mark.parametrize(
    ("state", "row", "column", "expected"),
    [
        ("total", "16", "any card", 16),
        ("total_soft_dealer", "soft 18", "A", 19),
        ("total_soft_dealer", "hard 9", "3", 11),
    ],
)
def test_the_report_shows_each_states_own_values(state, row, column, expected):
    sums = views.view(state).keys.sum(axis=1)
    agent = TableAgent(game := Blackjack.from_options({"state": state}), np.column_stack([sums, -sums]))
    shown = section.q_values(agent, strategy.policy_of(agent, game))
    assert shown["rows"][row][shown["dealers"].index(column)] == pytest.approx([expected, -expected])


@pytest.mark.slow
def test_the_notebook_does_the_assignment(monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"), prepend=os.pathsep)
    notebook = nbformat.read(ROOT / "examples" / "assignment.ipynb", as_version=4)
    checks = """
assert len(runs) == 4 and len(winnings) == 100
assert runs["total_aces_dealer"].metrics["regret"] < runs["total"].metrics["regret"]
assert 0 < result["regret"] < 0.05 and "Gymnasium's order" in str(result["notes"])
"""
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    nbclient.NotebookClient(notebook, timeout=None).execute()
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())]
    assert "image/png" in shown and "text/html" in shown
