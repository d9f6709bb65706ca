"""The words of a chart: row labels such as `A,7` or `13-16`, and cells such as `H` or `Ds`."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from cardlab.blackjack.charts.sheets import MONTHS, card
from cardlab.games.blackjack.hands import ACE
from cardlab.games.blackjack.rules import HIT, STAY

BY_TOTAL = -1  # a pair's cell that leaves the choice to the row of its total
HARD, SOFT, PAIRS = "hard", "soft", "pairs"

_CARD = r"(10|[2-9atjqk])"
_PLAIN = dict.fromkeys(("h", "hit", "draw", "twist"), "h") | dict.fromkeys(("s", "st", "stay", "stand", "stick"), "s")
_CASINO = {
    "D": "d|db|dd|dbl|doub|doubledown|double",
    "R": "r|su|sr|sur|surr|surrender",
    "Ph": "y/n",
    "P": "p|sp|spl|split|y|yes",
    "N": "n|no|nosplit|dontsplit|-",
}
_KINDS = {
    HARD: r"hard|(no|not|non|without|without an?) ?use?able( aces?)?|unusable( aces?)?|(no|without) aces?",
    SOFT: r"soft|use?able( aces?)?|with (an )?aces?",
    PAIRS: r"pairs?|split(s|ting)?",
}
# Besides its kind, a heading holds only words like these. Any other makes it prose.
_HEADING_WORDS = (
    r"totals?|hands?|sums?|players?|s|your|my|the|an?|with|for|of|vs|against|dealers?|up|cards?|upcard|showing|blackjack"
    r"|basic|optimal|learned|best|strategy|policy|pi|chart|table|actions?|moves?|q|values?|one|single|multi|decks?|has|\d+"
)


class Label(NamedTuple):
    kind: str | None  # hard, soft, or None if the label does not say
    totals: range = range(0)
    cards: tuple[int, int] | None = None  # a row for one two-card hand
    note: str = ""


class Action(NamedTuple):
    move: int  # in the game that has only hit and stay
    casino: str = ""  # double, surrender or split, if the cell asks for one
    explicit: bool = True  # whether the cell itself says what to do otherwise
    code: str = ""


ACTIONS = {
    action.code: action
    for action in (
        Action(HIT, code="H"),
        Action(STAY, code="S"),
        Action(HIT, "double", False, "D"),
        Action(HIT, "double", code="Dh"),
        Action(STAY, "double", code="Ds"),
        Action(HIT, "surrender", False, "R"),
        Action(HIT, "surrender", code="Rh"),
        Action(STAY, "surrender", code="Rs"),
        *(Action(BY_TOTAL, "split", code=code) for code in ("P", "Ph", "Pd", "Ps", "Rp", "N")),  # N: do not split
    )
}


@functools.lru_cache(maxsize=1000)
def action(text: str) -> Action | None:
    word = re.sub(r"^actions?\.|[\s_.*'(),]|if ?(not )?(allowed|possible)", "", text.lower())
    if word in _PLAIN:
        return ACTIONS[_PLAIN[word].upper()]
    for first, pattern in _CASINO.items():
        if match := re.fullmatch(
            f"(?:{pattern})(?:/|-|or|else|orelse|otherwise)?(|{'|'.join(_PLAIN)}|p|d|split)", word
        ):
            otherwise = "p" if match[1] == "split" else _PLAIN.get(match[1], match[1])
            return ACTIONS.get(first + otherwise, ACTIONS["P" if otherwise == "p" else first])
    return None


def words(text: str) -> str:
    """`Hard_Totals` or `hardTotals` as `hard totals`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def kind_in(text: str) -> str | None:
    """The one kind of hand that a text mentions."""
    kinds, rest = [], words(text)
    for kind, pattern in _KINDS.items():
        rest, count = re.subn(rf"\b({pattern})\b(?! 17)", "", rest)
        kinds += [kind] * bool(count)
    return kinds[0] if len(kinds) == 1 else None


@functools.lru_cache(maxsize=1000)
def section(text: str) -> str | None:
    """The kind of hand that a heading names. A sentence that mentions one is no heading."""
    text = re.sub(r"(?i)\b(hits?|stands?|stays?)( on)?( all)? (soft|hard) 17|\b[hs]17\b|\(.*\)", "", text[:200])
    lead = re.match(
        r"(?i)\W*((hard|soft) (totals|hands)|pair splitting) ?([:,-]|with )", text
    )  # An explanation follows.
    text = lead[1] if lead else text
    if flag := re.fullmatch(r"use?able ace (true|1|yes|(false|0|no))", words(text)):
        return HARD if flag[2] else SOFT
    rest = re.sub(rf"\b({'|'.join(_KINDS.values())}|{_HEADING_WORDS})\b", "", words(text))
    return None if rest.strip() or re.search(r"(?i)(soft|hard) ?\d", text) else kind_in(text)


def labels_of(texts: Iterable[str], within: str | None) -> dict[str, Label | None]:
    """The labels under one heading. What a bare number means there depends on the others."""
    found = dict.fromkeys(texts)
    numbers = {text: int(match[1]) for text in found if (match := re.fullmatch(r"(\d\d?)([.,]0+)?", text))}
    highest = max((number for number in numbers.values() if number <= 21), default=0)
    ranges = any((its := label(text, None)) and len(its.totals) > 1 and its.totals[-1] > 11 for text in found)
    if within == PAIRS and (ranges or (highest > 11 and any(number % 2 for number in numbers.values()))):
        within = None  # These are no pairs, whatever stands above them.
    labels = {text: label(text, within) for text in found}
    for text, number in numbers.items():
        if within == PAIRS and highest > 11 and 2 <= number <= 22:
            half = str(number // 2)
            labels[text] = _two_cards(half, half)._replace(note="Each pair's number was read as its total.")
        elif within == SOFT and highest <= 11 and 1 <= number <= 10:
            note = "Each soft hand's number was read as the card beside the ace."
            labels[text] = Label(SOFT, range(11 + number, 12 + number), note=note)
        elif number == 22 and 33 in numbers.values() and 23 not in numbers.values():
            labels[text] = _two_cards("2", "2")
    return labels


def label(text: str, within: str | None) -> Label | None:
    """A row's label, under a heading of the kind `within`."""
    text = re.sub(r"^[(\[](.*)[)\]]$", r"\1", text[:200].lower().replace("_", " "))
    text = re.sub(r"\b(totals?|hands?)\b|\(.*\)|(?<=\d)[.,]0+$|:", "", text)
    text = re.sub(r"^(11\W*11|1\W+1)$", "a,a", re.sub(r"\baces?\b", "a", text).strip())
    if pair := re.fullmatch(rf"(?:pairs?(?: of)?|p)[ ,-]?(11|{_CARD})(?:'?s|\W*\1)?|{_CARD}'?s", text):
        return _two_cards(*[pair[1] or pair[3]] * 2)
    if (both := re.fullmatch(r"(\d\d?) ?(?:[,/]|or) ?(\d\d)", text)) and int(both[1]) + 10 == int(both[2]):
        text = f"soft {both[2]}"  # 8/18
    text = re.sub(r"^(\d\d?) ?([sh])$", r"\2\1", text)
    kind = SOFT if re.search(r"soft|^s ?\d", text) else HARD if re.search(r"hard|^h ?\d", text) else None
    text = re.sub(r"soft|hard|\b[sh](?= ?\d)", "", text).strip(" ,")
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
