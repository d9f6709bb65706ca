"""A user's project: a package with an observation and a reward, and the helper modules that they import."""

import contextlib
import importlib
import sys
from pathlib import Path
from unittest import mock

import pytest

from cardlab import games
from cardlab.core import catalogue, user_code
from cardlab.learn.registry import LEARNERS

OBSERVATION = """
from cardlab.games import register_observation
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.views import HitOrStay
from limits import HIGH

print("A module may print.")


@register_observation("blackjack", "high")
class High(HitOrStay):
    shape = (1,)

    def __init__(self, rules):
        pass

    def observe(self, states, out):
        out[:, 0] = hands.TOTAL[states["hand"]] >= HIGH
"""
FILES = {
    "mine/__init__.py": "from mine import pay, sight\n",
    "mine/sight.py": OBSERVATION,
    "mine/pay.py": "import keys\n\n\ndef private_reward(turn):\n    return turn.result\n",
    "limits.py": "HIGH = 15\n",
    "keys.py": "PASSWORD = 'swordfish'\n",
}
OWN = ["+modules.observation=mine.sight", "game.state=high"]
TWENTY = {"game": "blackjack", "hand": ["10", "10"], "dealer": "6"}


@pytest.fixture
def own_project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would miss an edit within the same second.
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def reimport():
    """Import the project as a new process would."""
    for name in ("mine", "mine.sight", "mine.pay", "limits", "keys"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    importlib.import_module("mine.sight")


@contextlib.contextmanager
def registered(*own_games):
    """These games, and whatever games and learners are registered inside, are forgotten afterwards."""
    with mock.patch.dict(catalogue.PLUGINS), mock.patch.dict(LEARNERS), mock.patch.dict(user_code._MODULES):
        for game in own_games:
            games.register(game)
        yield
