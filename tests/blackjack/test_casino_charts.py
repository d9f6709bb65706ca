"""Charts with doubles, splits and surrender."""

import json
from pathlib import Path

import pandas as pd
import pytest

import cardlab
from cardlab.grading.reader.reading import read_chart
from tests.blackjack.strategies import HARD, SOFT, write
from tests.helpers import ROOT


def test_a_casino_chart_keeps_its_codes_in_every_form():
    cells = read_chart([ROOT / "examples" / "casino_chart.csv"]).cells
    some = [("hard", 4, 0), ("hard", 11, 9), ("hard", 16, 9), ("soft", 18, 2), ("soft", 21, 0), ("pair", 7, 0)]
    assert [cells[key] for key in some] == ["H", "D", "R", "Ds", "S", "P"] and len(cells) == (18 + 10 + 9) * 10

    rows = [(kind, number + (kind == "pair"), dealer + 1, code) for (kind, number, dealer), code in cells.items()]
    assert read_chart(write([("hand_type", "total", "dealer", "action"), *rows])).cells == cells
    tree = {}
    for kind, number, dealer, code in rows:
        tree.setdefault(kind, {}).setdefault(number, {})[dealer] = code
    assert read_chart(tree).cells == cells
    ranks = {"H": (1, 2, 0, 0, 0), "S": (2, 1, 0, 0, 0), "D": (1, 2, 3, 0, 0), "Ds": (2, 1, 3, 0, 0)}
    ranks |= {"P": (1, 2, 0, 3, 0), "R": (1, 2, 0, 0, 3)}
    header = ["kind", "total", "dealer", "stay", "hit", "double", "split", "surrender"]
    ranked = read_chart(pd.DataFrame([(*row[:3], *ranks[row[3]]) for row in rows], columns=header))
    assert ranked.cells == {cell: "Dh" if code == "D" else code for cell, code in cells.items()}


def test_a_pair_that_is_not_split_is_played_by_its_total():
    chart = {
        "hard": HARD,
        "soft": SOFT,
        "pairs": {"9,9": list("YYYYYNYYNN"), "4,4": ["N"] * 3 + ["Y/N"] * 2 + ["N"] * 5},
    }
    cells = read_chart(chart).cells
    assert [cells["pair", card, dealer] for card, dealer in ((8, 5), (8, 6), (3, 4), (3, 1))] == ["P", "S", "Ph", "H"]


def test_each_games_flags_need_that_game(grade):
    chart = ROOT / "examples" / "casino_chart.csv"
    assert "--no-double-after-split is a rule of the casino's game" in grade(chart, "--no-double-after-split")
    assert "--natural is no rule of the casino's game" in grade(chart, "--casino", "--natural", "pays")


def test_the_printed_casino_chart_reads_back_to_its_value(grade, cli):
    rules = [
        "--decks",
        "infinite",
        "--surrender",
        "--no-double-after-split",
        "--max-hands",
        2,
        "--blackjack-pays",
        "6:5",
    ]
    printed = json.loads(text := cli("chart", *rules, "--json")[1])
    for path, content in (("best.csv", cli("chart", *rules)[1]), ("best.json", text)):
        Path(path).write_text(content, "utf-8")
        result = grade(path, "--casino", *rules)
        assert (result["exact_value"], result["rules"]) == (printed["exact_value"], printed["rules"])
    assert result.keys() == grade("best.csv").keys()
    assert cardlab.grade("optimal", casino=True, decks="infinite")["exact_value"] == pytest.approx(
        -0.00511734, abs=1e-8
    )
