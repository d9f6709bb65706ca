"""An assumed order is refused where another usual one makes a clearly better strategy."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import cardlab
from tests.blackjack.strategies import HARD, SHORT, SOFT, TEXTBOOK, letter, table, write
from tests.blackjack.test_tables import ARRAY, FRAME, HITS, Q

BOOK = ARRAY[12:22, 1:]  # [total from 12, dealer's card from the ace, usable ace, move]
ACE_LAST = "2,3,4,5,6,7,8,9,10,A"
LETTERS = {kind: [list(rows[total]) for total in range(21, 11, -1)] for kind, rows in (("hard", HARD), ("soft", SOFT))}

DOUBTFUL = {
    "ace last": (np.roll(BOOK, -1, axis=1), ACE_LAST),
    "usable ace first": (BOOK[:, :, ::-1], "total,dealer,hard,action"),
    "hit first": (BOOK[..., ::-1], "hit,stay"),
    "all three": (np.roll(BOOK, -1, axis=1)[:, :, ::-1, ::-1], f"total,dealer,hard,action,hit,stay,{ACE_LAST}"),
    "dealer first": (BOOK.transpose(1, 0, 2, 3), "dealer,total,soft,action"),
    "move before the ace": (BOOK.transpose(0, 1, 3, 2), "total,dealer,action,soft"),
    "array of moves": (BOOK.argmin(axis=-1), "hit,stay"),
    "totals from 0": (ARRAY[:21, 1:], "0-20"),
    "letters from the top down": (LETTERS, "21-12"),
    "dict of values": ({state: values[::-1] for state, values in Q.items()}, "hit,stay"),
    "dict of moves": ({state: 1 - hits for state, hits in HITS.items()}, "hit,stay"),
    "a flag for hard": ({(t, d, not s): v for (t, d, s), v in Q.items() if t > 11}, "total,dealer,hard"),
    "move in the key": ({(*s, 1 - a): v for s, values in Q.items() for a, v in enumerate(values)}, "hit,stay"),
    "numbered columns": (FRAME.rename(columns={"stay": "q1", "hit": "q0"}), "hit,stay"),
    "chart of numbers": (table([(hand, [int(m == "S") for m in moves]) for hand, moves in SHORT]), "hit,stay"),
    "chart without a header": ([[hand, moves[-1], *moves[:-1]] for hand, moves in SHORT], "A,2,3,4,5,6,7,8,9,10"),
}


def offered(source, **options):
    with pytest.raises(cardlab.CardlabError, match="as assumed") as refusal:
        cardlab.grade(source, **options)
    return {
        columns: float(regret)
        for columns, regret in re.findall(r"--columns (\S+) +\(regret ([\d.]+)", str(refusal.value))
    }


@pytest.mark.parametrize("name", DOUBTFUL)
def test_each_offered_reading_is_graded_and_the_right_one_comes_first(name):
    source, right = DOUBTFUL[name]
    readings = offered(source)
    assert next(iter(readings)) == right
    assert cardlab.grade(source, columns=right)["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    for columns, regret in readings.items():
        assert cardlab.grade(source, columns=columns)["regret"] == pytest.approx(regret, abs=1e-5)


def test_every_format_is_doubted(grade):
    array = np.roll(BOOK, -1, axis=1)
    np.save("q.npy", array)
    Path("q.json").write_text(json.dumps({"Q": array.tolist()}))
    scipy.io.savemat("q.mat", {"Q": array})
    for arguments in (["q.npy"], ["q.json", "--casino"], ["q.mat", "--columns", "stay,hit"]):
        assert f"{ACE_LAST}  (regret 0.00034)" in grade(*arguments)


def test_an_order_that_the_user_or_the_file_gives_is_not_doubted():
    assert cardlab.grade(BOOK[..., ::-1], columns="stay,hit")["regret"] == pytest.approx(0.76, abs=0.01)
    assert cardlab.grade(FRAME.rename(columns={"stay": "hit", "hit": "stay"}))["regret"] > 0.5
    assert cardlab.grade(write(table([(hand, moves[-1] + moves[:-1]) for hand, moves in SHORT])))["regret"] > 0.01


@pytest.mark.parametrize("share", [0.05, 0.2, 0.5])
def test_a_weak_learner_in_the_usual_order_is_graded(share):
    wrong = np.random.default_rng(0).random(BOOK.shape[:-1]) < share
    array = np.where(wrong[..., None], BOOK[..., ::-1], BOOK)
    named = [(t + 12, d + 1, s, *array[t, d, s]) for t, d, s in np.ndindex(wrong.shape)]
    expected = cardlab.grade([("total", "dealer", "soft", "stay", "hit"), *named])["regret"]
    assert cardlab.grade(array)["regret"] == expected > 0.01


def test_a_column_that_counts_from_0_may_be_an_index():
    rows = [(t - 1, d, letter(t, d, False)) for t in range(1, 22) for d in range(1, 11)]
    assert next(iter(offered([("total", "dealer", "action"), *rows]))) == "1-21"


def test_an_array_padded_at_the_end_needs_no_advice():
    assert cardlab.grade(np.roll(ARRAY, -1, axis=1))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
