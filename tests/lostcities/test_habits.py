import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.arena.play import turns
from cardlab.arena.stats.intervals import mean_interval, ratio_interval
from cardlab.games.lostcities import LostCities, Rules, notation
from cardlab.games.streams import Purpose, spawn
from cardlab.report import habits
from tests.games.reference import expedition_score
from tests.helpers import DATA


def value(card):
    return 0 if card[1] == "x" else int(card[1:])


def of(colour, cards):
    return [card for card in cards if card[0] == colour]


def fits(card, laid):
    return bool(own := of(card[0], laid)) and value(card) >= max(map(value, own))


def by_hand(game, agent, deals):
    """The same counts, one game at a time, from positions and moves as text."""
    seen = Counter()
    for deal in deals[:, None]:
        state = game.new(deal)
        story = [
            (state["mover"][0], state["deck_size"][0], game.write_position(state[0]), game.write_move(moves[0]))
            for moves in turns(game, [agent] * 2, state)
        ]
        seen["first"] += state["score"][0, story[0][0]] - state["score"][0, 1 - story[0][0]]
        for seat, deck, position, move in story:
            hand, mine, card, plays = position["hand"], position["mine"], move["card"], move["to"] == "expedition"
            final = notation.card_names(state["laid"][0, seat])
            if plays and not of(card[0], mine):
                seen["opened"] += 1
                if value(card) == 0:
                    seen["with a wager"] += 1
                    seen["points"] += sum(map(value, of(card[0], hand)))
                    seen["score"] += expedition_score(of(card[0], final))
            for wager in {own for own in hand if value(own) == 0 and not any(map(value, of(own[0], mine)))}:
                if deck > 30 and 10 <= sum(map(value, of(wager[0], hand))) < 20:
                    seen["could"] += 1
                    seen["does"] += plays and card == wager
            needed = [own for own in hand if fits(own, position["theirs"]) and not fits(own, mine)]
            if not plays:
                seen["given"] += card in needed
                seen["low held"] += sum(2 <= value(own) <= 4 for own in needed)
                seen["low given"] += card in needed and 2 <= value(card) <= 4
            if move["draw"] != "deck":
                top, laid = of(move["draw"], position["discards"])[-1], mine + [card] * plays
                seen["lengthens"] += not fits(top, laid) and final.count(top) == laid.count(top)
    return seen


@pytest.mark.parametrize(("name", "suits"), [("champion", 5), ("random", 6)])
def test_the_figures_are_what_a_count_by_hand_gives(name, suits):
    game, agent, deals = LostCities(Rules(suits=suits)), cardlab.load(name), 20
    style, seen = habits.measure(agent, game, deals), by_hand(game, agent, spawn(0, Purpose.ARENA, deals))
    found = {label: figure.estimate for rows in style.figures.values() for label, figure in rows.items()}
    expected = {
        "expeditions opened in a round": seen["opened"] / deals / 2,
        "points of the colour in hand when opening with a wager": seen["points"] / seen["with a wager"],
        "final score of an expedition opened with a wager": seen["score"] / seen["with a wager"],
        "plays a wager with over 30 cards in the deck and 10 to 19 points of its colour in hand": (
            seen["does"] / seen["could"]
        ),
        "discards in a round that the opponent needs": seen["given"] / deals / 2,
        "keeps a 2, 3 or 4 that the opponent needs": 1 - seen["low given"] / seen["low held"],
        "draws in a round that only buy time": seen["lengthens"] / deals / 2,
        "points by which the first player leads": seen["first"] / deals,
    }
    assert {label: found[label].mean for label in expected} == pytest.approx(expected) and all(expected.values())


def test_a_ratios_interval_allows_for_cases_that_share_a_deal():
    dice = np.random.default_rng(0)
    values = dice.normal(size=30)
    assert ratio_interval(values, np.ones(30)) == pytest.approx(mean_interval(values))
    covered = 0
    for _ in range(400):
        cases = dice.integers(0, 12, 80)
        _, low, high = ratio_interval(dice.binomial(cases, dice.beta(0.6, 1.4, 80)), cases, is_share=True)
        covered += low < 0.3 < high
    assert 0.92 < covered / 400 < 0.98
    assert 0 < ratio_interval(np.zeros(20), np.full(20, 3), is_share=True).high < 0.2


def test_any_agents_and_runs_stand_side_by_side(cli):
    odd, bot = "<b>odd.npz", f"cmd:{sys.executable} -m cardlab bot heuristic"
    shutil.copy(DATA / "v1/lostcities/agent.npz", odd)
    assert cli("report", "champion", DATA / "v1/lostcities", odd, "heuristic", bot, "--deals", 3)[0] == 0
    page = Path("report.html").read_text()
    row = re.search(r"opened in a round</th>(.*?)</tr>", page, re.DOTALL)[1]
    run, champion, file, heuristic, outside = re.findall(r">(\d\.\d\d)\b", row)
    assert run == file != champion and heuristic == outside
    assert odd not in page and "&lt;b&gt;odd.npz" in page and "never arose" in page and "Learning curves" in page


@pytest.mark.parametrize(
    ("name", "message"),
    [("optimal", "cardlab evaluate"), (DATA / "v1/blackjack/agent.npz", "run folder"), ("champoin", "mean champion")],
)
def test_an_agent_without_habits_is_refused(cli, name, message):
    status, _, err = cli("report", name)
    assert status == 1 and message in err and not Path("report.html").exists()
