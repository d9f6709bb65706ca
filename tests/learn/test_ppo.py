import numpy as np
import pytest
import torch

from cardlab.agents.base import Baseline
from cardlab.agents.trained import files, network
from cardlab.agents.trained.layouts import arranged
from cardlab.arena.duel import Duel
from cardlab.blackjack.strategy import policy_of
from cardlab.core.errors import CardlabError, TrainingError
from cardlab.games import rewards
from cardlab.games.blackjack import Blackjack
from cardlab.games.blackjack.solver import solve
from cardlab.games.lostcities import LostCities, Rules
from cardlab.learn import registry
from cardlab.learn.base import Task
from cardlab.learn.kernels.choice import fastest_passes
from cardlab.learn.kernels.mlp import CompiledMLP
from cardlab.learn.ppo import advantages, networks
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.loss import Batch, LossWeights, log_policy, ppo_loss
from cardlab.learn.ppo.optimizer import orthogonalise
from cardlab.learn.ppo.sampling import sample
from cardlab.workflow.config.compose import compose
from cardlab.workflow.runs import learning, named_agents
from tests.helpers import DATA, midgame, streams

SMALL = {"steps": 8192, "envs": 32, "rollout": 64, "minibatch": 512, "width": 16}


def ppo(game, reward, config, seed=0, threads=1, **task):
    """As the registry builds it, with the compiled passes."""
    return registry.find("ppo").build(Task(game, config, reward, seed, threads, **task))


def finish(learner):
    while learner.progress < learner.budget:
        metrics = learner.advance()
    return metrics


def estimate(reward, values, movers, over, gamma=1.0, lam=1.0):
    """One game's column. Returns the critic's targets, and which are complete."""
    reward, values = np.array(reward, np.float32), np.array(values, np.float32)
    columns = np.array(movers, np.int8)[:, None], np.array(over, bool)[:, None]
    gae, complete = advantages.estimate(reward[:, None, :, None], values[:, None, None], *columns, gamma, lam)
    return (gae.ravel() + values).tolist(), complete.ravel().tolist()


def test_a_rollouts_end_bootstraps_and_a_games_end_does_not():
    assert estimate([[1], [0]], [2, 5], [0, 0], [0, 0], gamma=0.9) == ([5.5, 5], [True, False])
    assert estimate([[1], [0]], [2, 5], [0, 0], [1, 0], gamma=0.9)[0][0] == 1


def test_the_next_game_changes_no_earlier_advantage():
    def targets(later):
        return estimate(
            [[0, 0], [3, -3], [later, 1], [2, later]], [1, 2, later, 4], [0, 1, 0, 1], [0, 1, 0, 1], 0.9, 0.8
        )[0]

    assert targets(0)[:2] == targets(50)[:2] and targets(0)[2:] != targets(50)[2:]


def test_each_seat_collects_its_own_rewards_whoever_moves():
    assert estimate([[5, 0], [0, 7], [20, -20]], [0, 0, 0], [0, 1, 0], [0, 0, 1])[0] == [25, -13, 20]
    assert estimate([[5, 0], [0, 7], [20, -20]], [1, 2, 10], [0, 1, 0], [0, 0, 1], lam=0.5)[0] == [20, -13, 20]


@pytest.mark.parametrize(
    ("ratio", "advantage", "loss", "slope"),
    [
        (1.1, 2, -2.2, -2.2),
        (1.5, 2, -2.4, 0),
        (0.5, 2, -1, -1),
        (0.9, -2, 1.8, 1.8),
        (0.5, -2, 1.6, 0),
        (1.5, -2, 3, 3),
    ],
)
def test_clipping_stops_a_move_that_has_gone_far_enough_and_never_one_that_went_the_wrong_way(
    ratio, advantage, loss, slope
):
    logits, values = torch.zeros(1, 1, 2, requires_grad=True), torch.zeros(1, 3)
    old, advantages = torch.tensor([0.5 / ratio]).log(), torch.tensor([float(advantage)])
    batch = Batch(None, torch.tensor([[[0, 1]]]), torch.tensor([[0]]), old, advantages, values)
    found, diagnostics = ppo_loss(logits, values, batch, LossWeights(0.2, 0.0, torch.ones(3)))
    found.backward()
    assert found.item() == pytest.approx(loss) and diagnostics[4] == (abs(ratio - 1) > 0.2)
    assert logits.grad.ravel().tolist() == pytest.approx([slope / 2, -slope / 2])


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e30])
def test_extreme_logits_over_720_actions(scale):
    logits = (torch.randn(8, 1, 720, generator=torch.Generator().manual_seed(0)) * scale).requires_grad_()
    actions = torch.where(torch.arange(720) < 5, torch.arange(720), -1).expand(8, 1, -1)
    slots, log_probs = np.zeros(8, np.int64), np.zeros(8, np.float32)
    sample(logits[:, 0].detach().numpy().copy(), actions[:, 0].numpy().astype(np.int16), streams(8), slots, log_probs)
    batch = Batch(
        None, actions, torch.tensor(slots)[:, None], torch.tensor(log_probs), torch.ones(8), torch.zeros(8, 3)
    )
    loss, diagnostics = ppo_loss(logits, torch.zeros(8, 3), batch, LossWeights(0.2, 0.1, torch.ones(3)))
    loss.backward()
    assert slots.max() < 5 and loss.isfinite() and logits.grad.isfinite().all() and abs(diagnostics[3]) < 1e-6
    assert not log_policy(logits, actions)[1][..., 5:].any() and not logits.grad[..., 5:].any()


@pytest.mark.parametrize(
    ("logit", "action", "message"), [(0, -1, "mask is empty"), (np.nan, 0, "NaN"), (np.inf, 0, "infinite")]
)
def test_sampling_names_what_is_wrong(logit, action, message):
    with pytest.raises(TrainingError, match=message):
        arrays = np.full((1, 2), logit, np.float32), np.full((1, 2), action, np.int16), streams(1)
        sample(*arrays, np.zeros(1, np.int64), np.zeros(1, np.float32))


def test_sampling_follows_the_probabilities():
    logits = np.tile(np.log([0.2, 0.5, 0.3, 99], dtype=np.float32), (20_000, 1))
    slots, actions = np.zeros(20_000, np.int64), np.tile(np.array([7, 8, 9, -1], np.int16), (20_000, 1))
    sample(logits, actions, streams(20_000), slots, np.zeros(20_000, np.float32))
    assert np.bincount(slots) / 20_000 == pytest.approx([0.2, 0.5, 0.3], abs=0.012)


def inputs(game):
    encoding, states = game.encoding(), midgame(game, 50, 15)
    observations, actions = np.empty((50, *encoding.shape), np.float32), np.empty((50, encoding.max_actions), np.int16)
    encoding.observe(states, observations)
    encoding.actions(states, np.zeros((50, 2), np.int16), 0, actions)
    return torch.from_numpy(observations), torch.from_numpy(actions)


@pytest.mark.parametrize("game", [LostCities(), LostCities(Rules(observation="flat901")), Blackjack()])
def test_numpy_plays_the_network_that_torch_trains(game):
    model = networks.build(game.encoding(), 24, 3, seed=0)
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn(parameter.shape, generator=torch.Generator().manual_seed(1))
    observations, actions = inputs(game)
    hidden, values = model(observations)
    logits, plain_values = network.forward({k: v.numpy() for k, v in model.state_dict().items()}, observations.numpy())
    legal = (actions >= 0).numpy()
    ours = np.take_along_axis(logits, actions.numpy(), 1)[legal]
    np.testing.assert_allclose(ours, model.logits(hidden, actions).detach().numpy()[legal], atol=1e-4)
    np.testing.assert_allclose(plain_values, values.detach(), atol=1e-4)


@pytest.mark.parametrize("observation", ["flat901", "symmetric"])
def test_the_mlps_compiled_layers_give_the_gradients_of_torchs_own(observation):
    game = LostCities(Rules(observation=observation))
    model = networks.build(arranged(game.encoding(), "mlp"), 35, 3, seed=0)
    (observations, actions), gradients = inputs(game), []
    for forward in (CompiledMLP(model, model.policy.weight), model):
        hidden, values = forward(observations.flatten(1))
        loss = (forward.logits(hidden, actions).sin() * (actions >= 0)).sum() + values.square().sum()
        gradients.append(torch.autograd.grad(loss, list(model.parameters())))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_muon_evens_out_singular_values():
    matrix = torch.randn(1, 40, 20, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.1, 5, 20)
    singular = torch.linalg.svdvals(orthogonalise(matrix))
    assert singular.min() > 0.6 and singular.max() < 1.25


@pytest.mark.parametrize("fused", [False, True])
def test_muon_steps_along_the_orthogonalised_momentum_and_leaves_the_rest_to_adam(fused):
    model, dice = networks.build(LostCities().encoding(), 8, 1, seed=0), torch.Generator().manual_seed(0)
    optimizer = fastest_passes(model, PPOConfig(optimizer="muon", max_grad_norm=1e6, fused=fused)).optimizer
    first, second = ({p: torch.randn(p.shape, generator=dice) for p in optimizer.parameters} for _ in range(2))

    def step(gradients):
        before = {p: p.detach().clone() for p in gradients}
        optimizer.step([list(gradients.values())], 0.01)
        return {p: p.detach() - old for p, old in before.items()}

    changes = step(first)
    for adams in (model.embed.bias, model.policy.weight, model.value.weight):
        torch.testing.assert_close(changes[adams], -0.01 * first[adams].sign(), atol=1e-5, rtol=0)
    matrix = model.embed.weight
    momentum = 0.09 * first[matrix] + 0.1 * second[matrix]
    left, _, right = torch.linalg.svd(0.9 * momentum + 0.1 * second[matrix], full_matrices=False)
    stretch = left.T @ step(second)[matrix] @ right.T / (-0.01 * 0.2 * 96**0.5)
    torch.testing.assert_close(stretch, stretch.diag().diag(), atol=1e-3, rtol=0)
    assert stretch.diag().min() > 0.65 and stretch.diag().max() < 1.2


@pytest.mark.parametrize("network", ["mlp", "shared"])
@pytest.mark.parametrize("observation", ["symmetric", "flat901", "flat_top"])
def test_any_observation_trains_and_plays_with_either_network(observation, network, tmp_path):
    game = LostCities(Rules(observation=observation))
    learner = ppo(game, rewards.win, PPOConfig(**SMALL | {"rollout": 16}, network=network))
    learner.advance()
    files.save(learner.agent(), tmp_path / "agent.npz")
    agent, shard = files.load(tmp_path), learner.collectors[0]
    assert (agent.network, agent.design) == (network, None)
    learner.collect()
    np.testing.assert_allclose(agent.evaluate(game, shard.before[3])[1], shard.values[3], atol=1e-4)
    assert Duel(LostCities(), agent, Baseline("random")).play(streams(2)).summary()["games"] == 4
    config = compose(["game=lostcities", f"agent.init={tmp_path}"])
    np.testing.assert_equal(learning.prepare(config, named_agents.check(config)).agent().weights, agent.weights)


def test_a_network_that_cannot_read_the_observation_is_refused():
    with pytest.raises(CardlabError, match="interchangeable groups"):
        ppo(Blackjack(), rewards.win, PPOConfig(network="shared"))
    with pytest.raises(CardlabError, match="changes the size"):
        ppo(LostCities(), rewards.win, PPOConfig(network="mlp", mix=({"suits": 5}, {"suits": 6})))
    with pytest.raises(CardlabError, match="cannot play these rules"):
        ppo(LostCities(), rewards.win, PPOConfig(network="mlp")).agent().check(LostCities(Rules(suits=6)))


def test_the_default_recipe_starts_from_a_released_agent():
    config = compose(["game=lostcities", f"agent.init={DATA / 'v1' / 'lostcities'}"])
    agents = named_agents.check(config)
    learner = learning.prepare(config, agents)
    np.testing.assert_equal(learner.agent().weights, agents.init.weights)
    assert np.isfinite(learner.advance()["referee_loss"])


FUSED = {"optimizer": "muon", "referee": 8, "fused": True}


@pytest.mark.parametrize("extra", [{}, FUSED, {"optimizer": "muon", "mix": ({"suits": 5}, {"suits": 6, "rounds": 3})}])
def test_only_the_seed_decides_the_weights(extra):
    def weights(seed, threads):
        torch.rand(threads)
        learner = ppo(LostCities(), rewards.win, PPOConfig(**SMALL | extra), seed, threads)
        finish(learner)
        return learner.state_dict()["weights"].tobytes()

    assert weights(0, 1) == weights(0, 2) != weights(1, 1)


def test_training_leaves_the_callers_torch_threads_as_they_were():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        ppo(LostCities(), rewards.win, PPOConfig(**SMALL), threads=2).advance()
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_against_an_opponent_only_the_learners_turns_are_learned_from():
    learner = ppo(LostCities(), rewards.win, PPOConfig(**SMALL), opponent=Baseline("heuristic"))
    finish(learner)
    shard = learner.collectors[0]
    assert (shard.before["mover"] == shard.seats).all() and shard.after["done"].any()


def test_ppo_learns_blackjack():
    game = Blackjack()
    config = PPOConfig(steps=1_500_000, envs=2048, rollout=16, minibatch=4096, entropy=0.02, entropy_end=0)
    learner, solution = ppo(game, rewards.win, config), solve(game.rules)
    finish(learner)
    assert solution.optimal_value - solution.value(policy_of(learner.agent(), game)) < 0.005


def test_lost_cities_training_gets_stronger():
    config = compose(["game=lostcities", "agent.steps=400_000", "agent.envs=128", "threads=1", "device=cpu"])
    learner = learning.prepare(config, named_agents.NamedAgents())

    def margin():
        return Duel(config.game, learner.agent(), Baseline("heuristic")).play(streams(200)).summary()["margin"]

    untrained = margin()
    finish(learner)
    assert untrained["high"] < -100 and margin()["low"] > -20  # Seeds end between -8 and +2.
