"""The textbook chart, and ways to write it down."""

import csv
from pathlib import Path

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


def write(rows, delimiter=",", encoding="utf-8", name="chart.csv"):
    with Path(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def letter(total, dealer, soft):
    """The dealer's card is from 1 (ace) to 10."""
    return (SOFT if soft else HARD).get(total, "S" * 10)[dealer - 2]
