import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from cardlab.games import rewards
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.kernels import products
from cardlab.learn.ppo.config import PPOConfig
from tests.helpers import ROOT
from tests.learn.test_ppo import SMALL, ppo


@pytest.mark.parametrize(
    ("rows", "terms", "columns"), [(1, 1, 1), (10, 7, 30), (15, 300, 32), (35, 48, 53), (6, 300, 61)]
)
def test_the_product_is_numpys_at_any_size(rows, terms, columns):
    dice, runs = np.random.default_rng(0), max(rows // 5, 1)
    shapes = (rows, terms), (terms, columns), (runs, columns), (rows, columns)
    a, b, plus, before = (dice.standard_normal(shape, np.float32) for shape in shapes)
    plain = a @ b + plus.repeat(rows // runs, axis=0)
    endings = {products.PLAIN: plain, products.RELU: plain.clip(0), products.RELU_BACKWARD: plain * (before > 0)}
    for ending, expected in endings.items():
        for left in (a, np.asfortranarray(a)) if rows > 1 else (a,):
            products.product(left, b, plus, out := before.copy(), ending)
            np.testing.assert_allclose(out, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        ({}, {"optimizer": "muon", "width": 48, "referee": 32}),
        ({"suits": 6, "rounds": 3}, {"layers": 3, "width": 21, "referee": 7, "forecast_weight": 0.3}),
        ({"observation": "flat901"}, {"layers": 1, "network": "shared", "optimizer": "muon", "referee": 8}),
    ],
)
def test_the_fused_passes_make_the_update_that_autograd_makes(rules, settings):
    def one_step(fused):
        config = PPOConfig(**SMALL | settings | {"minibatch": 2048}, fused=fused)
        learner, dice = (
            ppo(LostCities(Rules(**rules)), lambda turn: rewards.diff(turn) / 30, config),
            torch.Generator().manual_seed(1),
        )
        for weights in (learner.policy.optimizer.weights, learner.referee.optimizer.weights):
            weights += 0.05 * torch.randn(weights.shape, generator=dice)
        start, rollouts = learner.state_dict(), learner.collect()
        for rollout in rollouts:
            rollout.batch.log_probs.add_(0.3 * torch.randn(rollout.batch.log_probs.shape, generator=dice))
        metrics = learner.update(rollouts)
        return metrics, {name: array - start[name] for name, array in learner.state_dict().items()}

    (metrics, changes), (fused_metrics, fused_changes) = one_step(False), one_step(True)
    assert fused_metrics == pytest.approx(metrics, rel=1e-3) and metrics["clip_fraction"] > 0.3
    for name, limit in {"mean": 1e-4, "weights": 1e-2}.items():  # After one step, the mean is the gradient, scaled.
        for key in (name, f"referee.{name}"):
            assert 0 < np.linalg.norm(fused_changes[key] - changes[key]) < limit * np.linalg.norm(changes[key]), key


_PLAIN_LEARNER = """
import sys
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.base import Task
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.learner import PPO
for rules, more in ({"suits": 6}, {"referee": 8, "optimizer": "muon"}), ({"observation": "flat901"}, {}):
    config = PPOConfig(envs=1, shards=1, rollout=80, minibatch=40, width=8, **more)
    print(*PPO(Task(LostCities(Rules(**rules)), config)).advance().values())
assert not [name for name in sys.modules if name.startswith("cardlab.learn.kernels")]
"""


@pytest.mark.slow
def test_the_plain_learner_needs_no_compiled_passes_and_numbas_off_switch_does_not_change_it():
    def metrics(disabled):
        environment = os.environ | {"NUMBA_DISABLE_JIT": disabled, "PYTHONPATH": str(ROOT / "src")}
        return np.array(subprocess.check_output([sys.executable, "-c", _PLAIN_LEARNER], env=environment).split(), float)

    np.testing.assert_allclose(metrics("1"), metrics("0"), rtol=1e-3, atol=1e-4)
