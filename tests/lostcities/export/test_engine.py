"""What is written twice, held to Python: the deals, the rules, the observations, the network and the levels."""

import json
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.agents import protocol
from cardlab.games.lostcities import Rules
from cardlab.games.lostcities.cards import split_card
from cardlab.lostcities.coach.ladder import LADDER, rung_agent
from cardlab.lostcities.export.page import export_page
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.web.view import step, view
from tests.helpers import POSITION, streams
from tests.lostcities.export.agents import played, untrained

pytestmark = pytest.mark.slow

REPLAY = """async (json) => {
  const { Record } = await import("cardlab/local/record.js");
  const { agent, player } = await import("cardlab/local/agent.js");
  const { writePosition } = await import("cardlab/engine/positions.js");
  const records = JSON.parse(json).map((content) => new Record(content));
  const states = records.flatMap((record) => record.states.slice(0, -1));
  return JSON.stringify(await (%s));
}"""


def in_page(page, games, expression):
    """The value of an expression, in which the page has replayed the games from their deals and moves."""
    return json.loads(page.evaluate(REPLAY % expression, json.dumps([saved.content() for saved in games])))


def states_of(games):
    return np.concatenate([saved.replay()[:-1] for saved in games])


def check_moves(page, agent, games):
    game, states = games[0].game, states_of(games)
    answers = in_page(page, games, "Promise.all(states.map((state) => cardlab.act(writePosition(state))))")
    assert answers == [{"move": game.write_move(move)} for move in agent.choose(game, states, streams(len(states)))]
    return len(states)


def test_the_champion_gets_the_same_deals_and_makes_the_same_moves_in_10000_positions(visitor, exported):
    page, champion, count = visitor(exported), cardlab.load("champion"), 0
    for suits, rounds, other, games in [(5, 1, "champion", 80), (6, 3, "champion", 15), (5, 3, "heuristic", 25)]:
        saved = played([champion, cardlab.load(other)], Rules(suits, rounds), games, seed=count)
        hidden = [
            [state["hand"][:, :suits].tolist(), [list(split_card(card)) for card in state["deck"][:size].tolist()]]
            for state in states_of(saved)
            for size in [state["deck_size"]]
        ]
        assert in_page(page, saved, "states.map((state) => [state.hand, state.deck])") == hidden
        count += check_moves(page, champion, saved)
    assert count >= 10_000


@pytest.mark.parametrize("network", ["mlp", "shared"])
@pytest.mark.parametrize("observation", ["symmetric", "ranked", "flat901", "flat_top"])
def test_each_observation_and_network_gives_the_same_inputs_and_moves(visitor, observation, network):
    suits = 5 if observation.startswith("flat") else 6
    width = 256 if (observation, network) == ("flat901", "mlp") else 24  # That one's weights are rounded to fit.
    export_page(agent := untrained(observation, network, width, suits=suits), path := Path("t.html").resolve())
    page = visitor(path.as_uri())
    games = played([cardlab.load(name) for name in ("champion", "heuristic", "random")], Rules(suits, 2), 3)
    states, encoding = states_of(games), agent.encoding(games[0].game)
    encoding.observe(states, inputs := np.empty((len(states), *encoding.shape), np.float32))
    seen = in_page(page, games, "states.map((state) => player.encoding.observe(state).flat().map(Number))")
    np.testing.assert_allclose(np.float32(seen), inputs.reshape(len(states), -1), rtol=0, atol=1e-6)
    check_moves(page, agent, games)


def test_each_level_makes_the_same_moves_exact_ties_aside(visitor, exported):
    page, champion = visitor(exported), cardlab.load("champion")
    for seed, level in enumerate(LADDER):
        agent = rung_agent(champion, level)
        games = played([agent, champion], Rules(5 + seed % 2), 4, seed)
        game, states = games[0].game, states_of(games)
        own = in_page(page, games, f"states.map((state) => player.weigh(state, agent.levels.{level}.rashness).chosen)")
        chances = {(row, move): p for row, move, p in zip(*champion.mixed_strategy(game, states), strict=True)}
        for row, move in enumerate(agent.choose(game, states, streams(len(states)))):
            assert chances[row, own[row]] == pytest.approx(chances[row, move], rel=1e-8, abs=0)


def test_the_front_end_is_told_the_same_and_the_logs_are_the_same(visitor, exported):
    agents = [cardlab.load(name) for name in ("heuristic", "heuristic", "random")]
    games = [saved for rules in (Rules(6, 3), Rules(), Rules(5, 2, 30)) for saved in played(agents, rules, 2)]
    games[1].moves, games[2].moves = [], games[2].moves[:9]
    told = "records.map((r) => [{ ...r.view(), at: 0 }, r.states.map((_, turn) => r.step(turn)), r.log(), r.content])"
    for saved, own in zip(games, in_page(visitor(exported), games, told), strict=True):
        steps = [step(saved, states, turn) for states in [saved.replay()] for turn in range(len(states))]
        assert own == [view(saved) | {"at": 0}, steps, write_log(saved), saved.content()]


def test_act_answers_as_the_bot_does(visitor, exported):
    page, champion = visitor(exported), cardlab.load("champion")

    def answers(position):
        return page.evaluate("(p) => cardlab.act(p)", position), protocol.answer(
            champion, json.dumps(position).encode()
        )

    for changes in [
        {"id": [1, "a"]},
        {"id": None, "probabilities": True},
        {"suits": 6, "rounds": 3, "round": 3, "lead": -40},
        {"id": 7, "hand": POSITION["hand"][1:]},
        {"suits": 7},
        {"round": 2},
        {"lead": 5},
        {"rounds": 2, "round": 2, "lead": 900},
        {"theirs": ["Y9", "Y3"]},
        {"theirs": ["P2"]},
        {"discards": POSITION["hand"]},
        {"theirs": [], "discards": [], "opponent_known": ["Y6"]},
    ]:
        own, expected = answers(POSITION | changes)
        assert own == expected
    for field, value in [("Hand", []), ("hand", "G5"), ("mine", ["G1"]), ("game", "blackjack"), ("probabilities", 1)]:
        assert all(field in answer["error"] for answer in answers(POSITION | {field: value}))
    assert all("must be an object" in answer["error"] for answer in answers([1]))
