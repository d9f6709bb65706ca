"""The hands that a row's label names. A label is a kind word, and cards with any separator or totals."""

import functools
import re
from collections import defaultdict
from typing import NamedTuple

from cardlab.games.blackjack.hands import ACE, EMPTY, NEXT
from cardlab.grading.reader.words import HARD, PAIRS, SOFT, SURRENDER, card

HIGHEST_TOTAL = 32  # Gymnasium's bust hands reach 31.

_CARD = r"(10|[2-9atjqk])"
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_KIND = r"hard|soft|pairs?|splits?|[hsp]"
_LIST_MARKS = (r" (?:/|or|and|&) ", "/", ", ", ",", " ")  # The mark between hands is looser than the one between cards.


class Label(NamedTuple):
    kind: str | None = None  # hard, soft, or None if the label does not say
    totals: tuple[int, ...] = ()
    hands: tuple[int, ...] = ()  # of two cards, which may be played otherwise than their total
    note: str = ""


def labels_of(rows: list[tuple[str, str | None]]) -> list[Label | None]:
    """The label of each text under its heading. What a bare number means depends on the others of its kind."""
    parted = {(text, within): _parted(text) for text, within in set(rows)}
    numbers: dict[object, set[int]] = defaultdict(set)
    for (_, within), (kind, rest) in parted.items():
        numbers[kind or within].update([int(rest)] if rest.isdecimal() else _totals(rest)[1:])
    found = {}
    for row, (own, rest) in parted.items():
        text, within = row
        kind, number = own or within, int(rest) if rest.isdecimal() else 0
        others = numbers[kind]
        high = not others.isdisjoint(range(12, 22))
        if kind == PAIRS and high and any(other % 2 for other in others - {11} if other <= 21):
            found[row] = label(text, None)  # These are no pairs, whatever stands above them.
        elif kind == PAIRS and high and 2 <= number <= 22:
            half = str(number // 2 if number != 11 else 11)
            found[row] = _two_cards(half, half, "Each pair's number was read as its total.")
        elif kind == SOFT and not high and 1 <= number <= 10:
            found[row] = Label(SOFT, (11 + number,), note="A soft hand's number was read as the card beside the ace.")
        elif number == 22 and 33 in others and 23 not in others:
            found[row] = _two_cards("2", "2")
        else:
            found[row] = label(text, within)
    return [found[row] for row in rows]


@functools.lru_cache(maxsize=4096)
def label(text: str, within: str | None = None) -> Label | None:
    """The hands that a text names, under a heading of the kind `within`. It may list several, as `A2, A3` does."""
    own, rest = _parted(text)
    kind = own or (HARD if within == SURRENDER else within)
    if found := _one(rest, kind, own == PAIRS):
        return found
    for mark in _LIST_MARKS if text[:1] not in "([" else ():  # What stands in brackets is a state's parts.
        parts = [_one(part.strip(), kind, own == PAIRS) for part in re.split(mark, rest)]
        listed = [part for part in parts if part]
        totals, hands = sum((part.totals for part in listed), ()), sum((part.hands for part in listed), ())
        in_a_run = not totals or (not hands and max(totals) - min(totals) == len(totals) - 1)
        if len(listed) == len(parts) and len({part.kind for part in listed}) == 1 and in_a_run:
            return Label(listed[0].kind, totals, hands)
    return None


def _parted(text: str) -> tuple[str | None, str]:
    """A label's kind word, wherever it stands, and the rest: cards or totals."""
    text = re.sub(r"^[(\[](.*)[)\]]$", r"\1", text[:200].lower().replace("_", " "))
    text = re.sub(r"\b(totals?|hands?|of)\b|\(.*\)|['\"](?!s)", "", text).strip()  # words and remarks that add nothing
    text = re.sub(r"(?<=\d)[.,]0+$|:00$|\b0(?=\d)", "", text)  # zeros that a spreadsheet added
    text = re.sub(rf"\b(ace|{_CARD})'?s\b(?!.*\d\d\b)", r"pair \1", text).replace("ace", "a")  # 8s
    text = re.sub(rf"^([atjqk]{{1,2}}|.*[^a-z])(?<!-)-?({_KIND})$", r"\2 \1", text)  # 8-pair, AP
    word = rf"(?<![a-z])({_KIND})(?=[atjqk]{{0,2}}(?![a-z]))"
    kinds = [PAIRS if "p" in found else HARD if "h" in found else SOFT for found in re.findall(word, text)]
    rest = " ".join(re.sub(word, "", text).split())
    return max(kinds, default=None), rest.lstrip(" ,;:=/|.#-").rstrip(" ,;:=/|")


def _one(text: str, kind: str | None, is_pair: bool) -> Label | None:
    """One hand, or one range of totals."""
    note = ""
    if re.fullmatch(rf"\d\d?[-. ]+({_MONTH})|({_MONTH})[-. ]+\d\d?|\d{{4}}-\d+-\d+( 0:0)?", text):
        text = re.sub(_MONTH, lambda month: str(_MONTH.split("|").index(month[0]) + 1), text)
        text = "-".join(sorted(re.findall(r"\b\d\d?\b", text)[:2], key=int))
        note = f"A spreadsheet seems to have turned {text} into a date, which was read as {text}."
    if kind == PAIRS and card(text) is not None:
        return _two_cards(text, text)
    twice = re.fullmatch(rf"(11?|{_CARD})(\W*| ?(?:and|x) ?)\1", text)
    if twice and (kind == PAIRS or text not in ("11", "22")):
        return _two_cards(twice[1], twice[1], note)
    if (both := re.fullmatch(r"(\d\d?) ?(?:[,/ ]|or) ?(\d\d)", text)) and int(both[1]) + 10 == int(both[2]):
        text, kind = both[2], SOFT  # 8/18
    if re.search(r"\ba\W*(\d|t\b)", text):  # An ace comes with its other card, or with the total: A7, A2-A5, a18.
        text = re.sub(r"(?<![a-z])t\b", "10", re.sub(r"\ba\W*(?=[\dt])", "", text))
        text, kind = re.sub(r"\b(10|\d)\b", lambda other: str(11 + int(other[0])), text), SOFT
        if re.fullmatch(r"\d\d([ ,/]+\d\d)+", text):
            return label(text, SOFT)
    if (totals := _totals(text)) and not is_pair:
        return Label(None if kind == PAIRS else kind, tuple(totals), note=note)
    two = re.fullmatch(rf"{_CARD}(?:\W*| and ){_CARD}", text)
    return _two_cards(two[1], two[2]) if two and not re.fullmatch(r"[\d -]*-[\d -]*|\d+", text) else None


def _two_cards(first: str, second: str, note: str = "") -> Label:
    low, high = sorted(card(name) or ACE for name in (first, second))
    if low == ACE != high:
        return Label(SOFT, (12 + high,))
    return Label(hands=(int(NEXT[NEXT[EMPTY, low], high]),), note=note)


def _totals(text: str) -> range:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    shape = re.sub(r"\d\d?", "N", text).replace(" ", "")
    if re.fullmatch(r"N(-|~|to|\.\.+|through)N", shape):
        return range(numbers[0], numbers[1] + 1)
    if shape == "N":
        return range(numbers[0], numbers[0] + 1)
    if re.fullmatch(r"N(\+|(or|and|&)?(more|up|above|over|higher|greater))|(>=|≥)N|>N", shape):
        return range(numbers[0] + (shape == ">N"), 22)
    if re.fullmatch(r"N(-|(or|and|&)?(less|under|below|lower|fewer))|(<=|≤|upto)N|<N", shape):
        return range(numbers[0] + (shape != "<N"))
    return range(0)
