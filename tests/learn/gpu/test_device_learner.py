"""The GPU's collector and learner, on CPU tensors and on torch's `meta` device, whose tensors have no values."""

import dataclasses
import re

import numpy as np
import pytest
import torch
from torch.utils._pytree import tree_leaves

from benchmarks.gpu import recipes
from cardlab.agents.base import Baseline
from cardlab.core import user_code
from cardlab.core.errors import CardlabError, TrainingError
from cardlab.games import rewards
from cardlab.games.base import as_bytes
from cardlab.games.blackjack import Blackjack
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn.base import Task
from cardlab.learn.gpu import check, choice, driver
from cardlab.learn.gpu.arrays import DeviceArray
from cardlab.learn.gpu.learner import DevicePPO
from cardlab.learn.ppo import networks
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.learner import PPO
from tests.learn.gpu.replay import Recorder, Replays

SMALL = {"steps": 3 * 1024, "envs": 16, "rollout": 64, "minibatch": 512, "width": 8, "shards": 1}
RECIPE = {"referee": 8, "optimizer": "muon"}
MIX = {"shards": 4, "mix": ({"suits": 5}, {"suits": 6, "rounds": 2})}


def task(reward=rewards.end_diff, observation="ranked", device="cpu", rules=None, **settings):
    game = LostCities(Rules(observation=observation, **rules or {}))
    return Task(game, PPOConfig(**SMALL | settings), rewards.Scaled(reward, 30), device=device)


def finish(learner):
    while learner.progress < learner.budget:
        metrics = learner.advance()
    return metrics


@pytest.mark.parametrize(
    "case",
    [
        task(referee=8),
        task(rewards.score, "symmetric", rules={"suits": 6, "rounds": 3, "turn_limit": 30}, referee=8),
        task(rewards.diff, "flat901", gamma=0.9, forecast_weight=0.5),
        task(rewards.win, "flat_top", network="shared", forecast_weight=0.5, referee=8),
        task(network="mlp"),
    ],
)
def test_the_tensor_collector_gives_the_games_rewards_and_advantages_of_the_reference(case):
    host, device = PPO(case), DevicePPO(case)
    (reference,), (collector,) = host.collectors, device.collectors
    for _ in range(2):
        expected, found = (own.collect(host.policy, host.referee) for own in (reference, collector))
        np.testing.assert_array_equal(as_bytes(collector.after.numpy()), as_bytes(reference.after))
        np.testing.assert_array_equal(np.flatnonzero(found.complete), expected.rows)
        torch.testing.assert_close(found.batch, expected.batch, atol=1e-4, rtol=1e-4)
        metrics = {name: value.item() for name, value in found.metrics.items()} | collector.statistics()
        assert metrics == pytest.approx(expected.metrics, abs=1e-4)
        torch.testing.assert_close(found.critic_batch, expected.critic_batch, atol=1e-4, rtol=1e-4)
    assert "stalls" in metrics  # Games have ended.


def test_a_step_on_the_same_turns_is_the_reference_step():
    case = task(**RECIPE, minibatch=1024)
    host, device = PPO(case), DevicePPO(case)
    host.progress = device.progress = 1024  # The schedules have begun to fall.
    start, found, (rollout,) = host.state_dict(), device.advance(), host.collect()
    rows, fewer = (update.plans[0].numpy().ravel() for update in device.collected[1:])
    assert len(set(rows)) == len(rows) == 16 * 62 and set(fewer) < set(rows) <= set(rollout.rows)
    alternating = np.stack([fewer, np.setdiff1d(rows, fewer)], axis=1).ravel()  # The referee takes every second.
    expected = host.update([rollout._replace(rows=alternating)])
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    for name in ("weights", "mean", "referee.weights", "referee.mean"):
        ours, theirs = (learner.state_dict()[name] - start[name] for learner in (device, host))
        assert np.linalg.norm(ours - theirs) < 1e-2 * np.linalg.norm(theirs), name


def test_replayed_steps_give_the_bytes_of_plain_ones_and_so_does_a_resume():
    case = task(rewards.score, **RECIPE | MIX, epochs=2, rollout=8, minibatch=64, steps=384)
    plain, replayed = DevicePPO(case), DevicePPO(case, Replays())
    start = plain.state_dict()
    plain.advance()
    orders, after_one = plain.collected.policy.plans[0].clone(), plain.state_dict()
    last = finish(plain)
    assert not torch.equal(orders, plain.collected.policy.plans[0]) and plain.state_dict()["steps"] == 3 * 2 * 2
    np.testing.assert_equal(replayed.state_dict(), start)
    for checkpoint in (start, after_one):
        replayed.load_state_dict(checkpoint)
        assert finish(replayed) == last
        np.testing.assert_equal(replayed.state_dict(), plain.state_dict())


def test_a_checkpoint_moves_between_the_cpus_learner_and_the_devices():
    case = task(**RECIPE | MIX)
    host, device = PPO(case), DevicePPO(case)
    assert (len(host.collectors), len(device.collectors)) == (4, 2)
    for source, target in ((host, device), (device, host)):
        source.advance()
        target.load_state_dict(state := source.state_dict())
        np.testing.assert_equal(target.state_dict(), state)
        assert all(array.dtype == state[name].dtype for name, array in target.state_dict().items())
    assert [set(own.states.numpy()["suits"]) for own in device.collectors] == [{5}, {6}]


@pytest.fixture
def meta(monkeypatch):
    """Kernels launch nothing. The fused Adam has no `meta` version."""
    monkeypatch.setattr(driver, "launch", lambda *_: None)
    monkeypatch.setattr(torch, "_fused_adam_", lambda *_, **__: None)


@pytest.mark.usefixtures("meta")
@pytest.mark.parametrize(("observation", "settings"), [("ranked", RECIPE), ("flat901", {"forecast_weight": 0.1})])
def test_an_iteration_has_fixed_shapes_reads_nothing_back_and_stays_on_the_device(observation, settings):
    """On `meta`, reading a value fails, and so does any operation whose shape depends on one."""
    learner = DevicePPO(task(rewards.score, observation, "meta", rollout=4, minibatch=64, **settings))
    (recorder := Recorder()).record(learner.start_iteration)
    tensors = [leaf for leaf in tree_leaves([call[1:] for call in recorder.calls]) if isinstance(leaf, torch.Tensor)]
    assert len(recorder.calls) > 300 and all(tensor.is_meta for tensor in tensors)


@pytest.mark.slow
@pytest.mark.usefixtures("meta")
def test_the_default_recipe_fits_a_small_gpu():
    """Even if no tensor were ever freed, one rollout and one step of each network would leave half of 2 GB."""
    learner = (recorder := Recorder()).record(lambda: DevicePPO(recipes.task(None, device="meta")))
    learner.collected = recorder.record(learner._collect)
    recorder.record(lambda: (learner._update_policy(), learner._update_referee()))
    results = [leaf for call in recorder.calls for leaf in tree_leaves(call[3]) if isinstance(leaf, torch.Tensor)]
    storages = {tensor.untyped_storage()._cdata: tensor.untyped_storage().nbytes() for tensor in results}
    assert 100e6 < sum(storages.values()) < 1e9


@pytest.mark.parametrize(
    ("kernel", "part"),
    [("_observe_all", "the observations"), ("_draws", "legal actions"), ("step", "the games"), ("_scan", "advantages")],
)
def test_a_kernel_that_differs_on_the_device_stops_training_before_it_starts(kernel, part, monkeypatch):
    launch, case = DeviceArray.launch, task(**RECIPE)

    def skipping_one(self, portable, *arguments):
        if portable.function.__name__ != kernel:
            launch(self, portable, *arguments)

    monkeypatch.setattr(check, "_TURNS", 3)
    monkeypatch.setattr(choice, "_has_compiler", lambda: True)
    check.compare_with_cpu(case.game, case.settings, "cpu")
    monkeypatch.setattr(DeviceArray, "launch", skipping_one)
    with pytest.raises(TrainingError, match=f"differ in .*{part}.*device=cpu"):
        choice.gpu_learner(case)


class OwnRules(LostCities):
    pass


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"game": Blackjack()}, "no GPU kernels"),
        ({"game": OwnRules()}, "no GPU kernels"),
        ({"reward": rewards.Scaled(lambda turn: turn.gain)}, "reward"),
        ({"opponent": Baseline("random")}, "agent.opponent"),
        ({}, "cuda extra"),
    ],
)
def test_what_cannot_run_on_the_device_steps_on_the_host_as_one_batch(changes, reason, monkeypatch, capsys):
    monkeypatch.setattr(choice, "_has_compiler", lambda: bool(changes))
    learner = choice.gpu_learner(dataclasses.replace(task(shards=4, device="meta"), **changes))
    (collector,) = learner.collectors
    assert len(collector.states) == 16 and learner.policy.optimizer.weights.is_meta
    assert re.fullmatch(f"note: the games are played on the CPU.*{reason}.*\n", capsys.readouterr().err)


def test_joined_shards_on_the_host_play_the_games_of_separate_ones():
    """The name cpu:0 is not that of the CPU's own learner, so this one is built as for a GPU."""
    case = dataclasses.replace(task(**RECIPE, envs=12, shards=4), opponent=Baseline("random"))
    apart, joined = PPO(case), PPO(dataclasses.replace(case, device="cpu:0"))
    assert apart.advance().keys() == joined.advance().keys() and len(joined.collectors) == 1
    np.testing.assert_equal(joined.state_dict()["states"], apart.state_dict()["states"])


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        CardlabError("the GPU's driver answered cuModuleLoadData with CUDA_ERROR_OUT_OF_MEMORY"),
    ],
)
def test_too_little_gpu_memory_names_the_settings(error, monkeypatch):
    def full(*_):
        raise error

    monkeypatch.setattr(choice, "_has_compiler", lambda: True)
    monkeypatch.setattr(DeviceArray, "allocate", full)
    with pytest.raises(CardlabError, match=r"too little free memory for agent\.envs=16 .* device=cpu"):
        choice.gpu_learner(task())


def test_a_users_recurrent_layer_is_in_the_mode_that_cudnn_can_train_and_has_no_dropout(monkeypatch):
    class Recurrent(torch.nn.Module):
        def __init__(self, encoding, width, layers):
            super().__init__()
            self.rnn = torch.nn.GRU(encoding.shape[-1], width, 2, batch_first=True, dropout=0.5)
            self.head = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(width, encoding.outputs))

        def forward(self, observations):
            logits = self.head(self.rnn(observations)[0])
            return logits, logits.mean((1, 2))

    monkeypatch.setitem(user_code.NETWORKS, "recurrent", Recurrent)
    encoding = LostCities().encoding()
    network, inputs = networks.build(encoding, 8, 1, 0, "recurrent"), torch.ones(4, *encoding.shape)
    assert network.own.rnn.training and torch.equal(network(inputs)[0], network(inputs)[0])
    assert np.isfinite(DevicePPO(task(network="recurrent", rollout=4, minibatch=64)).advance()["entropy"])
