"""What every command shares: numbers as people type them, and output in any encoding."""

import io
import json
import sys
from pathlib import Path

import pytest

from cardlab.cli import main
from cardlab.cli.parser import parse
from cardlab.core.exits import user_errors
from tests.helpers import POSITION


@pytest.mark.parametrize("text", ["4000", "4e3", "4_000", "4,000", "4000.0", " 4000 "])
def test_a_count_is_read_however_it_is_written(text):
    deals = parse(["arena", "random", "--deals", text]).deals
    assert deals == 4000 and type(deals) is int


def test_the_ends_of_a_range_are_inside_it_and_exact():
    arguments = parse(["arena", "random", "--seed", str(2**63 - 1), "--timeout", "0.01"])
    assert (arguments.seed, arguments.timeout) == (2**63 - 1, 0.01)


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--deals", "1e12", "must be from 1 to 1,000,000"),
        ("--deals", "1e999999999", "must be from 1 to 1,000,000"),
        pytest.param("--deals", "9" * 5000, "must be from 1 to 1,000,000", id="5000 digits"),
        ("--deals", "inf", "must be from 1 to 1,000,000"),
        ("--deals", "2.5", "must be a whole number"),
        ("--deals", "2,5", "must be a number"),
        ("--deals", "many", "must be a number"),
        ("--seed", "-1", "must be from 0"),
        ("--timeout", "nan", "must be a number"),
        ("--at-least", "55%", "must be a number from 0 to 1"),
    ],
)
def test_a_bad_number_is_refused_with_its_cause(cli, flag, text, cause):
    status, _, err = cli("arena", "random", "random", flag, text)
    assert status == 2 and f"{flag}: {cause}" in err and len(err) < 200


def output_in(encoding, monkeypatch):
    raw = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw, encoding, newline="\n"))
    return raw


@pytest.mark.parametrize(
    ("encoding", "printed"),
    [("ascii", r"-4 +/-1 x2 \xe9 \udcff"), ("cp1252", r"-4 ±1 ×2 é \udcff"), ("utf-8", r"−4 ±1 ×2 é \udcff")],
)
def test_only_what_the_outputs_encoding_lacks_is_spelled_otherwise(monkeypatch, encoding, printed):
    raw = output_in(encoding, monkeypatch)
    with user_errors():
        print("−4 ±1 ×2 é \udcff")
    assert raw.getvalue().decode(encoding) == printed + "\n"


def test_advice_in_ascii_is_plain(monkeypatch):
    Path("position.json").write_text(json.dumps(POSITION))
    raw = output_in("ascii", monkeypatch)
    assert main(["advise", "position.json"]) == 0
    assert b"+/-" in raw.getvalue() and b"\\" not in raw.getvalue()
