"""`cardlab train` with a stand-in for a GPU: CPU tensors, and steps that are replayed."""

import sys
from pathlib import Path

import torch

from cardlab.learn.gpu import check, choice
from cardlab.learn.gpu.learner import DevicePPO
from cardlab.learn.ppo.base import BasePPO
from cardlab.workflow.runs import machine
from tests.helpers import QUICK
from tests.learn.gpu.replay import Replays

SMALL = ["agent.envs=8", "agent.rollout=8", "agent.minibatch=64", "agent.steps=192", "evaluation.deals=2"]
TRAIN = ["train", "game=lostcities", *QUICK, *SMALL, "checkpoint_seconds=0", "out=run"]


class FullGraphs:
    def capture(self, step):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


def test_a_run_moves_to_the_gpu_and_back_and_a_full_gpu_leaves_it_as_it_was(cli, monkeypatch):
    trained_by, advance = [], BasePPO.advance

    def one_iteration_a_start(learner):
        if learner in trained_by:
            sys.exit(0)
        trained_by.append(learner)
        return advance(learner)

    def files():
        return {path: path.read_bytes() for path in Path("run").iterdir()}

    monkeypatch.setattr(BasePPO, "advance", one_iteration_a_start)
    monkeypatch.setattr(machine, "device_for", lambda config: "cpu" if config.device == "cpu" else "cpu:0")
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "stand-in")
    monkeypatch.setattr(choice, "_has_compiler", lambda: True)
    monkeypatch.setattr(check, "_TURNS", 2)
    cli(*TRAIN, "device=cpu")

    before = files()
    monkeypatch.setattr(choice, "CudaGraphs", FullGraphs)
    status, _, errors = cli(*TRAIN, "device=auto")
    assert status and "too little free memory" in errors and "Traceback" not in errors and files() == before

    monkeypatch.setattr(choice, "CudaGraphs", Replays)
    assert "from 64 of 192 turns" in cli(*TRAIN, "device=auto")[2]
    assert "from 128 of 192 turns" in cli(*TRAIN, "device=cpu")[2]
    assert [isinstance(learner, DevicePPO) for learner in trained_by] == [False, True, False]
    assert Path("run/metrics.json").exists()
