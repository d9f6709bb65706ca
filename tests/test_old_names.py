"""Every name that the first release defined still imports, and takes the arguments that it took."""

import functools
import importlib
import inspect
import pickle

import numpy as np
import pytest

from cardlab.core import moved
from tests.helpers import DATA, streams

RELEASED = dict(line.partition(" ")[::2] for line in (DATA / "v1" / "names.txt").read_text().splitlines())
OLD_WORDS = {old: new for names in moved.RENAMED.values() for old, new in names.items()} | {"snapshot": "state"}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_module_has_its_names_and_parameters(name):
    module = importlib.import_module(name)
    for entry in RELEASED[name].split():
        path, _, listed = entry.rstrip(")").partition("(")
        found = functools.reduce(getattr, path.split("."), module)
        if listed:
            now = [parameter for parameter in inspect.signature(found).parameters if parameter != "self"]
            by_place, _, by_name = listed.partition("*")
            old = [word if word in now else OLD_WORDS.get(word) for word in by_place.split(",") if word]
            assert now[: len(old)] == old and set(by_name.split(",")) - {""} <= set(now), entry


def test_an_old_module_is_the_new_one():
    from cardlab.coach.charts import sheets
    from cardlab.errors import CardlabError

    import cardlab

    assert CardlabError is cardlab.CardlabError is cardlab.errors.CardlabError
    assert sheets is importlib.import_module("cardlab.blackjack.charts.sheets")
    assert pickle.loads(b"ccardlab.agents.search\nEffort\n.").__module__ == "cardlab.lostcities.search"


def test_an_encoding_written_with_the_old_words_works_and_can_extend_a_built_in_one():
    from cardlab.games import NO_OPTION
    from cardlab.games.lostcities import LostCities
    from cardlab.games.lostcities.flat import Flat

    class FirstOnly(Flat):
        def __init__(self):
            super().__init__()
            self.max_options = self.max_options + 1

        def options(self, states, chosen, stage, out):
            super().options(states, chosen, stage, out)
            out[:, 1:] = NO_OPTION

    encoding = FirstOnly()
    out = np.zeros((1, encoding.max_actions), np.int16)
    encoding.actions(LostCities().new(streams(1)), None, 0, out)
    assert encoding.max_actions == 97 and (out >= 0).sum() == 1


def test_old_keywords_and_methods_are_accepted():
    import torch

    from cardlab.games.blackjack import Blackjack
    from cardlab.learn.config import QLearningConfig
    from cardlab.learn.loss import Batch, log_policy
    from cardlab.learn.qlearning import QLearning

    assert log_policy(torch.zeros(1, 2), options=torch.tensor([[0, -1]]))[1].tolist() == [[1, 0]]
    batch = Batch(0, options=1, slots=2, log_chances=3, advantages=4, targets=5)
    assert (batch.options, batch.log_chances) == (batch.actions, batch.log_probs) == (1, 3)
    first, second = (QLearning(Blackjack(), QLearningConfig(games=1000)) for _ in range(2))
    first.advance()
    second.restore(snapshot=first.snapshot())
    assert second.progress == first.progress > 0
