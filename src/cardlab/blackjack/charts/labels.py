"""The words of a chart: row labels such as `A,7` or `13-16`, and cells such as `H` or `Ds`."""

import re
from typing import NamedTuple

from cardlab.blackjack.charts.sheets import MONTHS, card
from cardlab.games.blackjack.hands import ACE
from cardlab.games.blackjack.rules import HIT, STAY

BY_TOTAL = -1  # a pair's cell that leaves the choice to the row of its total
HARD, SOFT, PAIRS = "hard", "soft", "pairs"

_CARD = r"(10|[2-9atjqk])"
_PLAIN = {"h": HIT, "hit": HIT, "draw": HIT, "twist": HIT} | dict.fromkeys(("s", "st", "stay", "stand", "stick"), STAY)
_CASINO = {
    "double": "d|db|dd|dbl|doubledown|double",
    "surrender": "r|su|sr|sur|surr|surrender",
    "split": "p|sp|spl|split|y|yes|y/n|n|no|nosplit|dontsplit|-",
}


class Label(NamedTuple):
    kind: str | None  # hard, soft, or None if the label does not say
    totals: range = range(0)
    cards: tuple[int, int] | None = None  # a row for one two-card hand
    note: str = ""


class Action(NamedTuple):
    move: int
    casino: str = ""  # double, surrender or split, if the cell asks for one
    explicit: bool = True  # whether the cell itself says what to do otherwise


def action(text: str) -> Action | None:
    word = re.sub(r"[\s.*'(),]|if ?(allowed|possible)", "", text.lower())
    if word in _PLAIN:
        return Action(_PLAIN[word])
    for name, pattern in _CASINO.items():
        if match := re.fullmatch(f"(?:{pattern})(?:/|-|or|else|otherwise)?(|{'|'.join(_PLAIN)}|p|d|split)", word):
            if name == "split" or match[1] in ("p", "split"):
                return Action(BY_TOTAL, "split")
            return Action(_PLAIN.get(match[1], HIT), name, match[1] in _PLAIN)
    return None


def section(text: str) -> str | None:
    """The one kind of hand that a heading names."""
    patterns = {HARD: r"\bhard\b|no usable ace", SOFT: r"\bsoft\b|(?<!no )usable ace", PAIRS: r"\b(pairs?|split\w*)\b"}
    text = re.sub(r"\b(hits?|stands?|stays?)( on)?( all)? (soft|hard) 17", "", text.lower())  # a title's house rule
    kinds = [kind for kind, pattern in patterns.items() if re.search(pattern, text)]
    return kinds[0] if len(kinds) == 1 else None


def label(text: str, within: str | None) -> Label | None:
    """A row's label, under a heading of the kind `within`."""
    text = re.sub(r"\b(totals?|hands?)\b|\(.*\)|(?<=\d)[.,]0+$|:", "", text.lower())
    text = re.sub(r"\baces?\b", "a", text).strip()
    if pair := re.fullmatch(rf"pairs? (?:of )?{_CARD}'?s?|{_CARD}'?s", text):
        return _two_cards(*[pair[1] or pair[2]] * 2)
    kind = SOFT if re.search(r"soft|^s ?\d", text) else HARD if re.search(r"hard|^h ?\d", text) else None
    text = re.sub(r"soft|hard|\b[sh](?= ?\d)", "", text).strip(" ,_")
    if within == PAIRS and kind is None and card(text) is not None:
        return _two_cards(text, text)

    two = re.fullmatch(rf"{_CARD} ?([,;/+&. -]?) ?{_CARD}", text)
    if (
        two
        and (two[1] == two[3] or two[2] != "-" or "a" in text)
        and (two[2] or not text.isdigit() or two[1] == two[3])
    ):
        hand = _two_cards(two[1], two[3])
        if text != "22" or within == PAIRS:
            return hand
    if re.search(r"\ba(?![a-z])", text):  # a range of soft hands: A2-A5, A,8+
        text = re.sub(r"\ba ?[,/+-]? ?(?=[\dt])", "", text)
        text, kind = re.sub(r"\d+|(?<![a-z])t\b", lambda n: str(11 + int(n[0].replace("t", "10"))), text), SOFT
    kind = kind or (within if within != PAIRS else None)

    if date := re.fullmatch(r"(\d+)[-. ]+([a-z]{3})|([a-z]{3})[-. ]+(\d+)", text):
        if (month := date[2] or date[3]) in MONTHS:
            low, high = sorted((int(date[1] or date[4]), MONTHS.index(month) + 1))
            return Label(kind, range(low, high + 1), note=f"The date {text} was read as the range {low}-{high}.")
        return None
    totals = _totals(text.replace(" ", ""))
    return Label(kind, totals) if totals else None


def _two_cards(first: str, second: str) -> Label:
    low, high = sorted(card(name) or ACE for name in (first, second))
    return Label(SOFT, range(12 + high, 13 + high)) if low == ACE != high else Label(None, cards=(low, high))


def _totals(text: str) -> range:
    numbers = [int(number) for number in re.findall(r"\d+", text) if len(number) < 3]
    shape = re.sub(r"\d\d?", "N", text)
    if re.fullmatch(r"N(-|to|\.\.+|through)N", shape):
        return range(numbers[0], numbers[1] + 1)
    if shape == "N":
        return range(numbers[0], numbers[0] + 1)
    if re.fullmatch(r"N(\+|(or|and|&)?(more|up|above|over|higher|greater))|(>=|≥)N|>N", shape):
        return range(numbers[0] + (shape == ">N"), 22)
    if re.fullmatch(r"N(-|(or|and|&)?(less|under|below|lower|fewer))|(<=|≤|upto)N|<N", shape):
        return range(numbers[0] + (shape != "<N"))
    return range(0)
