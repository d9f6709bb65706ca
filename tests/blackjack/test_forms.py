"""One casino chart in the forms that people save it in. Every form must give the same moves, or the true cause."""

import json
import re
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import cardlab
from cardlab.games.blackjack import hands
from cardlab.games.casino import rules, spots
from cardlab.games.casino.charts import moves_of
from cardlab.grading.reader.reading import read_chart
from tests.blackjack.strategies import DEALERS, TEXTBOOK, write
from tests.helpers import DATA

FORMS = DATA / "strategies" / "forms"
CONTROL, WITH_SURRENDER = -0.004059, -0.003332
HEADER, *ROWS = (line.split(",") for line in (FORMS / "control.csv").read_text().splitlines())
HARD, SOFT, PAIRS = ROWS[:10], ROWS[10:17], ROWS[17:]
KINDS = {
    "hard": {row[0]: row[1:] for row in HARD},
    "soft": {str(11 + int(row[0][1])): row[1:] for row in SOFT},
    "pairs": {row[0].split("-")[0]: row[1:] for row in PAIRS},
}
SURRENDERS = {"15": "........R.", "16": ".......RRR"}


def moves(source, **options):
    return moves_of(read_chart(source, **options).cells, rules.Rules(surrender=True))


def same(source, control="control.csv", **options):
    return np.array_equal(moves(source, **options), moves(FORMS / control))


def typed(rows, name="chart.csv"):
    """Without quotes, so that a label with a comma falls into two cells."""
    Path(name).write_text("\n".join(",".join(row) for row in rows))
    return name


def relabelled(hard, soft, pair):
    rows = [[hard.format(total), *row] for total, row in KINDS["hard"].items()]
    rows += [[soft.format(total, int(total) - 11), *row] for total, row in KINDS["soft"].items()]
    totals = {card: 22 if card == "A" else 2 * int(card) for card in KINDS["pairs"]}
    return rows + [[pair.format(card, totals[card]), *row] for card, row in KINDS["pairs"].items()]


def workbook(sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save("chart.xlsx")
    return "chart.xlsx"


CASINO = {"game": "casino"}
SURRENDER = {"game": "casino", "surrender": True}


@pytest.mark.parametrize(
    ("name", "options", "value"),
    [
        ("control.csv", CASINO, CONTROL),
        ("kind_then_total.csv", CASINO, CONTROL),
        ("colon_pairs.csv", CASINO, CONTROL),
        ("split_prefix.csv", CASINO, CONTROL),
        ("pair_P_unquoted.csv", CASINO, CONTROL),
        ("values_beside_chart.csv", CASINO, CONTROL),
        ("axes_and_grid.json", CASINO, CONTROL),
        ("chart_and_workings.xlsx", CASINO, CONTROL),
        ("nested_with_nulls.json", CASINO | {"sheet": "tables"}, CONTROL),
        ("nested_with_nulls.json", CASINO, CONTROL),
        ("control_surrender.csv", SURRENDER, WITH_SURRENDER),
        ("surrender_as_U.csv", SURRENDER, WITH_SURRENDER),
        ("surrender_block.csv", SURRENDER, WITH_SURRENDER),
        ("codes_to_8.csv", SURRENDER, WITH_SURRENDER),
        ("totals_0_to_20.csv", {}, -0.051488),
        ("padded_to_21.csv", {}, -0.051488),
        ("score_dealer.csv", {}, -0.042806),
    ],
)
def test_a_sample_has_its_value(name, options, value):
    assert cardlab.grade(FORMS / name, **options)["exact_value"] == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_labels.csv", r"line 1: the row has moves but no label.*\nIt was read as a chart"),
        ("prefix_n_a_s.csv", r"line 1: 'n8' is not a hand.*\nIt was read as a chart"),
        ("list_of_choices.json", r"entry 9X3 has several moves, \['double', 'hit'\]"),
        ("count_in_key.json", r"part 3 of a state, which holds \['-1', '0', '1'\].*\nIt was read as a table"),
        ("mixed_key_lengths.json", r"keys have two lengths: .* has 4 parts, but .* has 5"),
    ],
)
def test_a_sample_is_refused_with_the_true_cause(name, cause):
    with pytest.raises(cardlab.CardlabError, match=cause):
        read_chart(FORMS / name)


LABELS = [
    *(("{}", f"A{mark}{{1}}", f"{{0}}{mark}{{0}}") for mark in ("", *":|+&/;_ ,.", " - ", ", ", " & ")),
    ("{}", "{1}:A", "{0} and {0}"),
    ("H{}", "S{}", "P{}"),
    ("h-{}", "s-{}", "p-{}"),
    ("{}-hard", "{}-soft", "{}-pair"),
    ("Hard: {}", "Soft: A,{1}", "Split: {0},{0}"),
    ("hard_{}", "soft_{}", "splits_{}"),
    ("{}H", "{}S", "{}P"),
    ("{}", "a{}", "pair {0}/{0}"),
    ("Hard {}", "Soft {1}", "Pair {1}"),
    ("total {}", "Ace-{1}", "Pair of {}s"),
    ("hard,{}", "soft,{}", "split,{}"),
    ("H,{}", "S,{}", "P,{}"),
    ("{},Hard", "{},Soft", "{},Pair"),
]


@pytest.mark.parametrize("forms", LABELS, ids=" ".join)
def test_a_label_is_a_kind_word_and_cards_with_any_separator(forms):
    rows = relabelled(*forms)
    assert same(write([HEADER, *rows]))
    assert same(typed([["kind"] * forms[0].count(",") + HEADER, *rows]))
    assert same(write(rows, ";"))


def test_pairs_that_a_spreadsheet_took_for_dates_or_times():
    dates = dict(zip(DEALERS, ("Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct"), strict=False))
    for form in (lambda card: f"{card}-{dates[card]}", lambda card: f"{card:0>2}:{card:0>2}:00"):
        pairs = [["AA" if card == "A" else form(card), *row] for card, row in KINDS["pairs"].items()]
        assert same(write([HEADER, *HARD, *SOFT, *pairs]))


@pytest.mark.parametrize("figure", ["-0.25", "12%", "1520"])
def test_figures_beside_a_chart_are_left_out(figure):
    chart = [HEADER, *ROWS]
    figures = [HEADER, *([row[0], *[figure] * 10] for row in ROWS)]
    for first, second in ((chart, figures), (figures, chart)):
        assert same(write([*first, [], *second]))
        assert same(write([[*left, "", *right] for left, right in zip(first, second, strict=True)]))
        assert same(write([[*left, *right[1:]] for left, right in zip(first, second, strict=True)]))
        assert same(workbook({"Notes": [["decks", 6], ["by hand"]], "One": first, "Two": second}))
    with pytest.raises(cardlab.CardlabError, match="no moves stand under the dealer's cards"):
        read_chart(write(figures))


@pytest.mark.parametrize(("yes", "no"), [("SUR", ""), ("R", "-"), ("Y", "N"), ("yes", ""), ("U", "")])
def test_surrender_in_a_block_of_its_own(yes, no):
    block = [[total, *(yes if cell == "R" else no for cell in row)] for total, row in SURRENDERS.items()]
    chart, control = [HEADER, *ROWS], "control_surrender.csv"
    assert same(write([["Late surrender"], HEADER, *block, [], *chart]), control)
    assert same(write([*chart, ["Surrender"], *block]), control)
    assert same(workbook({"Chart": chart, "Surrender": [HEADER, *block]}), control)
    assert same([write(chart), write([HEADER, *block], name="surrender.csv")], control)
    assert same(KINDS | {"surrender": {row[0]: [cell or None for cell in row[1:]] for row in block}}, control)


def test_a_surrender_falls_back_on_the_hands_other_row():
    block = [[hand, *[""] * 9, "R"] for hand in ("17", "8,8")]
    cells = read_chart(write([HEADER, *ROWS, ["Surrender", *DEALERS], *block])).cells
    assert (cells["hard", 17, 0], cells["pair", 7, 0], cells["pair", 7, 9]) == ("Rs", "Rp", "P")


def test_axes_beside_a_grid():
    def with_axes(turn):
        return {
            kind: {"upcards": DEALERS[::-1], "rows": list(rows), "grid": turn([row[::-1] for row in rows.values()])}
            for kind, rows in KINDS.items()
        }

    assert same(with_axes(list))
    turned = with_axes(lambda grid: np.transpose(grid).tolist())
    assert same(turned, columns="dealer,total")
    with pytest.raises(cardlab.CardlabError, match="--columns dealer,total"):
        read_chart(turned)


def test_a_null_goes_by_the_total_and_the_dealers_cards_may_be_listed():
    pairs = {card: [move if move == "P" else None for move in row] for card, row in KINDS["pairs"].items()}
    kinds = KINDS | {"pairs": pairs}
    backwards = {kind: {hand: row[::-1] for hand, row in rows.items()} for kind, rows in kinds.items()}
    Path("chart.json").write_text(json.dumps({"dealer": DEALERS[::-1], "strategy": backwards}))
    assert same("chart.json")
    assert same({k: {h: dict(zip(DEALERS, row, strict=True)) for h, row in rows.items()} for k, rows in kinds.items()})
    assert same(write([HEADER, *HARD, *SOFT, *([f"{card},{card}", *row] for card, row in pairs.items())]))


@pytest.mark.parametrize("key", ["{}X{}", "{} vs {}", "{}_{}", "{},{}"])
def test_a_key_that_is_a_hand_and_the_dealers_card(key):
    rows = relabelled("{}", "{}S", "{0},{0}")
    assert same({key.format(hand, d): [move] for hand, *row in rows for d, move in zip(DEALERS, row, strict=True)})


def test_numbers_for_moves_follow_the_legend():
    numbers = {"H": "0", "S": "9", "D": "6", "P": "8"}
    chart = [HEADER, *([hand, *map(numbers.get, row)] for hand, *row in ROWS)]
    assert same(write([["0", "Hit"], ["9", "Stand"], ["6", "Double"], ["8", "Split"], *chart]))
    with pytest.raises(cardlab.CardlabError, match="which moves the numbers 6, 8 stand for"):
        read_chart(write([["0: hit, 9: stand"], *chart]))


@pytest.mark.parametrize(("first", "ace"), [(0, 1), (0, 11), (1, 1), (1, 11)])
def test_columns_that_pad_the_dealers_cards(first, ace):
    cards, columns = [*range(2, 11), ace], range(first, 22)
    rows = [[hand, *map(dict(zip(cards, row, strict=True)).get, columns)] for hand, *row in ROWS]
    assert same(write([["", *columns], *rows]))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([ROWS[-1], HEADER, *ROWS[:-1]], "line 1 has moves that stand under none"),
        ([HEADER, *([*row, "", "x", *row[1:]] for row in ROWS)], "line 2 has moves that stand under none"),
        ([HEADER, *ROWS, ["86", *"H" * 10]], "'86' is not a hand"),
        ([HEADER, *ROWS, ["S8", *"P" * 10]], "S8 against A is 'P'; only a pair splits"),
        ([HEADER, *ROWS, ["late 16", *[""] * 9, "R"]], "'late 16' is not a hand"),
        ([HEADER, *ROWS[:17], ROWS[17][:-1]], "2-2 against A is empty"),
        ([HEADER, *ROWS[:11], ["B3", *"H" * 10]], "It was read as a chart with rows for hard 8-17; soft 13."),
    ],
)
def test_no_row_is_dropped_unread(rows, cause):
    with pytest.raises(cardlab.CardlabError, match=re.escape(cause)):
        read_chart(write(rows))


def test_a_named_table_of_moves_is_not_dropped():
    with pytest.raises(cardlab.CardlabError, match=r"disagree.* about hard 16 against 2"):
        read_chart(KINDS | {"extra": {"16": ["H"] * 10}})
    with pytest.raises(cardlab.CardlabError, match="'double' holds moves"):
        read_chart(KINDS | {"double": {"11": [1] * 10}})


def test_a_row_for_two_cards_and_a_second_choice_are_played_as_written():
    soft = [[hand, *("Dh" if move == "D" else move for move in row)] for hand, *row in SOFT]
    cells = read_chart(write([HEADER, *HARD, *soft, ["10,2", *"H" * 10], ["4,4", *["Ps"] * 10]])).cells
    played = moves_of(cells, rules.Rules(double_after_split=False))

    def against_4(*cards):
        hand = np.flatnonzero((np.bincount(np.array(cards) - 1, minlength=10) == hands.COUNTS).all(axis=1))
        return played[(hand == spots.HAND) & (spots.STAGE == spots.UNSPLIT), 3].item()

    assert (against_4(10, 2), against_4(9, 3)) == (rules.HIT, rules.STAY)
    assert (against_4(1, 7), against_4(1, 3, 4), against_4(4, 4)) == (rules.DOUBLE, rules.HIT, rules.STAY)


@pytest.mark.parametrize("title", ["{mine}", "[draft]", "{mine} v2", "chart = {best}"])
def test_a_title_in_brackets_is_no_json(title):
    assert cardlab.grade(write([[title], HEADER, *ROWS]))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def test_a_workbook_of_millions_of_empty_cells_is_refused_in_little_memory():
    with zipfile.ZipFile(workbook({"Chart": [HEADER]})) as small, zipfile.ZipFile("wide.xlsx", "w", 8) as wide:
        for name in small.namelist():
            wide.writestr(name, small.read(name).replace(b"</row>", b"<c/>" * 26_000_000 + b"</row>"), compresslevel=1)
    tracemalloc.start()
    with pytest.raises(cardlab.CardlabError, match="over a million cells"):
        read_chart("wide.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


def test_only_blackjack_is_graded():
    assert cardlab.grade(FORMS / "control.csv", game="blackjack")["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    with pytest.raises(cardlab.CardlabError, match="not those of 'lostcities'"):
        cardlab.grade(FORMS / "control.csv", game="lostcities")
