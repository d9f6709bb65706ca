"""How a sweep's trials share the GPUs, with stand-ins for the devices and for Ray."""

import contextlib
from unittest.mock import MagicMock

import pytest
import torch

from cardlab.workflow.runs import machine
from cardlab.workflow.sweeps import cluster, sweep
from cardlab.workflow.sweeps.launchers import RayOptions


def trials(count, device="cuda"):
    """The driver needs no GPU of its own."""
    return sweep.plan(["game=lostcities", f"device={device}", f"seed=range({count})"])


def test_a_local_trial_takes_a_free_gpu_whichever_trial_ended_first(monkeypatch, tmp_path):
    taken, config = [], trials(1)[0].config
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", taken.append)
    with machine.least_busy_gpu(config, tmp_path):
        with pytest.raises(ZeroDivisionError), machine.least_busy_gpu(config, tmp_path):
            raise ZeroDivisionError
        with machine.least_busy_gpu(config, tmp_path), machine.least_busy_gpu(config, tmp_path):
            assert taken == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("count", "device", "expected"),
    [(2, "cuda", (1, 1)), (3, "auto", (0.5, 1)), (9, "cuda", (0.25, 1)), (2, "cpu", (None, None))],
)
def test_on_ray_a_trial_gets_its_share_of_a_gpu_and_a_worker_of_its_own(count, device, expected, monkeypatch):
    ray, node = MagicMock(), {"CPU": 8, "GPU": 2}
    ray.cluster_resources.return_value, ray.nodes.return_value = node, [{"Alive": True, "Resources": node}]
    ray.wait.side_effect = InterruptedError  # Every trial has been sent by then.
    monkeypatch.setattr(cluster, "_connection", lambda _: contextlib.nullcontext(ray))
    with pytest.raises(InterruptedError):
        cluster.launch(trials(count, device), RayOptions(), None)
    assert [(call.kwargs.get("num_gpus"), call.kwargs.get("max_calls")) for call in ray.remote.call_args_list] == [
        expected
    ] * count
