import datetime
import json
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from cardlab.games.blackjack import views
from cardlab.grading.reader import formats
from tests.blackjack.strategies import DEALERS, HARD, SHORT, SOFT, STAY_FROM_15, TEXTBOOK, labelled, table, write
from tests.helpers import DATA, QUICK, ROOT

CHARTS = {
    "H16 S18": labelled("H{}", "S{}"),
    "hard 16, soft 18": labelled("hard {}", "Soft {}"),
    "ranges": table(SHORT),
    "words for ranges": table(
        [("11 or less", HARD[5]), *SHORT[1:3], ("≥17", HARD[17]), ("soft 13 to 17", SOFT[13]), ("A-7", SOFT[18])]
    ),
    "ace first, as 11, and T": table([(label, m[-1] + m[:-1]) for label, m in SHORT], ["11", *"23456789T"]),
    "cells in words": table([(label, ["Hit" if m == "H" else " stand" for m in moves]) for label, moves in SHORT]),
    "title, gaps, legend": [
        ["My chart (dealer stands on soft 17)"],
        [],
        ["", "Dealer's card"],
        *table(SHORT),
        [],
        ["H", "Hit"],
    ],
    "sections": [["Hard totals"], *table(HARD.items()), ["Soft totals"], *table(SOFT.items())],
    "sections under one header": [*table(HARD.items()), ["Soft"], *table(SOFT.items())[1:]],
    "side by side": [
        ["Hard", *DEALERS, "", "Soft", *DEALERS],
        *([t, *HARD[t], "", t, *SOFT[t]] for t in range(12, 22)),
    ],
    "transposed": list(zip(*table(SHORT), strict=True)),
    "cards in words": table(SHORT, ["Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Ace"]),
    "16H 18S": labelled("{}H", "{}S"),
    "both totals of a soft hand": table([*HARD.items(), *((f"{t - 10}/{t}", m) for t, m in SOFT.items())]),
    "soft hands by their other card": [*table(HARD.items()), ["Soft"], *([t - 11, *SOFT[t]] for t in range(13, 21))],
    "moves by number": table([(label, [int(m == "H") for m in moves]) for label, moves in SHORT]),
    "a legend of numbers": [["0 = hit, 1 = stand"], *table([(h, [int(m == "S") for m in ms]) for h, ms in SHORT])],
    "a legend in cells": [*table([(h, ms.replace("S", "X")) for h, ms in SHORT]), ["X", "Stand"], ["H", "Hit"]],
    "no header": table(SHORT)[1:],
    "a data frame's index": [["", "hand", *DEALERS], *([n, *row] for n, row in enumerate(table(SHORT)[1:]))],
    "pairs in many spellings": table(
        [*SHORT, *((pair, "P" * 10) for pair in ("1111", "22", "33", "P8", "P7,7", "(6, 6)", "pair_9", "4s"))]
    ),
    "pairs by their total": [*table(SHORT), ["Pairs"], *([total, *"P" * 10] for total in (4, 16, 18))],
    "a heading with an explanation": [*table(HARD.items()), ["Soft totals: the ace is 11"], *table(SOFT.items())],
}


@pytest.mark.parametrize("name", CHARTS)
def test_forms_of_the_textbook_chart(grade, name):
    assert grade(write(CHARTS[name]))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


@pytest.mark.parametrize(
    "prose",
    ["Never split tens", "Rules: double, split", "Pairs", "soft hands are the hard part", "Soft 17: the dealer stays"],
)
def test_prose_never_changes_how_a_row_is_read(grade, prose):
    rows = table(SHORT)
    for at in (0, 1, 3):
        assert grade(write([*rows[:at], [prose], *rows[at:]]))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


REFUSED = {
    "matlab_21x2.csv": "--columns stay,hit",
    "state_is_an_index.csv": "'state' runs from 0 to 199",
    "stay_column_missing.csv": "none for stay",
}


@pytest.mark.parametrize("path", sorted((DATA / "strategies").glob("*_*")), ids=lambda path: path.name)
def test_the_sample_files(grade, path):
    result = grade(*sorted(path.iterdir())) if path.is_dir() else grade(path)
    if path.name in REFUSED:
        assert REFUSED[path.name] in result
    else:
        assert result["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
        assert ("Gymnasium's order" in str(result["notes"])) == path.name.startswith(("tuple", "gym"))


def test_columns_settles_the_order(grade):
    path = DATA / "strategies" / "matlab_21x2.csv"
    assert grade(path, "--columns", "stay,hit")["exact_value"] == pytest.approx(STAY_FROM_15, abs=1e-9)
    assert grade(path, "--columns", "hit,stand")["exact_value"] < -0.5
    assert "did you mean stay" in grade(path, "--columns", "stai,hit")
    ace_first = write([[label, moves[-1], *moves[:-1]] for label, moves in SHORT])
    assert grade(ace_first, "--columns", "A,2,3,4,5,6,7,8,9,10")["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def test_files_that_disagree_are_both_named(grade):
    first, second = write(table(SHORT), name="a.csv"), write(table([("16", "S" * 10)]), name="b.csv")
    assert "b.csv: line 4 of a.csv and line 2 disagree" in grade(first, second)


def test_a_far_cell_does_not_widen_a_workbooks_rows():
    book = openpyxl.Workbook()
    for row in table(SHORT):
        book.active.append(row)
    for row in range(10, 1000):
        book.active.cell(row, 16384).number_format = "0.0"
    book.save("wide.xlsx")
    tracemalloc.start()
    (grid,) = formats.load(Path("wide.xlsx"), None).values()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(grid) == 8 and peak < formats.MAX_BYTES + 10e6  # Rows of the full width would take 130 MB.


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16"), (",", "cp1252")])
def test_separators_and_encodings(grade, delimiter, encoding):
    result = grade(write([["Stratégie, v2"], *table(SHORT)], delimiter, encoding))
    assert result["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    assert any("hard 4" in note for note in result["notes"]) and any("soft 12" in note for note in result["notes"])


def test_an_unquoted_comma_in_a_label(grade):
    Path("typed.csv").write_text("\n".join(",".join(row) for row in table(SHORT)))
    assert grade("typed.csv")["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def test_a_workbook_with_two_sheets_and_a_range_turned_into_a_date(grade):
    book = openpyxl.Workbook()
    book.active.title = "Hard"
    for row in table([(datetime.date(2024, 5, 11), HARD[5]), (12.0, HARD[12]), *SHORT[2:4]], [*range(2, 12)]):
        book.active.append(row)
    soft = book.create_sheet("Soft")
    for row in table(SOFT.items()):
        soft.append(row)
    book.save("chart.xlsx")
    result = grade("chart.xlsx")
    assert result["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9) and any(
        "5-11" in note for note in result["notes"]
    )


def test_a_casino_chart_falls_back_and_says_so(grade, cli):
    result = grade(ROOT / "examples" / "casino_chart.csv")
    assert result["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    assert all(word in " ".join(result["notes"]) for word in ("doubling", "surrender", "splitting"))
    assert grade(ROOT / "examples" / "casino_chart.csv", "--decks", "infinite")["regret"] == pytest.approx(0, abs=1e-12)
    assert "costliest cells" in cli("grade", ROOT / "examples" / "casino_chart.csv")[1]


def test_the_costliest_cell_is_the_planted_one(grade):
    result = grade(write(table([*SHORT[:3], ("17-19", HARD[17]), ("20", "SSSSSSSSHS"), *SHORT[4:]])))
    assert (result["costliest"][0]["cell"], result["costliest"][0]["advice"]) == ("hard 20 against 10", "stay")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (table(SHORT[:2] + SHORT[3:]), "no row for hard 13-16"),
        (table(SHORT[2:]), "no row for hard 4-12"),
        (table([(f"hard {t}", m) for t, m in HARD.items()]), "no rows for soft"),
        (table([*SHORT, ("16", "S" * 10)]), "line 4 and line 9 disagree about total 16 against A"),
        (table([*SHORT[:1], ("12", "HHSS?HHHHH"), *SHORT[2:]]), "12 against 6 is '?'"),
        (table([*SHORT[:1], ("12", "HHSSSHHHH"), *SHORT[2:]]), "12 against A is empty"),
        ([table(SHORT)[0], *(["", *row[1:]] for row in table(SHORT)[1:])], "line 2 has moves, but names no hand"),
        (table([*SHORT, ("sixteen", HARD[16])]), "'sixteen' is not a hand"),
        ([row[:-1] for row in table(SHORT)], "no column for A"),
        ([["total", "hit", "stay"], *([t, 0, 1] for t in range(4, 22) if t != 14)], "no values for total 14"),
        ([["total", "hit", "stay"], [12, "x", 1]], "line 2: the value of hit is 'x'"),
        ([["total", "count", "hit", "stay"], [12, 0, 0, 1], [12, 1, 1, 0]], "not understood: count"),
        ([[total, 0.1, 0.2] for total in range(4, 22)], "no header"),
        (table([*((h, ["ST" if m == "S" else m for m in ms]) for h, ms in SHORT), ("8,8", "S" * 10)]), "S and ST"),
        (table([(label, [1 + (m == "H") for m in moves]) for label, moves in SHORT]), "--columns stay,hit"),
        (table([*SHORT[:1], ("12", "HHSSPHHHHH"), *SHORT[2:]]), "only a pair splits"),
        ([["", *DEALERS, "K"], *([h, *moves, "H"] for h, moves in SHORT)], "line 5 disagrees with itself"),
        ([["Summe", "Geber", "Ziehen", "Halten"], *([16, d, 0.1, 0.2] for d in range(1, 11))], "--columns"),
    ],
)
def test_what_is_missing_or_unclear_is_named(grade, rows, message):
    assert message in grade(write(rows))


def test_a_students_q_table(grade):
    rows = [["Q after 1e6 games"], ["Player total", "Q(stand)", "Q(hit)"]]
    rows += [[total, "-0,5", "−0,25" if total < 15 else "-7,5E-1"] for total in range(12, 22)]
    result = grade(write(rows, ";"))
    assert result["exact_value"] == pytest.approx(STAY_FROM_15, abs=1e-9) and "4-11" in result["notes"][0]


@pytest.mark.parametrize("overrides", [*(f"game.state={state}" for state in views.PARTS), "agent=ppo"])
def test_a_trained_policy_reads_back_to_the_same_value(grade, cli, overrides):
    cli("train", *QUICK, overrides, "out=run")
    assert grade("run/policy.csv")["exact_value"] == json.loads(Path("run/metrics.json").read_text())["exact_value"]
