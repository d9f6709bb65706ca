"""formats.md holds a whole player that needs only NumPy. It must see and play as cardlab does."""

import re
import shutil

import numpy as np
import pytest

import cardlab
from cardlab.agents.loading import path_of
from cardlab.games.lostcities import LostCities, Rules
from tests.docs.pages import code
from tests.helpers import ROOT, streams

FORMATS = ROOT / "docs" / "reference" / "formats.md"


@pytest.fixture
def page():
    source = "\n".join(code(FORMATS, "python"))
    assert "cardlab" not in source
    shutil.copy(path_of("champion"), "champion.npz")
    exec(source, names := {})
    return names


@pytest.mark.parametrize(("suits", "rounds", "deals"), [(5, 1, 2), (6, 3, 1)])
def test_the_pages_player_is_the_champion(page, suits, rounds, deals):
    champion, game = cardlab.load("champion"), LostCities(Rules(suits, rounds))
    states, encoding = game.new(streams(deals)), champion.encoding(game)
    while len(states := states[~states["done"]]):
        encoding.observe(states, inputs := np.empty((len(states), *encoding.shape), np.float32))
        (logits, values), moves = champion.evaluate(game, states), champion.choose(game, states, streams(len(states)))
        for i, position in enumerate(map(game.write_position, states)):
            rows = page["observe"](position)[1]
            np.testing.assert_allclose(rows, inputs[i], atol=1e-5)
            own_logits, own_values = page["forward"](page["weights"], rows)
            np.testing.assert_allclose([*own_logits.ravel(), *own_values], [*logits[i], *values[i]], atol=1e-3)
            assert page["act"](page["weights"], position) == game.write_move(moves[i])
        game.step(states, moves)


@pytest.mark.parametrize("game", ["kuhn", "leduc"])
def test_the_pages_poker_policy_is_the_agents(page, game):
    run = cardlab.train(f"game={game}", "experiment=smoke", "tracking.enabled=false")
    meta, weights = page["load"](run.folder / "agent.npz")
    assert meta["play_mode"] == "sample"
    seen = cardlab.play("random", game=game, deals=300, moves=True).position
    for position in {str(position): position for position in seen}.values():
        answer = run.agent.act(position | {"probabilities": True})["probabilities"]
        expected = {"fold": 0, "raise": 0} | {entry["move"]: entry["probability"] for entry in answer}
        assert page["poker_policy"](meta, weights, position) == pytest.approx(expected, abs=1e-5)


def test_every_stored_format_is_described():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r'Format\(("cardlab [a-z ]+")', source))
    described_by_file = {f'"cardlab {name}"' for name in ("run", "checkpoint", "provenance", "tracking")}
    assert named > described_by_file
    assert not [name for name in named - described_by_file if name not in FORMATS.read_text(encoding="utf-8")]
