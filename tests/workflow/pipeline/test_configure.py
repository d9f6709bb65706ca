"""The configure stage: what params.yaml may say, and what reaches each game's `code` and `inputs`."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from dvc.ignore import DvcIgnorePatterns

from cardlab import CardlabError
from cardlab.agents.loading import path_of
from cardlab.core import sources
from cardlab.workflow import stages
from cardlab.workflow.config.compose import compose
from cardlab.workflow.runs.input_hashes import InputHashes
from cardlab.workflow.runs.named_agents import NamedAgents
from tests.helpers import DATA, ROOT


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def configure(**params):
    Path("params.yaml").write_text(yaml.safe_dump({"games": ["blackjack", "lostcities"]} | params))
    stages.configure(Path("params.yaml"), Path("resolved"), Path("inputs"))
    return {path.stem: yaml.safe_load(path.read_text()) for path in Path("resolved").iterdir()}


def watched():
    return yaml.safe_load(Path("inputs/watch.yaml").read_text())["watch"]


def code_of(*overrides):
    return InputHashes.of(compose(overrides), NamedAgents()).code


def test_params_override_conf_and_an_experiment_applies_to_its_own_game():
    resolved = configure(experiment="post", lostcities={"reward": "win", "agent": {"steps": 5e5, "width": None}})
    lostcities = resolved["lostcities"]
    assert resolved["blackjack"]["agent"]["name"] == "qlearning" and not watched()
    assert (lostcities["reward"], lostcities["agent"]["steps"], lostcities["agent"]["width"]) == ("win", 500_000, 256)


def test_only_the_listed_games_are_resolved_and_a_section_may_be_a_variant():
    configure()
    resolved = configure(games=["casino", "six"], six={"game": {"name": "lostcities", "suits": 6}}, blackjack={})
    assert {name: own["game"]["name"] for name, own in resolved.items()} == {"casino": "casino", "six": "lostcities"}
    assert resolved["six"]["game"]["suits"] == 6


def test_an_experiment_of_the_users_applies_to_its_own_game():
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/six.yaml").write_text(
        "# @package _global_\ndefaults:\n  - override /game: lostcities\ngame: {suits: 6}\n"
    )
    resolved = configure(experiment="six", config_dir="mine")
    assert resolved["lostcities"]["game"]["suits"] == 6 and "suits" not in resolved["blackjack"]["game"] and watched()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lostcities": {"reward": {"x": 1}}}, "reward_options"),
        ({"lostcites": {}}, "unknown key lostcites"),
        ({"experiment": "smok"}, "smoke"),
        ({"blackjack": {"game": {"name": "casino"}}}, "cannot run casino"),
        ({"games": ["casin"]}, "unknown game casin; did you mean .*casino.* config_dir"),
        ({"games": "casino"}, "must list one or more games"),
        ({"games": []}, "must list one or more games"),
        ({"games": ["casino", "casino"]}, "casino twice"),
        ({"games": ["../up"]}, "cannot be the name"),
        ({"games": ["trained"], "trained": {"game": {"name": "casino"}}}, "cannot be the name"),
        ({"config_dir": "nowhere"}, "config_dir is nowhere"),
    ],
)
def test_a_mistake_in_params_is_named_and_nothing_is_written(params, message):
    with pytest.raises(CardlabError, match=message):
        configure(**params)
    assert [path.name for path in Path().iterdir()] == ["params.yaml"]


def test_a_named_agent_or_module_is_watched():
    shutil.copy(DATA / "v1/lostcities/agent.npz", "rival.npz")
    Path("weighted.py").write_text("from weight import WEIGHT\ndef reward(turn):\n    return WEIGHT * turn.gain\n")
    Path("weight.py").write_text("WEIGHT = 1\n")
    own = {"agent": {"opponent": "rival.npz"}, "reward_options": {"function": "weighted.reward"}}
    assert configure(lostcities=own)["lostcities"]["inputs"].keys() == {"agent.opponent", "weighted.py", "weight.py"}
    assert watched()

    seen = [json.loads(Path("inputs/hashes.json").read_text())]
    for name, content in (("rival.npz", path_of("champion").read_bytes()), ("weight.py", b"WEIGHT = 2\n")):
        Path(name).write_bytes(content)
        stages.inputs(Path("params.yaml"), Path("inputs"))
        seen.append(json.loads(Path("inputs/hashes.json").read_text()))
    assert [len({hashes[game] for hashes in seen}) for game in ("blackjack", "lostcities")] == [1, 3]

    configure()
    assert not watched() and not Path("inputs/hashes.json").exists()


def test_a_games_code_has_what_it_borrows_and_no_other_game_or_page():
    lostcities, blackjack, casino = (code_of(f"game={game}") for game in ("lostcities", "blackjack", "casino"))
    assert not [name for name in lostcities if "blackjack" in name or "casino" in name or "poker" in name]
    assert not [name for name in blackjack if "lostcities" in name or "casino" in name]
    assert not [name for name in lostcities | casino if {"web", "report", "export", "page.py"} & set(name.split("/"))]
    assert {"cardlab/casino/plugin.py", "cardlab/casino/strategy.py", "cardlab/games/blackjack/hands.py"} <= {*casino}

    Path("borrower.py").write_text("from cardlab.games.blackjack import hands\ndef pay(turn):\n    return turn.gain\n")
    config = compose(["game=lostcities", "reward_options.function=borrower.pay"])
    config.reward_function()
    assert "cardlab/games/blackjack/hands.py" in InputHashes.of(config, NamedAgents()).code


@pytest.mark.parametrize("game", sorted(path.stem for path in ROOT.glob("conf/game/*.yaml")))
def test_an_edit_to_any_code_that_training_can_import_is_noticed(game):
    """This follows every import, also those that only a GPU or another learner would reach."""
    code = code_of(f"game={game}")
    shared = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]["train"]["do"]["deps"]
    reached = sources.closure([stages.train.__module__, stages.evaluate.__module__])
    assert not [name for name in reached.keys() - code.keys() if not f"src/{name}".startswith(tuple(shared))]

    ignored = DvcIgnorePatterns((ROOT / ".dvcignore").read_text().splitlines(), str(ROOT), os.sep)
    hidden = {name for name in [*code, *reached, "cardlab/cli/runs.py"] if ignored.matches(str(ROOT), f"src/{name}")}
    assert hidden == {"cardlab/cli/runs.py"}


def test_the_champions_phases_compose_before_any_has_run():
    stages.phases(ROOT / "pipelines/champion/params.yaml", Path("resolved"), Path("margin"), Path("match"))
    match = yaml.safe_load(Path("resolved/match.yaml").read_text())
    assert (match["agent"]["init"], match["inputs"]) == ("outputs/margin", {})
