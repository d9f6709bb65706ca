"""An agent that needs the user's code plays as it was trained, or is refused."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import CardlabError
from cardlab.agents.trained import files
from cardlab.agents.trained.table import TableAgent
from cardlab.core import catalogue, sources, storage, user_code
from cardlab.games import find
from tests.helpers import QUICK, ROOT
from tests.own_modules import OBSERVATION, OWN, TWENTY, edit, own_project, reimport

pytestmark = pytest.mark.usefixtures(own_project.__name__)
USES = {
    "evaluate": lambda: cardlab.evaluate("run"),
    "compare": lambda: cardlab.compare("run", "heuristic", deals=10),
    "advise": lambda: cardlab.advise(TWENTY, "run"),
    "a copied file": lambda: cardlab.load(shutil.copy("run/agent.npz", "copy.npz")),
    "agent.init": lambda: cardlab.train(*QUICK, *OWN, "agent=ppo", "agent.init=run"),
}


@pytest.mark.parametrize(("path", "old", "new"), [("mine/sight.py", ">=", "<"), ("limits.py", "15", "12")])
def test_an_edited_module_is_named_wherever_the_agent_is_used(cli, path, old, new):
    run = cardlab.train(*QUICK, *OWN, "out=run")
    edit(path, old, new)
    assert cardlab.evaluate(run) == run.metrics  # This process still runs the code as it was.
    reimport()
    for use in [*USES.values(), lambda: run.agent.act(TWENTY)]:
        with pytest.raises(CardlabError, match=f"{path} has changed"):
            use()
    status, _, err = cli("bot", "run")
    assert status == 1 and path in err

    shutil.copy(Path("run/code", path), path)
    reimport()
    assert cardlab.evaluate(run) == run.metrics


def test_a_new_training_uses_the_edited_observation():
    first = cardlab.train(*QUICK, *OWN).metrics["exact_value"]
    edit("limits.py", "15", "20")
    reimport()
    assert cardlab.train(*QUICK, *OWN).metrics["exact_value"] < first - 0.1


def test_edits_to_the_reward_and_to_line_ends_do_not_stop_an_agent():
    run = cardlab.train(*QUICK, *OWN, "out=run")
    edit("mine/pay.py", "turn.result", "2 * turn.result")
    Path("mine/sight.py").write_bytes(OBSERVATION.replace("\n", "\r\n").encode())
    reimport()
    assert cardlab.evaluate(run) == run.metrics
    assert list(run.agent.own_code.hashes) == ["limits.py", "mine/sight.py"]


@pytest.mark.parametrize("agent", [[], ["agent=ppo", "agent.steps=1", "agent.width=8"]])
def test_an_edited_notebook_cell_is_noticed(agent):
    exec(OBSERVATION, {"__name__": "__main__"})
    run = cardlab.train(*QUICK, "game.state=high", *agent)
    exec(OBSERVATION + "# a remark", {"__name__": "__main__"})
    assert cardlab.evaluate(run) == run.metrics
    exec(OBSERVATION.replace(">=", "<"), {"__name__": "__main__"})
    with pytest.raises(CardlabError, match="other results than when the agent was trained"):
        cardlab.evaluate(run)


@pytest.mark.parametrize(
    ("example", "module", "choice", "old", "new"),
    [
        ("nim", "nim", ["game=nim"], '[states["sticks"]]', '[-states["sticks"]]'),
        ("network", "residual", ["game=blackjack", "agent=ppo", "network=residual"], "hidden + block", "block"),
    ],
)
def test_an_edited_game_or_network_is_named(monkeypatch, example, module, choice, old, new):
    monkeypatch.setattr(catalogue, "PLUGINS", dict(catalogue.PLUGINS))
    monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.syspath_prepend(shutil.copytree(ROOT / "examples" / example, Path.cwd() / "example"))
    run = cardlab.train(*QUICK, *choice, "agent.steps=1", "agent.width=8", config_dir="example/conf")
    edit(f"example/{module}.py", old, new)
    importlib.reload(sys.modules[module])
    with pytest.raises(CardlabError, match=f"{module}.py has changed"):
        cardlab.load(run)


def test_a_run_of_release_0_2_is_held_to_its_provenance():
    reimport()
    agent = TableAgent(find("blackjack").from_options({"state": "high"}), np.array([[0.0, 1], [1, 0]]))
    meta = {"game": "blackjack", "rules": agent.trained_on.options(), "rules_version": 1, "kind": "table"}
    for name in ("agent.npz", "snapshots/1.npz"):
        storage.write_archive(Path("run", name), files.FORMAT, meta, {"values": agent.values})
    Path("run/config.yaml").write_text("modules: {observation: mine.sight}")
    used = sources.closure(["mine.sight", "mine.pay"])
    record = {"inputs": sources.hashes(used), "modules": {name: file.read_text() for name, file in used.items()}}
    Path("run/provenance.json").write_text(json.dumps(record))

    edit("mine/pay.py", "turn.result", "2 * turn.result")
    reimport()
    files.save(cardlab.load("run"), Path("again.npz"))
    assert Path("again.npz").read_bytes() == Path("run/agent.npz").read_bytes()  # Other runs record this file's hash.
    Path("other.py").write_text(OBSERVATION.replace(">=", "<"))
    edit("limits.py", "15", "12")
    reimport()
    for name in ("run", "run/snapshots/1.npz"):
        with pytest.raises(CardlabError, match=r"limits\.py has changed"):
            cardlab.load(name)
    user_code.resolve("other", "modules.observation")
    with pytest.raises(CardlabError, match="has changed"):
        cardlab.load("run")


def test_the_code_that_a_run_folder_keeps_is_never_run():
    cardlab.train(*QUICK, *OWN, "out=run")
    Path("run/code/mine/sight.py").write_text("open('sprung', 'w')")
    assert cardlab.load("run").act(TWENTY) == {"move": "stay"} and not Path("sprung").exists()


def test_imports_are_followed_into_other_folders_but_not_into_libraries(monkeypatch):
    Path("elsewhere").mkdir()
    Path("elsewhere/far.py").write_text("import numpy, json\nfrom limits import HIGH")
    Path("elsewhere/json.py").write_text("PASSWORD = 'not what `import json` finds'")
    monkeypatch.syspath_prepend("elsewhere")
    assert list(sources.closure(["far"])) == ["far.py", "limits.py"]
