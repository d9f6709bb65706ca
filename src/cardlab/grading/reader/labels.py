"""The words of a chart: row labels such as `A,7` or `13-16`, and cells such as `H` or `Ds`."""

import functools
import re
from collections import defaultdict
from typing import NamedTuple

from cardlab.games.blackjack.hands import ACE
from cardlab.grading.reader.sheets import MONTHS, card

HARD, SOFT, PAIRS, SURRENDER = "hard", "soft", "pairs", "surrender"

# A move is kept as its code in a chart. These hit where there is no double or surrender, and the others stay.
HITS = {"H", "D", "Dh", "R", "Rh"}
BY_TOTAL = {"P", "Ph", "Pd", "Ps", "Rp", "N"}  # Where there is no split, these go by the total. N is "do not split".
CODES = HITS | BY_TOTAL | {"S", "Ds", "Rs"}

_CARD = r"(10|[2-9atjqk])"
_KIND = r"hard|soft|pairs?|splits?|[hsp]"
_PLAIN = dict.fromkeys(("h", "hit", "draw", "twist"), "h") | dict.fromkeys(("s", "st", "stay", "stand", "stick"), "s")
_CASINO = {
    "D": "d|db|dd|dbl|doub|doubledown|double",
    "R": "r|u|su|sr|sur|surr|surrender",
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


@functools.lru_cache(maxsize=1000)
def action(text: str) -> str | None:
    """The code of the move that a cell names."""
    word = re.sub(r"^actions?\.|[\s_.*'(),]|if ?(not )?(allowed|possible)", "", text.lower())
    if word in _PLAIN:
        return _PLAIN[word].upper()
    for first, pattern in _CASINO.items():
        if match := re.fullmatch(
            f"(?:{pattern})(?:/|-|or|else|orelse|otherwise)?(|{'|'.join(_PLAIN)}|p|d|split)", word
        ):
            otherwise = "p" if match[1] == "split" else _PLAIN.get(match[1], match[1])
            return first + otherwise if first + otherwise in CODES else "P" if otherwise == "p" else first
    return None


def words(text: str) -> str:
    """`Hard_Totals` or `hardTotals` as `hard totals`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def kind_in(text: str) -> str | None:
    """The one kind of hand that a text mentions."""
    kinds, rest = [], words(text)
    if re.fullmatch(r"(late |early )?surrenders?( (chart|table|hands|totals|strategy))?", rest):
        return SURRENDER
    for kind, pattern in _KINDS.items():
        rest, count = re.subn(rf"\b({pattern})\b(?! 17)", "", rest)
        kinds += [kind] * bool(count)
    return kinds[0] if len(kinds) == 1 else None


@functools.lru_cache(maxsize=1000)
def section(text: str) -> str | None:
    """The kind of hand that a heading names. A sentence that mentions one is no heading."""
    text = re.sub(r"(?i)\b(hits?|stands?|stays?)( on)?( all)? (soft|hard) 17|\b[hs]17\b|\(.*\)", "", text[:200])
    text = re.sub(r"(?i)^\W*((hard|soft) (totals|hands)|pair splitting) ?([:,-]|with ).*", r"\1", text)
    if flag := re.fullmatch(r"use?able ace (true|1|yes|(false|0|no))", words(text)):
        return HARD if flag[2] else SOFT
    rest = re.sub(rf"\b({'|'.join(_KINDS.values())}|{_HEADING_WORDS})\b", "", words(text))
    if kind_in(text) == SURRENDER:
        return SURRENDER
    return None if rest.strip() or re.search(r"(?i)(soft|hard) ?\d", text) else kind_in(text)


def kind_of(text: str) -> str | None:
    """The kind of hand that a cell in a column of kinds names."""
    return {"h": HARD, "s": SOFT, "p": PAIRS}.get(text.lower()) or (None if card(text) else section(text))


def labels_of(rows: list[tuple[str, str | None]]) -> list[Label | None]:
    """The label of each text under its heading. What a bare number means depends on the others of its kind."""
    parted = {(text, within): _parted(text) for text, within in set(rows)}
    numbers: dict[object, set[int]] = defaultdict(set)
    found = {}
    for (_, within), (kind, rest) in parted.items():
        numbers[kind or within].update([int(rest)] if rest.isdecimal() else _totals(rest)[1:])
    for (text, within), (kind, rest) in parted.items():
        others = numbers[kind or within]
        high, number = any(total in others for total in range(12, 22)), int(rest) if rest.isdecimal() else 0
        found[text, within] = label(text, within)
        if (kind or within) == PAIRS and high and any(other % 2 for other in others - {11}):
            found[text, within] = label(text, None)  # These are no pairs, whatever stands above them.
        elif (kind or within) == PAIRS and high and 2 <= number <= 22:
            half = str(number // 2 if number != 11 else 11)
            found[text, within] = _two_cards(half, half)._replace(note="Each pair's number was read as its total.")
        elif (kind or within) == SOFT and not high and 1 <= number <= 10:
            note = "Each soft hand's number was read as the card beside the ace."
            found[text, within] = Label(SOFT, range(11 + number, 12 + number), note=note)
        elif number == 22 and 33 in others and 23 not in others:
            found[text, within] = _two_cards("2", "2")
    return [found[row] for row in rows]


def _parted(text: str) -> tuple[str | None, str]:
    """A label's kind word, wherever it stands, and the rest: cards or totals."""
    text = re.sub(r"^[(\[](.*)[)\]]$", r"\1", text[:200].lower().replace("_", " "))
    text = re.sub(r"\b(totals?|hands?|of)\b|\(.*\)|(?<=\d)[.,]0+$|:00$|\b0(?=\d)", "", text)
    text = re.sub(rf"\b(ace|{_CARD})'?s$", r"pair \1", text).replace("ace", "a")  # 8s
    text = re.sub(rf"^([atjqk]{{1,2}}|.*[^a-z])(?<!-)-?({_KIND})$", r"\2 \1", text)  # 8-pair, AP
    word = rf"(?<![a-z])({_KIND})(?=[atjqk]{{0,2}}(?![a-z]))"
    kinds = [PAIRS if "p" in found else HARD if "h" in found else SOFT for found in re.findall(word, text)]
    return max(kinds, default=None), re.sub(word, "", text).lstrip(" ,;:=/|.#-").rstrip(" ,;:=/|")


@functools.lru_cache(maxsize=4096)
def label(text: str, within: str | None) -> Label | None:
    """A row's label, under a heading of the kind `within`: a kind word, and cards with any separator or totals."""
    own, text = _parted(text)
    kind, note = own or (HARD if within == SURRENDER else within), ""
    if date := re.fullmatch(rf"(\d+)[-. ]+({'|'.join(MONTHS)})|({'|'.join(MONTHS)})[-. ]+(\d+)", text):
        text = "{}-{}".format(*sorted((int(date[1] or date[4]), MONTHS.index(date[2] or date[3]) + 1)))
        note = f"The date {date[0]} was read as {text}."
    if kind == PAIRS and card(text) is not None:
        return _two_cards(text, text)
    if (same := re.fullmatch(rf"(11?|{_CARD})(\W*| ?(?:and|x) ?)\1", text)) and (
        kind == PAIRS or text not in ("11", "22")
    ):
        return _two_cards(same[1], same[1])._replace(note=note)
    if (both := re.fullmatch(r"(\d\d?) ?(?:[,/]|or) ?(\d\d)", text)) and int(both[1]) + 10 == int(both[2]):
        text, kind = both[2], SOFT  # 8/18
    if re.search(r"\ba\W*(\d|t\b)", text):  # An ace comes with its other card, or with the total: A7, A2-A5, a18.
        text = re.sub(r"(?<![a-z])t\b", "10", re.sub(r"\ba\W*(?=[\dt])", "", text))
        text, kind = re.sub(r"\b(10|\d)\b", lambda other: str(11 + int(other[0])), text), SOFT
    if (totals := _totals(text)) and own != PAIRS:
        return Label(None if kind == PAIRS else kind, totals, note=note)
    two = re.fullmatch(rf"{_CARD}(?:\W*| and ){_CARD}", text)
    return _two_cards(two[1], two[2]) if two and not re.fullmatch(r"[\d -]*-[\d -]*|\d+", text) else None


def _two_cards(first: str, second: str) -> Label:
    low, high = sorted(card(name) or ACE for name in (first, second))
    return Label(SOFT, range(12 + high, 13 + high)) if low == ACE != high else Label(None, cards=(low, high))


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
