"""The path that a GPU takes, run on torch's `meta` device, whose tensors have shapes and no values."""

import collections

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from cardlab.games import rewards
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.ppo.config import PPOConfig
from tests.learn.test_ppo import FUSED, SMALL, ppo


class Traffic(TorchFunctionMode):
    """Counts what goes to the device and what is read from it. All that is read is 1."""

    def __init__(self):
        super().__init__()
        self.counts = collections.Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, tensor = function.__name__, args[0] if args else None
        if name in ("cpu", "tolist", "item", "__bool__", "__float__") and tensor.is_meta:
            self.counts["reads"] += 1
            args = (torch.ones(tensor.shape, dtype=tensor.dtype), *args[1:])
        result = function(*args, **kwargs or {})
        self.counts["writes"] += name == "to" and tensor.is_cpu and result.is_meta
        return result


class OneDevice(TorchDispatchMode):
    """Stricter than CUDA, which lets a single number from the host into an operation."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        devices = {leaf.device for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)}
        assert len(devices) <= 1, f"{function} mixes devices"
        return None if "fused_adam" in str(function) else function(*args, **kwargs or {})


@pytest.mark.parametrize(("observation", "settings"), [("symmetric", FUSED), ("flat901", {})])
@pytest.mark.slow
def test_no_tensor_is_on_the_wrong_device_and_a_gradient_step_transfers_nothing(observation, settings):
    def traffic(steps):
        config = PPOConfig(**SMALL | settings | {"rollout": 4, "minibatch": 128 // steps, "layers": 1})
        learner = ppo(LostCities(Rules(observation=observation)), rewards.win, config, device="meta")
        with Traffic() as seen, OneDevice(), np.errstate(all="ignore"):
            learner.advance()
        return seen.counts

    few = traffic(1)
    assert few == traffic(3) and few["reads"] > 0 and few["writes"] > 0
