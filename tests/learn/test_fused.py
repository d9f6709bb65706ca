import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from cardlab.games import rewards
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.config import PPOConfig
from cardlab.learn.fused import products
from cardlab.learn.ppo import PPO
from tests.helpers import ROOT
from tests.learn.test_ppo import SMALL


@pytest.mark.parametrize(("rows", "terms", "columns"), [(1, 1, 1), (10, 7, 30), (15, 300, 32), (35, 48, 53)])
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
            PPO(LostCities(Rules(**rules)), lambda turn: rewards.diff(turn) / 30, config),
            torch.Generator().manual_seed(1),
        )
        for weights in (learner.optimizer.weights, learner._referee_optimizer.weights):
            weights += 0.05 * torch.randn(weights.shape, generator=dice)
        start, (batches, rows, _) = learner.state_dict(), zip(*map(learner.collect, learner.shards), strict=True)
        for batch in batches:
            batch.log_probs.add_(0.3 * torch.randn(batch.log_probs.shape, generator=dice))
        metrics = learner.update(batches, rows) | learner._teach(rows)
        return metrics, {name: array - start[name] for name, array in learner.state_dict().items()}

    (metrics, changes), (fused_metrics, fused_changes) = one_step(False), one_step(True)
    assert fused_metrics == pytest.approx(metrics, rel=1e-3) and metrics["clip_fraction"] > 0.3
    for name, limit in {"mean": 1e-4, "weights": 1e-2}.items():  # After one step, the mean is the gradient, scaled.
        for key in (name, f"referee.{name}"):
            assert 0 < np.linalg.norm(fused_changes[key] - changes[key]) < limit * np.linalg.norm(changes[key]), key


_ONE_ITERATION = """
from cardlab.games import lostcities, rewards
from cardlab.learn import config, ppo
for rules, more in ({"suits": 6}, {"referee": 8, "optimizer": "muon", "fused": True}), ({"observation": "flat901"}, {}):
    settings = config.PPOConfig(envs=1, shards=1, rollout=80, minibatch=40, width=8, **more)
    print(*ppo.PPO(lostcities.LostCities(lostcities.Rules(**rules)), rewards.diff, settings).advance().values())
"""


@pytest.mark.slow
def test_without_the_compiler_the_kernels_run_as_python_and_learn_the_same():
    def figures(disabled):
        environment = os.environ | {"NUMBA_DISABLE_JIT": disabled, "PYTHONPATH": str(ROOT / "src")}
        return np.array(subprocess.check_output([sys.executable, "-c", _ONE_ITERATION], env=environment).split(), float)

    np.testing.assert_allclose(figures("1"), figures("0"), rtol=1e-3, atol=1e-4)
