import io
import json
import pickle
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

import cardlab
from cardlab import CardlabError, runs
from cardlab.agents.loading import path_of
from cardlab.agents.trained import files
from cardlab.core import storage
from tests.helpers import DATA, POSITION, ROOT


def rewrite(changes=None, **arrays):
    meta, old = storage.read_archive(path_of("champion"), files.FORMAT)
    text = json.dumps(meta | (changes or {})).encode()
    np.savez("bad.npz", meta=np.frombuffer(text, np.uint8), **old | arrays)
    return "bad.npz"


@pytest.mark.parametrize(
    ("changes", "arrays", "message"),
    [
        ({"version": 2}, {}, "newer"),
        ({"format": "other"}, {}, "not a cardlab agent"),
        ({"game": "os:system"}, {}, "unknown game"),
        ({"rules": {"suits": 9}}, {}, "rules.suits"),
        ({"rules_version": 7}, {}, "version 7 of the rules"),
        ({}, {"embed.bias": np.zeros(3, np.float32)}, "layers do not fit"),
        ({}, {"referee.embed.bias": np.zeros(3, np.float32)}, "referee's layers do not fit"),
        ({}, {"embed.bias": np.full(96, np.nan, np.float32)}, "NaN"),
    ],
)
def test_a_wrong_agent_file_is_named(changes, arrays, message):
    with pytest.raises(CardlabError, match=message):
        cardlab.load(rewrite(changes, **arrays))


def test_a_torn_file_never_loads_wrongly():
    whole, dice = (DATA / "v1" / "lostcities" / "agent.npz").read_bytes(), np.random.default_rng(0)
    original = files.load(DATA / "v1" / "lostcities").weights
    for at in [0, *dice.integers(len(whole), size=40), *range(len(whole) - 120, len(whole))]:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            Path("torn.npz").write_bytes(content)
            try:
                weights = cardlab.load("torn.npz").weights
            except CardlabError as error:
                assert "torn.npz" in str(error)
            else:  # A byte of the zip's bookkeeping that nothing reads.
                assert all((weights[name] == value).all() for name, value in original.items())


def test_loading_runs_no_code():
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    Path("pickled.npz").write_bytes(pickle.dumps(Trap()))
    for path in ("pickled.npz", rewrite(extra=np.array([Trap()], object))):
        with pytest.raises(CardlabError, match="not a cardlab agent"):
            cardlab.load(path)
    assert not Path("sprung").exists()


def test_absurd_sizes_are_refused_before_memory_is_taken():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**7, 10**7)})
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.writestr("values.npy", header.getvalue())
    with pytest.raises(CardlabError, match="declares a size"):
        cardlab.load("huge.npz")
    content = bytearray(Path("huge.npz").read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 4_000_000_000)
    Path("huge.npz").write_bytes(content)
    with pytest.raises(CardlabError, match="4,000,000,000 bytes"):
        cardlab.load("huge.npz")


@pytest.mark.parametrize(
    ("name", "message"),
    [("champoin", "did you mean champion"), (".", "no agent.npz"), ("optimal+search", "Lost Cities")],
)
def test_an_agent_that_does_not_exist(name, message):
    with pytest.raises(CardlabError, match=message):
        cardlab.load(name)


def test_playing_imports_nothing_heavy():
    script = f"""
import sys, cardlab, cardlab.cli
assert not {{"numpy", "numba", "torch", "mlflow", "hydra"}} & set(sys.modules)
print(cardlab.load("champion+search").act({POSITION})["move"]["to"])
assert not {{"torch", "mlflow", "hydra"}} & set(sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() in ("expedition", "discard")


def test_the_shipped_champion_is_small_and_is_what_its_pipeline_made():
    import hashlib

    outs = yaml.safe_load((ROOT / "pipelines" / "champion" / "dvc.lock").read_text())["stages"]["select"]["outs"]
    assert hashlib.md5(path_of("champion").read_bytes()).hexdigest() in [out["md5"] for out in outs]
    assert path_of("champion").stat().st_size < 3_000_000


@pytest.mark.parametrize("game", ["blackjack", "lostcities"])
def test_a_version_1_run_folder_still_plays_as_it_did(game):
    from cardlab.arena import evaluation
    from cardlab.workflow.config.schema import Config

    run = runs.Run.load(DATA / "v1" / game)
    config = Config(run.config)
    metrics = evaluation.evaluate(config.game, run.agent, evaluation.simulate(config.game, config.evaluation))
    if game == "blackjack":
        assert metrics["regret"] == pytest.approx(run.metrics["regret"])
        assert metrics["winnings_100"] == run.metrics["winnings_100"]
    else:
        assert metrics["vs_heuristic"]["margin"] == pytest.approx(run.metrics["vs_heuristic"]["margin"], abs=1)
