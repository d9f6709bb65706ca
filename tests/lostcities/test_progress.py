"""Points lost, luck, the ladder of levels, and the summary of many games."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.arena.duel import Duel
from cardlab.arena.play import turns
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.coach import advice, words
from cardlab.lostcities.coach.ladder import LADDER, champion, rung_agent
from cardlab.lostcities.coach.loss import KINDS, kind, loss
from cardlab.lostcities.coach.luck import luck
from cardlab.lostcities.coach.progress import Played, Scorecard, points_lost, progress
from cardlab.lostcities.coach.progress_words import describe_progress
from cardlab.lostcities.coach.review import review
from cardlab.lostcities.records.log import read_log
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame
from cardlab.lostcities.search.agent import Effort, Search
from cardlab.lostcities.search.playouts import Playouts
from tests.helpers import DATA, last_card

GAME = LostCities()
SAVED = json.loads((DATA / "v1" / "game.json").read_text())
HASTY = Effort(turns=1, batch=8, least_prior=0.0, last_moves=6, shallow_deals=2)


@pytest.fixture(scope="module")
def coach():
    return Search(champion(), effort=HASTY)


def played(agents, count, seat=0, game=GAME):
    deals = spawn(5, Purpose.EVALUATION, count)
    states = game.new(deals)
    records = [SavedGame(game, int(deal), seat, "hard") for deal in deals]
    for moves in turns(game, agents, states):
        for row in np.flatnonzero(~states["done"]):
            records[row].moves.append(int(moves[row]))
    return records


def test_moves_that_differ_only_by_noise_give_up_nothing(coach, monkeypatch):
    """Every playout is pure noise here, so the lead that search finds for its choice is all bias."""

    def noise(game, agent, deals, moves, horizon=0):
        dice = np.random.default_rng(deals["stream"])
        return Playouts(dice.normal(0, 5, (len(moves), len(deals))), np.zeros((len(moves), len(deals))), 10**6)

    for module in ("search.agent", "coach.loss"):
        monkeypatch.setattr(f"cardlab.lostcities.{module}.play_out", noise)
    result = review(SavedGame.parse(SAVED, "file"), coach)
    [row] = result["rounds"]
    assert sum(move["margin_loss"] for move in result["moves"]) > 30
    assert abs(row["points_lost"]) < 3 * row["points_lost_error"] < 10


def test_a_loss_at_the_last_card_is_exact(coach):
    game, state = LostCities.read_position(last_card("G9 R10 W2 W3 W4 W5 W6 W7", "G7 G8 R8 R9", ""))
    nine, ten = (game.read_move(state[0], {"card": card, "to": "expedition", "draw": "deck"}) for card in ("G9", "R10"))
    assert loss(coach, game, state, nine, ten)[:2] == (1, 0) and loss(coach, game, state, ten, nine)[:2] == (-1, 0)


@pytest.mark.parametrize(
    ("made", "better", "expected"),
    [
        ("B3 expedition deck", "W2 discard deck", "opening"),
        ("W2 discard deck", "B3 expedition deck", "opening"),
        ("Gx expedition deck", "B3 expedition deck", "wagers"),
        ("R8 expedition deck", "R7 expedition deck", "building"),
        ("Y10 discard deck", "R7 expedition deck", "discards"),
        ("R7 expedition deck", "R7 expedition B", "draws"),
    ],
)
def test_the_kind_of_a_mistake(made, better, expected):
    state = read_log("hand: Gx G5 G9 R7 R8 B3 Y10 W2\nmine: R2\ndiscards: B7").now[0]
    moves = [GAME.read_move(state, dict(zip(("card", "to", "draw"), text.split()))) for text in (made, better)]  # noqa: B905
    assert kind(state, *moves) == expected
    state["deck_size"] = 8
    assert kind(state, *moves) == "ending"


def test_luck_explains_the_widest_margins_between_equals_and_a_log_has_the_own_part(coach):
    def margin(record):
        return np.diff(record.replay()["score"][-1])[0]

    ranked = sorted(played([champion()] * 2, 40, seat=1), key=margin)
    records = ranked[:2] + ranked[-2:]
    found = [luck(record, coach)[1] for record in records]
    assert all(0.4 < sum(own) / margin(record) < 1.5 for own, record in zip(found, records, strict=True))
    assert luck(read_log(write_log(records[0])), coach) == {1: (pytest.approx(found[0].yours), None)}


@pytest.mark.parametrize("seat", [0, 1])
def test_moving_first_is_not_luck(coach, seat):
    """Over the 600 deals, the standard error is about 0.4 points. The first move is worth about 2."""
    deals = spawn(3, Purpose.PLAY, 600)
    moves = champion().choose(GAME, GAME.new(deals), deals)
    records = [SavedGame(GAME, int(deal), seat, "hard", [int(move)]) for deal, move in zip(deals, moves, strict=True)]
    assert abs(np.mean([luck(record, coach)[1].yours for record in records])) < 1


def test_luck_tells_nothing_of_the_hidden_cards_of_a_round_in_play(coach):
    [match] = played([champion()] * 2, 1, game=LostCities(Rules(rounds=3, suits=6)))
    match.moves = match.moves[: int(np.argmax(match.replay()["round"] == 2)) + 4]
    found = luck(match, coach)
    assert list(found) == [1, 2] and found[1].theirs is not None
    assert found[2] == (pytest.approx(luck(read_log(write_log(match)), coach)[2].yours), None)


@pytest.mark.slow
def test_each_level_beats_the_one_below_by_a_small_step():
    deals = spawn(3, Purpose.ARENA, 400)
    for below, above in itertools.pairwise(LADDER):
        result = Duel(GAME, rung_agent(champion(), above), rung_agent(champion(), below)).play(deals).summary()
        assert 5 < result["margin"]["mean"] < 16 and not result["stalled_rounds"]
        assert LADDER[below].points_lost > LADDER[above].points_lost


def test_the_easiest_level_errs_as_a_beginner_does():
    """It is too keen to play and to wager, and never looks at the piles. It does not throw cards away."""
    result = Duel(GAME, rung_agent(champion(), "easy"), champion()).play(spawn(3, Purpose.ARENA, 50)).summary()
    assert result["expeditions"] > result["opponent_expeditions"] + 0.5
    assert result["wagers"] > result["opponent_wagers"] and result["margin"]["high"] < -40


def card(losses, played=1.0):
    mistakes = [{"turn": 2 * i + 1, "kind": "wagers", "points_lost": lost} for i, lost in enumerate(losses) if lost > 5]
    return Scorecard(played, list(losses), dict.fromkeys(KINDS, 0) | {"wagers": sum(losses)}, mistakes, 0.0)


@pytest.mark.parametrize("games", [2, 10])
def test_the_interval_covers_a_players_long_run_figure(games):
    dice = np.random.default_rng(0)
    losses = dice.exponential(1.6, (1000, games, 24)) * (dice.random((1000, games, 24)) < 0.5)
    found = [points_lost([card(game) for game in player]) for player in losses]
    assert 0.92 < np.mean([low < 19.2 < high for _, low, high in found]) < 0.99


def test_a_summary_of_games():
    dice = np.random.default_rng(1)
    cards = [card(dice.exponential(mean / 24, 24)) for mean in [48] * 10 + [12] * 9] + [card([6.0, 0.0], 0.5)]
    games = [Played(f"g{i}", "easy" if i < 5 else None, [i, 2], i < 19, own) for i, own in enumerate(cards)]
    summary = progress([*games, Played("waiting", "easy", [1, 0], True, None)])
    assert summary["points_lost"]["mean"] == pytest.approx(sum(sum(own.losses) for own in cards) / 19.5)
    assert summary["games"][-1]["points_lost"] == 12 and summary["games"][-1]["running"] == summary["recent"]
    assert summary["standing"]["level"] == "strong" and summary["change"]["high"] < 0
    assert summary["record"] == [
        {"level": "easy", "wins": 3, "draws": 1, "losses": 2},
        {"level": None, "wins": 14, "draws": 0, "losses": 0},
    ]
    worst = summary["kinds"][0]
    assert worst["kind"] == "wagers" and worst["points_lost"] == pytest.approx(summary["points_lost"]["mean"])
    assert worst["puzzles"][0]["points_lost"] == max(max(own.losses) for own in cards)
    assert "You have improved" in describe_progress(summary) and "You have slipped" in describe_progress(
        progress(games[::-1])
    )
    assert "too little" in describe_progress(progress([Played("new", None, [0, 0], False, card([], 0))]))


def test_the_review_command_with_several_games(cli, monkeypatch):
    monkeypatch.setattr(advice, "_EFFORT", HASTY)
    Path("short.json").write_text(json.dumps(SAVED | {"moves": SAVED["moves"][:6]}))
    Path("log.txt").write_text(
        "hand: G4 G5 G6 G7 G8 G10 R2 B2\nmine: Gx Gx\nI play G10, draw Y2\nthey discard W2, draw"
    )
    alone = json.loads(cli("review", "short.json", "--json")[1])
    both = json.loads(cli("review", "short.json", "log.txt", "--json")[1])
    first, second = (game["points_lost"] for game in both["games"])
    assert first == pytest.approx(alone["points_lost"]) and first < both["points_lost"]["mean"] < second
    assert both["points_lost"]["low"] < both["points_lost"]["mean"] < both["points_lost"]["high"]
    assert "log.txt, turn 1" in cli("review", "short.json", "log.txt")[1]
    said = cli("review", "log.txt")[1]
    assert said.startswith("Round 1, of which 5% was played: your decisions gave up") and "play green 10" in said

    Path("odd.txt").write_text("lead: 30\nhand: G4 G5 G6 G7 G8 G10 R2 B2\nI play G10, draw Y2")
    monkeypatch.setattr(Search, "analyse", None)  # No game is reviewed before all are read.
    for name in ("odd.txt", "missing.json"):
        code, _, error = cli("review", "short.json", name)
        assert code and name in error


def test_the_coach_names_cards_in_words():
    assert (
        words.spelled("It shuts out Yx G10 unseen, and W2.")
        == "It shuts out yellow wager, green 10 unseen, and white 2."
    )
    said = words.explain(cardlab.advise({"game": "lostcities", "hand": "Yx Y4 Y5 Y7 Y9 B3 R2 W2".split()}), "champion")  # noqa: SIM905
    assert "play yellow wager" in said and "Yx" not in said
