import csv
import datetime
import json
from pathlib import Path

import openpyxl
import pytest

from cardlab.games.blackjack import views
from tests.helpers import QUICK, ROOT

TEXTBOOK, STAY_FROM_15 = -0.042806125, -0.074395194
DEALERS = [*"23456789", "10", "A"]
HARD = dict.fromkeys(range(4, 12), "H" * 10) | {12: "HHSSSHHHHH"} | dict.fromkeys(range(13, 17), "SSSSSHHHHH")
HARD |= dict.fromkeys(range(17, 22), "S" * 10)
SOFT = dict.fromkeys(range(12, 18), "H" * 10) | {18: "SSSSSSSHHH"} | dict.fromkeys(range(19, 22), "S" * 10)
SHORT = [("5-11", HARD[5]), ("12", HARD[12]), ("13-16", HARD[13]), ("17+", HARD[17])]
SHORT += [("A2-A6", SOFT[13]), ("A,7", SOFT[18]), ("A,8+", SOFT[19])]


def table(rows, dealers=DEALERS):
    return [["", *dealers], *([label, *moves] for label, moves in rows)]


def labelled(hard, soft):
    return table(
        [(hard.format(t), m) for t, m in HARD.items()] + [(soft.format(t, t - 11), m) for t, m in SOFT.items()]
    )


def write(rows, delimiter=",", encoding="utf-8"):
    with Path("chart.csv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return "chart.csv"


@pytest.fixture
def grade(cli):
    def run(path, *flags):
        status, out, err = cli("grade", path, "--json", *flags)
        return err if status else json.loads(out)

    return run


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
}


@pytest.mark.parametrize("name", CHARTS)
def test_forms_of_the_textbook_chart(grade, name):
    assert grade(write(CHARTS[name]))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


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
        (table([*SHORT, ("sixteen", HARD[16])]), "'sixteen' is not a hand"),
        ([row[:-1] for row in table(SHORT)], "no column for A"),
        ([["total", "hit", "stay"], *([t, 0, 1] for t in range(4, 22) if t != 14)], "no values for total 14"),
        ([["total", "hit", "stay"], [12, "x", 1]], "line 2: the value of hit is 'x'"),
        ([["total", "ace", "hit", "stay"], [12, 0, 0, 1], [12, 1, 1, 0]], "not understood: ace"),
        ([[4, 0.1, 0.2], [5, 0.1, 0.2]], "no header"),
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
