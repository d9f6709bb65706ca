"""Mixed strategies: every agent gives its probabilities, and plays by them wherever it plays."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import cardlab
from cardlab.agents import protocol, register_network
from cardlab.agents.base import Baseline
from cardlab.agents.policy import Distribution, UnknownProbabilities, evenly_spread
from cardlab.agents.trained import files
from cardlab.arena import evaluation
from cardlab.arena.duel import Duel
from cardlab.core import storage
from cardlab.games import integers
from cardlab.games.base import wants_sampling
from cardlab.learn import NetworkAgent
from cardlab.positions.advice import consult
from tests.agents import kuhn
from tests.agents.bluff import BETS, OPENING_KING, Bluff, network
from tests.helpers import DATA, POSITION, QUICK, ROOT, midgame, streams

ASKING = {"probabilities": True}
SOFT_18 = {"game": "blackjack", "hand": ["A", "7"], "dealer": "10"}


@pytest.fixture
def stored(bluff):
    files.save(network(bluff), Path("agent.npz"))
    return "agent.npz"


def chances(agent, position):
    return {str(entry["move"]): entry["probability"] for entry in agent.act(position | ASKING)["probabilities"]}


def test_sampling_draws_each_move_as_often_as_it_should_and_never_an_impossible_one():
    count, own = 1000, np.array([0.0, 0.25, 0.0, 0.75, 0.0])
    many = Distribution(np.arange(count).repeat(5), np.tile([3, 9, 4, 7, 8], count), np.tile(own, count))
    assert np.unique(many.sample(evenly_spread(count)), return_counts=True)[1].tolist() == [750, 250]
    assert set(many.likeliest()) == {7}
    assert np.bincount(integers(evenly_spread(5040), 7)).tolist() == [720] * 7


def test_a_game_says_how_its_agents_play(bluff):
    asks = {name: wants_sampling(cardlab.games.find(name)()) for name in ("blackjack", "casino", "lostcities", "bluff")}
    assert asks == {"blackjack": False, "casino": False, "lostcities": False, "bluff": True}
    firm = type("Firm", (Bluff,), {"play_mode": "greedy"})()
    assert not network(firm).samples(firm)
    with pytest.raises(cardlab.CardlabError, match='play_mode must be "sample" or "greedy"'):
        type("Misspelt", (Bluff,), {"play_mode": "sampled"})()


@pytest.mark.parametrize(("suffix", "bets"), [("", 0.2), ("+sample", 0.2), ("+greedy", 0), ("+greedy+sample", 0.2)])
def test_an_agent_plays_as_often_as_it_says_in_the_arena_and_as_a_bot(stored, suffix, bets):
    agent = cardlab.load(stored + suffix)
    assert chances(agent, OPENING_KING) == pytest.approx({"pass": 1 - bets, "bet": bets}, abs=1e-6)
    assert np.mean([agent.act(OPENING_KING)["move"] == "bet" for _ in range(600)]) == pytest.approx(bets, abs=0.05)
    moves = cardlab.play(stored + suffix, deals=3000, moves=True)
    kings = moves[moves.position == OPENING_KING]
    assert len(kings) > 1500 and (kings.move == "bet").mean() == pytest.approx(bets, abs=0.04)


def test_a_bot_repeats_its_answers_under_one_seed_only(stored):
    def served(seed):
        replies = io.StringIO()
        protocol.serve(
            cardlab.load(stored, seed=seed), io.BytesIO(f"{json.dumps(OPENING_KING)}\n".encode() * 60), replies
        )
        return replies.getvalue()

    assert served(0) == served(0) != served(1)


def test_sampled_games_are_seeded_paired_and_independent_of_the_batch(bluff):
    agent, small = network(bluff), network(bluff)
    small.batch_size = 7
    whole, parts = (Duel(bluff, own, Baseline("nash")).play(streams(200)).values("margin") for own in (agent, small))
    assert whole.any() and (whole == parts).all()
    assert not Duel(bluff, agent, small).play(streams(200)).values("margin").any()


def test_the_monitor_and_the_evaluation_grade_the_agent_that_is_stored(bluff, stored):
    grade = evaluation.monitor(bluff)
    assert grade(network(bluff)) == grade(cardlab.load(stored)) != grade(cardlab.load(f"{stored}+greedy"))
    sampled, named, greedy = (cardlab.evaluate(stored + suffix, deals=200) for suffix in ("", "+sample", "+greedy"))
    assert sampled == named != greedy


def test_a_file_of_an_earlier_release_plays_greedily_and_is_saved_unchanged(stored):
    meta, arrays = storage.read_archive(Path(stored), files.FORMAT)
    assert meta.pop("play_mode") == "sample"
    storage.write_archive(Path("old.npz"), files.FORMAT, meta, arrays)
    assert chances(cardlab.load("old.npz"), OPENING_KING) == {"pass": 1, "bet": 0}
    files.save(cardlab.load("old.npz"), Path("again.npz"))
    assert Path("again.npz").read_bytes() == Path("old.npz").read_bytes()


def test_a_baseline_that_draws_one_number_has_exact_probabilities(bluff):
    states = midgame(bluff, 60, 1)
    nash = kuhn.STRATEGIES["nash"][kuhn.seen(states)] / 3
    assert Baseline("nash").probabilities(bluff, states).table(2)[:, 1] == pytest.approx(nash, abs=1e-12)
    assert cardlab.load("nash+greedy").choose(bluff, states, streams(60)).tolist() == nash.round().tolist()


def test_every_built_in_kind_of_agent_lists_every_legal_move():
    assert chances(cardlab.load("random"), SOFT_18) == {"stay": 0.5, "hit": 0.5}
    assert chances(cardlab.load("optimal+sample"), SOFT_18) == {"stay": 0, "hit": 1}
    assert sorted(chances(cardlab.load(f"{DATA / 'v1' / 'blackjack'}+sample"), SOFT_18).values()) == [0, 1]
    greedy, sampled = (chances(cardlab.load(name), POSITION) for name in ("champion", "champion+sample"))
    assert len(greedy) == len(sampled) == 31 and sorted(greedy.values())[-2:] == [0, 1]
    assert sum(sampled.values()) == pytest.approx(1) and min(sampled.values()) > 0
    assert (
        max(sampled, key=sampled.get)
        == max(greedy, key=greedy.get)
        == str(cardlab.load("champion").act(POSITION)["move"])
    )
    with pytest.raises(cardlab.CardlabError, match="probabilities must be true or false"):
        cardlab.load("random").act(SOFT_18 | {"probabilities": "yes"})


def test_a_sampled_network_has_the_exact_value_of_its_mixture():
    run = cardlab.train(*QUICK, "agent=ppo", "agent.steps=4096")
    exact = cardlab.evaluate(sampled := f"{run.folder}+sample", deals=2)["exact_value"]
    results = cardlab.play(sampled, deals=40_000).result
    assert abs(results.mean() - exact) < 4 * results.sem() < abs(run.metrics["exact_value"] - exact)


@pytest.mark.slow
def test_an_mlflow_model_answers_as_the_bot_does(store):
    import mlflow
    import pandas as pd

    own = ROOT / "examples" / "nim" / "conf"
    run = cardlab.train("game=nim", "experiment=smoke", "agent.steps=4096", config_dir=own)
    positions = [{"game": "nim", "sticks": 7} | ASKING, *[{"game": "nim", "sticks": 7}] * 30]
    agent, model = cardlab.load(run), mlflow.pyfunc.load_model(run.model)
    expected = [agent.act(position) for position in positions * 2]
    assert model.predict(positions) + model.predict(pd.DataFrame(positions)) == expected
    assert len({reply["move"] for reply in expected}) > 1 and len(expected[0]["probabilities"]) == 3


def mixing(position):
    bets = BETS[position["history"], position["card"]]
    return {"pass": 1 - bets, "bet": bets}


def test_a_function_may_give_a_move_or_probabilities_or_be_an_agents_act(bluff, stored):
    def match(agent):
        return cardlab.compare(agent, "nash", deals=150, game="bluff")["matches"][0]["margin"]

    assert match(lambda position: "bet") == match("always_bet")
    assert match(mixing) == match(stored)
    assert match(cardlab.load(f"{stored}+greedy").act) == match(f"{stored}+greedy")
    states = midgame(bluff, 20, 1)
    for function in (mixing, cardlab.load(stored).act):
        stated = cardlab.load(function).probabilities(bluff, states).table(2)[:, 1]
        assert stated == pytest.approx(BETS[kuhn.seen(states)], abs=1e-6)


def test_a_function_that_plays_at_random_in_secret_has_no_probabilities(bluff):
    random = np.random.default_rng(0)
    with pytest.raises(UnknownProbabilities, match="plays at random"):
        cardlab.load(lambda position: random.choice(["pass", "bet"])).probabilities(bluff, midgame(bluff, 5, 1))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "played an illegal move: None is neither"),
        ({"bet": 0.5, "pass": 0.2}, "add up to 0.7"),
        ({"bet": 2, "pass": -1}, "a probability from 0 to 1"),
        ({"bet": 0.5, "fold": 0.5}, "illegal move"),
        ({}, "without a move"),
    ],
)
def test_a_functions_mistake_is_named(bluff, answer, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        cardlab.compare(lambda position: answer, "random", game="bluff", deals=2)


def test_advice_shows_a_mixture(stored):
    advice, words = consult(OPENING_KING, stored, 0, None)
    assert [entry["probability"] for entry in advice["moves"]] == pytest.approx([0.8, 0.2], abs=1e-6)
    assert "pass 80%, bet 20%" in words and cardlab.advise(OPENING_KING, f"{stored}+greedy")["moves"] == []


@pytest.mark.parametrize("design", [None, ("two_heads", 5, 1)])
def test_a_torch_module_is_stored_with_its_own_policy(bluff, design):
    @register_network("two_heads")
    class TwoHeads(nn.Sequential):
        def __init__(self, encoding, width, layers):
            super().__init__(nn.Linear(12, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2))

        def forward(self, observations):
            return super().forward(observations), observations[:, 0]

    module = TwoHeads(None, 5, 1)
    files.save(NetworkAgent.from_torch(bluff, module, design=design), Path("agent.npz"))
    expected = module(torch.eye(12)[[2]])[0].softmax(1)[0].tolist()
    assert list(chances(cardlab.load("agent.npz"), OPENING_KING).values()) == pytest.approx(expected, abs=1e-6)
