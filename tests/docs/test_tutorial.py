"""The tutorial's commands, in their order, in a fresh clone whose trainings are of smoke size."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.docs.pages import shell_lines
from tests.helpers import ROOT, start
from tests.workflow.pipeline.clones import checkout, clone, run  # noqa: F401 - fixtures

pytestmark = [pytest.mark.slow, pytest.mark.posix]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def runs_in_the_browser():
    """The runs behind the link that `cardlab ui` prints for Lost Cities."""
    with start("ui", "--no-browser", "--port", 0, stderr=subprocess.STDOUT) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("cardlab-lostcities: "))
            root, experiment = re.search(r"(http://\S+)/#/experiments/(\d+)", line).groups()
            query = {"experiment_ids": [experiment]}
            return httpx.post(f"{root}/api/2.0/mlflow/runs/search", json=query, timeout=60, trust_env=False).json()
        finally:
            server.terminate()


def test_the_tutorial_runs(clone):  # noqa: F811
    printed = {}
    for line in shell_lines(TUTORIAL):
        if line == "cardlab ui":
            logged = [own["data"] for own in runs_in_the_browser()["runs"]]
        elif line.startswith("make"):  # This environment stands in for the .venv that `make` would install.
            printed[line] = run(f"{line} --old-file=install BIN={Path(sys.executable).parent}")
        elif not line.startswith("source"):
            printed[line] = run(line)

    assert Path("outputs/report.html").exists() and "win_rate" in printed["dvc metrics show"]
    retrained = re.findall(r"Running stage 'train@(\w+)'", next(v for k, v in printed.items() if "own-score" in k))
    assert retrained == ["lostcities"]
    assert re.search(r"own-score.*score_bonus", printed["make experiments"])
    assert re.search(r"difference.*end_diff", printed["make experiments"])

    assert {p["value"] for own in logged for p in own["params"] if p["key"] == "reward"} == {"end_diff", "score_bonus"}
    named = set(re.findall(r"`(\w+/\w*margin\w*)`", TUTORIAL.read_text(encoding="utf-8")))
    assert len(named) == 2 and all(named <= {metric["key"] for metric in own["metrics"]} for own in logged)

    assert "reward: end_diff" in Path("outputs/lostcities/config.yaml").read_text()
    promotion = printed["cardlab promote outputs/lostcities --name lc"]
    assert "version 2 of lc" in promotion and "of 8,000 games against version 1" in promotion
    assert "models:/lc@best against champion" in printed["cardlab arena models:/lc@best champion"]
