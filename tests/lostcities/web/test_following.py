"""What a person enters stays: remarks, edits and the mover. What cannot have happened is refused."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardlab
from cardlab import CardlabError
from cardlab.games.lostcities import LostCities
from cardlab.lostcities.records.log import read_log
from cardlab.lostcities.records.record import write_log
from cardlab.lostcities.records.saved import SavedGame
from tests.lostcities.web.calls import SAVED, connect, log_of, post, upload

CARDS = ["Y10", "W2", "B3", "Gx", "G5", "G9", "R7", "R8"]
HAND = f"hand: {' '.join(CARDS)}\n"
RULES = "suits: 5\nrounds: 1\n"
REMARKED = f"""# Tuesday: club night
{RULES}{HAND.strip()}  # a fair hand
they discard B7, draw
# Here I thought: für lange Zeit
I play R7, draw Y4  # too early? # yes
they play Yx, take B7  // quick
# tea
"""


@pytest.fixture
def client():
    return connect()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"lead": 30}, "lead is 30, but it counts only earlier rounds, and round 1 has none"),
        ({"rounds": 3, "lead": -1}, "round 1 has none"),
        ({"rounds": 3, "round": 2, "lead": 831}, "cannot have given more than 830"),
        ({"opponent_known": ["Y6"]}, "opponent_known .* no turn can have been played"),
        ({"opponent_known": ["Y6"], "mine": ["R2"]}, "the piles and their expeditions are empty"),
    ],
)
def test_a_position_that_no_play_can_reach_is_refused_everywhere(client, fields, message):
    position = {"game": "lostcities", "hand": CARDS, **fields}
    log = "".join(f"{key}: {value}\n" for key, value in position.items())
    for refused in (
        lambda: LostCities.read_position(position),
        lambda: cardlab.advise(position),
        lambda: cardlab.advise(log),
        lambda: cardlab.advise(log + "I play R7, draw Y4\nthey discard B7, draw"),
    ):
        with pytest.raises(CardlabError, match=message):
            refused()
    assert re.search(message, client.post("/api/advice", json={"position": position}).json()["error"])
    assert re.match(rf"line \d: .*{message}", client.post("/api/logs", json={"log": log}).json()["error"])


def test_playing_on_keeps_the_mover_at_every_turn(client):
    match = write_log(SavedGame.parse(SAVED, "file")).replace("rounds: 1", "rounds: 3")
    for content, turns in [
        (SAVED | {"seat": 1}, 0),
        (SAVED, 1),
        (f"{HAND}mine: R2\nopponent_known: Y6\nthey play Y6, draw", 0),
        (f"{match}{HAND}they play Y3, draw", 50),  # By the rules the player starts this round.
    ]:
        played_on = post(client, upload(client, content).json(), "play-on", turns=turns, level="medium").json()
        assert (played_on["turn"], played_on["mover"]) == (turns, "they")
        assert not upload(client, log_of(client, played_on)).json()["my_turn"]
        answered = post(client, played_on, "reply").json()
        assert answered["my_turn"] and answered["turn"] == turns + 1


def test_a_named_mover_is_kept_to():
    with pytest.raises(CardlabError, match="it is their turn: write it down"):
        cardlab.advise(f"{HAND}mover: they")
    with pytest.raises(CardlabError, match="line 3: you cannot place R7 now: it is their turn"):
        read_log(f"{HAND}mover: they\nI play R7, draw Y4")
    with pytest.raises(CardlabError, match="line 2: mover must be I or they, not 'you'"):
        read_log(f"{HAND}mover: you")


def test_remarks_stay_with_their_turns_through_undo_play_on_a_restart_and_export(client, cli):
    view = upload(client, REMARKED).json()
    assert log_of(connect(), view) == REMARKED == cli("export", f"games/{view['name']}.json")[1]
    view = post(client, view, "log/undo").json()
    assert log_of(client, view) == REMARKED.partition("they play Yx")[0]
    view = post(connect(), view, "log/redo").json()
    played_on = post(client, view, "play-on", level="medium").json()
    post(client, played_on, "move", move=played_on["legal"][0])
    assert log_of(connect(), played_on).replace("level: medium\n", "").startswith(REMARKED + "I ")


@given(st.lists(st.sampled_from(["", "  # beside {}", "\n# below {}", "  # beside {}\n\n// below {}"]), min_size=9))
def test_no_remark_is_lost_or_leaves_its_turn(endings):
    lines = ["", "lead: 0", "hand:", "  " + " ".join(CARDS), "they discard B7, draw", "deck: 43", "I play R7, draw Y4"]
    lines += ["mover: they", "move:"]
    log = "\n".join(line + ending.format(i, i) for i, (line, ending) in enumerate(zip(lines, endings, strict=False)))

    def in_order(text):
        return re.findall(r"(?:beside|below) \d|discard B7|play R7", text)

    written = write_log(read_log(log))
    assert sorted(in_order(written)) == sorted(in_order(log)) and write_log(read_log(written)) == written
    assert in_order(written.partition("they")[2]) == in_order(log.partition("they")[2])


def test_every_edit_can_be_taken_back_also_after_a_restart(client):
    view = post(client, upload(client, REMARKED).json(), "log", log="").json()
    assert view["turn"] == 0 and view["can_undo"]
    view = post(connect(), view, "log/undo").json()
    assert log_of(client, view) == REMARKED
    while view["can_undo"]:
        view = post(client, view, "log/undo").json()
    for _ in range(3):
        view = post(connect(), view, "log/redo").json()
    assert log_of(client, view) == REMARKED

    view = post(client, post(client, view, "log/undo").json(), "log", log=HAND).json()  # Now Redo cannot reach it.
    assert not view["can_redo"] and REMARKED in view["dropped"]
    assert post(client, view | {"at": "stale"}, "log/undo").status_code == 409


def test_a_log_too_large_to_open_again_is_refused_and_nothing_is_lost(client):
    view = upload(client, REMARKED).json()
    assert "shorten its remarks" in post(client, view, "log", log=f"{HAND}# {'ü' * 50_000}").json()["error"]
    assert log_of(client, view) == REMARKED
