"""A game written down from one seat."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cardlab
from cardlab import CardlabError
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.lostcities.history import describe_turn
from cardlab.lostcities.coach.facts import facts
from cardlab.lostcities.coach.words import explain
from cardlab.lostcities.records.log import read_log
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame, read_record
from cardlab.lostcities.web.view import step
from cardlab.positions import typed
from tests.helpers import DATA, POSITION, ROOT, last_card, streams

HAND = "hand: Gx G5 G9 R7 R8 B3 Y10 W2\n"
LOG = f"suits: 5\n{HAND}they discard B7, draw\nI play R7, draw Y4\nthey play Yx, take B\nI discard W2, draw G2\n"
MY_TURN = LOG + "they play Y3, draw\n"
TYPED = "hand: Gx G5 G9 G2 R8 B3 Y10 Y4\nmine: R7\ntheirs: Yx Y3\ndiscards: W2\nopponent known: B7\n"
WORDS = "I they play discard draw take deck pile B7 B R7 Y4 x , : hand move \n"
NAMES = {"Y": "yellow", "W": "white", "B": "blue", "G": "green", "R": "red", "P": "purple"}


@st.composite
def played_games(draw):
    """Finished or not, with many draws from piles, and sometimes a round that stalls."""
    rules = Rules(draw(st.sampled_from([5, 6])), draw(st.sampled_from([1, 3])), draw(st.sampled_from([200, 200, 30])))
    saved = SavedGame(LostCities(rules), draw(st.integers(0, 2**64 - 1)), draw(st.integers(0, 1)), "full")
    state, dice, policies = saved.replay(), streams(1, draw(st.integers(0, 99))), saved.game.baselines()
    for turn in range(draw(st.sampled_from([1, 7, 40, 90, 600]))):
        if not state["done"][0]:
            saved.moves.append(int(policies["heuristic" if turn % 3 else "random"](state, dice)[0]))
            saved.game.step(state, np.array(saved.moves[-1:], np.int32))
    return saved


def tables(record):
    states = record.replay()
    seen = [step(record, states, turn) | {"legal": None} for turn in range(len(states))]
    if seen[-1]["done"]:  # The card that ends a game is not written down.
        seen[-1] |= {"hand": None, "unseen": None}
    return seen


@settings(max_examples=25)
@given(played_games())
def test_any_played_game_reads_back_the_same(saved):
    text = write_log(saved)
    followed = read_log(text)
    assert followed.moves == saved.moves and tables(followed) == tables(saved) and not followed.notes
    assert write_log(followed) == text


def by_hand(saved, dice):
    """The game as a person might type it. This shares no code with the export."""

    def card(name):
        value = dice.choice(["x", "M", "wager"]) if name[1] == "x" else name[1:]
        return dice.choice([f"{NAMES[name[0]]} {value}", f"{value} {NAMES[name[0]]}", name, name[1:] + name[0]])

    states, rules = saved.replay(), saved.game.rules
    lines = ["# Tuesday", f"Suits: {rules.suits}", f"rounds : {rules.rounds}", f"turn limit: {rules.turn_limit}"]
    lines[1] = dice.choice([lines[1], f"colours: {rules.suits}", f"Colors {rules.suits}", f"{rules.suits} colours"])
    lines.append(f"Level: {saved.level}")
    for number, state in enumerate(states):
        if number == 0 or state["round"] != states["round"][number - 1]:
            mine = states[number : number + 1].copy()
            mine["mover"] = saved.seat
            lines += ["", dice.choice(["Hand: ", "Hand ", "My hand is ", "hand = "])]
            lines[-1] += ", ".join(map(card, saved.game.write_position(mine[0])["hand"]))
        if number < len(saved.moves):
            turn = describe_turn(saved.game, states[number : number + 1], saved.moves[number])
            move, me = turn["move"], turn["seat"] == saved.seat
            who = dice.choice(["I", "me:"] if me else ["they", "Opponent", "she"])
            verb = dice.choice(["play", "played"] if move["to"] == "expedition" else ["discard", "discards"])
            if move["draw"] != "deck":
                pile = NAMES[move["draw"]]
                draws = [f"take {move['draw']}", f"took {card(turn['drawn'])}", f"draw from the {pile} pile"]
                draws.append(f"pick up {card(turn['drawn'])} from the {pile} pile")
            else:
                named = card(turn["drawn"]) if me else ""
                draws = [f"draw {named}", f"drew {named} from the deck."]
            start, joint = dice.choice(["", f"{number + 1}. ", "- ", "\t"]), dice.choice([", ", " and ", "; ", " "])
            places = [" on my expedition" if me else " to their expedition", f" on the {NAMES[move['card'][0]]} column"]
            place = dice.choice(["", *(places if move["to"] == "expedition" else [" onto the discard pile"])])
            lines.append(f"{start}{who} {verb} {card(move['card'])}{place}{joint}{dice.choice(draws)}")
    return dice.choice(["\n", "\r\n"]).join(dice.choice([str, str.upper, str.lower])(line) for line in lines)


@settings(max_examples=30)
@given(played_games(), st.randoms(use_true_random=True), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_played_game_reads_the_same_however_it_is_typed(saved, dice, encoding):
    remark, log = write_log(read_record(by_hand(saved, dice).encode(encoding), "file")).split("\n", 1)
    assert remark.lower() == "# tuesday" and log == write_log(saved)


@given(st.lists(st.sampled_from(WORDS.split(" "))))
def test_any_line_gives_a_turn_or_a_message_with_its_number(words):
    try:
        followed = read_log(LOG + " ".join(words))
    except CardlabError as error:
        assert int(str(error).split()[1].rstrip(":")) > 6
    else:
        assert write_log(read_log(write_log(followed))) == write_log(followed)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("they play G5, draw", "line 7: they cannot hold G5: it is in your hand"),
        ("they play R7, draw", "line 7: they cannot hold R7: it is on your expedition"),
        ("they play Y3, draw\nI play R8, draw B7", "line 8: the deck cannot hold B7: it is in their hand"),
        ("they play Y3, draw\nI play R8, draw W2", "line 8: .* W2: it is in the discard pile; .* take W2"),
        ("they play Y3, draw\nI play R9, draw R2", "line 8: R9 is not in your hand"),
        ("they play Y3, draw\nI play R8, draw", "line 8: name the card that you drew after R8"),
        ("they play Y3, draw\nI play G5, draw R2\nthey play Y2, draw", "line 9: Y2 cannot follow Y3"),
        ("\n# remark\nI play R8, draw R2", "line 9: you cannot place R8 now: it is their turn"),
        ("they discard W3, take W", "line 7: W3 was just discarded"),
        ("they play Y3, take R", "line 7: the red pile is empty"),
        ("they play Y3, take W5", "line 7: W5 cannot be taken: the top of the white pile is W2"),
        ("they play Y3, take W2 from the red pile", "line 7: W2 cannot come from the red pile"),
        ("they play Y3, draw W", "line 7: 'draw W' is ambiguous"),
        ("they play Y3, draw R3", "line 7: you do not see .* R3"),
        ("they play Y3", "line 7: the draw after Y3 is missing"),
        ("they play Y3 on their red expedition, draw", "line 7: Y3 cannot go on their red expedition"),
        ("they discard Y3 on their expedition, draw", "line 7: .* is ambiguous: write play for an expedition"),
        ("discards Y3, draws", "line 7: .* does not say who moves"),
        ("they play Y3 Y5, draw", "line 7: play needs one card, not Y3 and Y5"),
        ("they play GW, draw", "line 7: .*'GW' is ambiguous"),
        ("they play P3, draw", "line 7: P3 is purple, which needs suits: 6"),
        ("you play Y3, draw", "line 7: .* does not say who moves"),
        (HAND, "line 7: .* round 1 still has 41 in the deck"),
        ("deck: 39", "line 7: deck is given as 39, but .* 41 in it: 2 draws are missing"),
        ("suits: 6", "line 7: suits belongs before the first turn"),
        ("dekc: 41", "line 7: unknown field 'dekc'; did you mean deck"),
        ("", "after line 6: it is their turn"),
        ("they play Y3, draw\nmove: play R9", "line 8: R9 is not in the hand"),
        ("move: play R8\nthey play Y3, draw", "line 7: move is your idea for the next turn"),
    ],
)
def test_an_impossible_or_ambiguous_line_is_named(more, message):
    with pytest.raises(CardlabError, match=message):
        cardlab.advise(LOG + more)


def test_a_bad_beginning_is_named():
    for text, message in [
        ("they play Y3, draw\n", "line 1: a line such as `hand:"),
        ("suits: 7\n" + HAND + "they play Y3, draw", "line 1: suits"),
        ("suits: 5\ncolours: 6\n" + HAND + "they play Y3, draw", "line 2: suits is given twice"),
        ("level: <b>\n" + HAND + "they play Y3, draw", "line 1: level must be a short name"),
        ("\nhand: G5 G6\nthey play Y3, draw", "line 2: hand must hold 8 cards, not 2"),
        (HAND.replace("G5 G9", "Gx Gx") + "they play Gx, draw", "line 2: .* Gx: all three are in your hand"),
    ]:
        with pytest.raises(CardlabError, match=message):
            cardlab.advise(text)


def test_a_card_that_is_played_on_the_discard_pile_is_discarded():
    assert write_log(read_log(LOG + "they play Y3 on the discard pile, draw")).endswith("they discard Y3, draw\n")


def test_a_match_needs_no_rounds_line_and_says_who_should_have_started():
    first = write_log(SavedGame.load(DATA / "v1" / "game.json")).replace("rounds: 1\n", "")
    followed = read_log(first + HAND + "they play Y3, draw")
    assert [followed.position()[key] for key in ("rounds", "round", "lead")] == [3, 2, 4]
    assert followed.notes == ["By the rules you start round 2; it is read as written."]
    with pytest.raises(CardlabError, match="game is over after round 1"):
        read_log("rounds: 1\n" + first + HAND)


def test_advice_from_a_log_is_that_of_the_position_typed_out(cli):
    Path("game.txt").write_text(MY_TURN + "deck: 40\nmove: play green 2")
    advice = json.loads(cli("advise", "game.txt", "--json")[1])
    assert advice == cardlab.advise(TYPED + "deck: 40\nmove: G2 expedition deck")
    assert advice["position"]["opponent_known"] == ["B7"] and advice["deck"] == 40
    idea = advice["idea"]  # It throws away the wager on a strong hand.
    assert idea["move"]["card"] == "G2" and idea["verdict"] == "worse" and idea["margin_loss"] > 5
    words = cli("advise", ROOT / "examples" / "game.txt")[1]
    assert "40 in the deck" in words and "known in their hand  blue 7" in words and "Your idea: play green 2" in words


def test_an_idea_that_costs_no_winning_chance_shows_no_minus_zero():
    advice = cardlab.advise(TYPED + "deck: 40\nmove: G2 expedition deck")
    advice["idea"]["win_chance_loss"] = 0.0
    assert "points, +0.0% to win" in explain(advice, "champion")


@pytest.mark.parametrize(
    "move", ["discard B3, take W", "I discard blue 3 and take W2", "B3 discard W", "{card: b3, to: discard, draw: w}"]
)
def test_an_idea_is_typed_freely(move):
    assert typed.read(f"{TYPED}move: {move}".encode())[typed.IDEA] == {"card": "B3", "to": "discard", "draw": "W"}


def test_a_typed_position_is_checked_against_its_deck_and_its_idea():
    with pytest.raises(CardlabError, match=r"deck is given as 39, .* leaves 40 in it: a card is missing"):
        cardlab.advise(TYPED + "deck: 39")
    with pytest.raises(CardlabError, match="move: the red pile is empty"):
        cardlab.advise(TYPED + "move: play R8, take R")


def test_a_saved_game_and_its_export_get_the_same_review(cli):
    saved = json.loads((DATA / "v1" / "game.json").read_text())
    Path("short.json").write_text(json.dumps(saved | {"moves": saved["moves"][:4]}))
    Path("short.txt").write_text(cli("export", "short.json")[1])
    first, second = (json.loads(cli("review", name, "--json")[1]) for name in ("short.json", "short.txt"))
    assert first == second and [row["turn"] for row in first["moves"]] == [1, 3]


def test_a_log_can_take_a_game_up_in_the_middle():
    followed = read_log(TYPED + "rounds: 3\nround: 2\nlead: -7\nI play R8, take W")
    again = read_log(write_log(followed))
    assert tables(again) == tables(followed) and tables(again)[-1]["score"] == [-7 - 5, -34]


@pytest.mark.parametrize(
    ("position", "move", "expected"),
    [
        (
            POSITION,
            "R8 expedition B",
            [
                "Higher red cards still unseen: R9 R10.",
                "It shuts out R7 in your hand and R5 R6 unseen.",
                "You take B7 in their sight, and uncover B2.",
                "Then you hold 0 cards for your expeditions, with 19 turns left if both draw from the deck.",
            ],
        ),
        (
            POSITION | {"theirs": ["Yx", "Y2"]},
            "Y10 discard deck",
            [
                "They could play Y10 for 20 points.",
                "Then you hold 2 cards for your expeditions, with 18 turns left if both draw from the deck.",
            ],
        ),
        (POSITION | {"theirs": ["G6"]}, "G5 discard deck", ["They cannot play G5: their green has reached 6."]),
        (
            POSITION | {"theirs": ["Gx"]},
            "Gx discard deck",
            ["They could play Gx, and their green would count 3 times."],
        ),
        (POSITION, "W2 discard deck", ["They have not started white, and could with W2."]),
        (
            last_card("G9 R10 W2 W3 W4 W5 W6 W7", "Gx G8", ""),
            "G9 expedition deck",
            ["The deck's last card ends the round; this move changes your score by +18."],
        ),
    ],
)
def test_facts_are_counted_from_the_position(position, move, expected):
    game, state = LostCities.read_position(position)
    made = game.read_move(state[0], dict(zip(("card", "to", "draw"), move.split(), strict=True)))
    assert facts(state[0], made)[: len(expected)] == expected
