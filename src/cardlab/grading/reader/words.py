"""What one cell says: a card, a number, a move, a kind of hand, or the title of a column."""

import functools
import math
import re

from cardlab.games.blackjack.hands import ACE, CARD_NAMES, KINDS, TEN

HARD, SOFT, PAIRS, SURRENDER = "hard", "soft", "pairs", "surrender"
UNNAMED, NUMBERED = "unnamed", "numbered"  # a column that only its cells explain, and one of a move's number
FLAGS = dict.fromkeys(("1", "true", "yes", "y", "t"), True) | dict.fromkeys(("0", "false", "no", "n", "f"), False)
MOVES = {"stay": "S", "hit": "H", "double": "D", "split": "P", "surrender": "R"}
MOVE_NAMES = {code: move for move, code in MOVES.items()}

# A move is kept as its code in a chart. These hit where there is no double or surrender, and the others stay.
HITS = {"H", "D", "Dh", "R", "Rh"}
BY_TOTAL = {"P", "Ph", "Pd", "Ps", "Rp", "N"}  # Where there is no split, these go by the total. N is "do not split".
CODES = HITS | BY_TOTAL | {"S", "Ds", "Rs"}

_CARDS = {name.lower(): card for card, name in enumerate(CARD_NAMES)}
_CARDS |= {word: card for card, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 1)}
_CARDS |= dict.fromkeys(("1", "11", "ace"), ACE)
_CARDS |= dict.fromkeys(("t", "x", "ten", "j", "q", "k", "jack", "queen", "king", "face"), TEN)

_PLAIN = dict.fromkeys(("h", "hit", "draw", "twist"), "h") | dict.fromkeys(("s", "st", "stay", "stand", "stick"), "s")
_CASINO = {
    "D": "d|db|dd|dbl|doub|doubledown|double",
    "R": "r|u|su|sr|sur|surr|surrender",
    "Ph": "y/n",
    "P": "p|sp|spl|split|y|yes",
    "N": "n|no|nosplit|dontsplit|-",
}
_OTHERWISE = f"(?:/|-|or|(?:or)?else|otherwise)?(|{'|'.join(_PLAIN)}|p|d|split)"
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

GROUP = r"[(\[{](?:[^()\[\]{}]|[(\[{][^()\[\]{}]*[)\]}])*[)\]}]"  # brackets, with others inside them
_ITEM = r"(?:(?<!\w)-(?!>))?(?:[^\s,;:|_/=>'\"()\[\]{}-]|(?<=\de)-)+"  # a word or a number, with its sign

_VALUE = r"q|qsa|values?|vals?|vs?|ev|expected|returns?|rewards?|mean|avg|average|prob|probability"
_OF_MOVE = rf"{_VALUE}|action|should|p|s|of|for|down|[01]"
_OF_HAND = "card|hand|value|val|sum|total|score|points?|state"
# What a title names -> one word that it must hold, and the others that it may hold, in any order.
_TITLES = {
    "value": (_VALUE, f"{_VALUE}|action"),
    "hit": (rf"hit|draw|twist|^({_VALUE}|p|action)?h(?=({_VALUE})?$)", _OF_MOVE),
    "stay": (rf"stay|stand|stick|^({_VALUE}|p|action)?s(?=({_VALUE})?$)", _OF_MOVE),
    "double": (rf"double|^({_VALUE}|p|action)?d(?=({_VALUE})?$)", _OF_MOVE),
    "split": ("split", _OF_MOVE),
    "surrender": ("surrender", _OF_MOVE),
    "action": ("action|move|policy|decision|play", "best|greedy|optimal|chosen|recommended|name"),
    "dealer": ("dealers?|house|upcard|showing|showcard", rf"up|open|visible|face|first|show(s|n|ing)?|{_OF_HAND}"),
    "soft": ("soft|use?able", "is|has|player|ace|hand|state"),
    "hard": ("hard", "is"),
    "legal": ("legal|candouble", "moves|actions"),
    "any_ace": ("anyace", "has"),
    "kind": ("kind|type|group|category", "hand|player"),
    "pair": ("pair|cansplit", "is|rank|card|value"),
    "aces": ("aces|acecount", "player|n|num|number|no|of|held|count"),
    "cards": ("cards|hand", "players?|my"),
    "total": ("total|sum|points|score|^(state)?player$|(hand|player)val(ue)?", f"players?|my|agent|current|{_OF_HAND}"),
    **{f"count {name}": (f"(n|num|count)(of)?{name.lower()}s?", "held") for name in CARD_NAMES},
    NUMBERED: (r"\d", f"{_VALUE}|action|a"),
    UNNAMED: (r"|states?\d?|keys?|obs(ervation)?|index|unnamed\d+|level\d|stateid|ace", "player|has|state"),
}
_TITLE_PATTERNS = {name: re.compile(f"({may})*({must})({may})*") for name, (must, may) in _TITLES.items()}


@functools.lru_cache(maxsize=4096)
def card(text: str) -> int | None:
    """The blackjack card that a cell names, if it names one. It may do so in several ways, as in `10/J/Q/K`."""
    text = re.sub(r"^(dealer|vs\.?|d|x(?=\d)|up)_?(?=.)|[.,]0+$", "", text[:60].lower().replace(" ", ""))
    names = re.split(r"[-/,(]", text.removesuffix(")") if "(" in text else text)
    return _CARDS.get(names[0]) if len({*map(_CARDS.get, names)}) == 1 and len({*names}) == len(names) else None


def number(text: str) -> float | None:
    """The number in a cell, however a spreadsheet shows it: `-0,25`, `(0.25)`, `0.25-` or `-25%`."""
    plain = re.sub(r"^\(([01],\d+%?|[^,]*)\)$|^([\d.,]+)-$", r"-\1\2", text.replace(" ", ""))
    plain = plain.replace(",", ".").replace("_", "?")
    try:
        value = float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        return None
    return None if math.isnan(value) else value


@functools.lru_cache(maxsize=4096)
def whole(text: str) -> str:
    """`16.0` or `1.6e+01` as `16`. Any other text only loses its capitals."""
    value = number(text) if re.fullmatch(r"\d+([.,]0*|([.,]\d+)?e\+\d\d?)?", text[:40].lower()) else None
    return str(int(value)) if value is not None and value.is_integer() else text.lower()


def move_number(text: str) -> int | None:
    """The number, if a cell may be one that stands for a move."""
    match = re.fullmatch(r"([0-9])|false|(true)", whole(text))
    return int(match[1] or bool(match[2])) if match else None


@functools.lru_cache(maxsize=4096)
def action(text: str) -> str | None:
    """The code of the move that a cell names. Marks, an enum's class and a figure beside the move do not count."""
    word = re.sub(r"^<?[a-z]{4,}\.(?=\w)|: \d>$|(?<=[ (])[-+]?\d*\.\d+", "", text[:100].lower())
    word = re.sub(r"[^\w/-]|_|if ?(not )?(allowed|possible)", "", word)
    if word in _PLAIN:
        return _PLAIN[word].upper()
    word = re.sub(r"^([hs])/([dpr])$", r"\2\1", word)
    for first, pattern in _CASINO.items():
        if match := re.fullmatch(f"(?:{pattern}){_OTHERWISE}", word):
            otherwise = "p" if match[1] == "split" else _PLAIN.get(match[1], match[1])
            return first + otherwise if first + otherwise in CODES else "P" if otherwise == "p" else first
    return None


def holds_moves(cells: list[str]) -> bool:
    """Whether cells repeat moves, as a chart's row does and a header or a legend does not."""
    moves = [cell for cell in cells if action(cell) not in (None, "N")] if len(cells) >= KINDS - 1 else []
    return len(moves) - len(set(moves)) >= KINDS // 2


def spaced(text: str) -> str:
    """`Hard_Totals` or `hardTotals` as `hard totals`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def without_types(text: str) -> str:
    """What NumPy printed, without the names of its types: `np.int64(4)` as `4`, and `array([1])` as `[1]`."""
    text = re.sub(r", dtype=\w+|\b(?:np|numpy)\.(?=\w)|(?<=True)_\b|(?<=False)_\b", "", text)
    return re.sub(r"\b(?:array|tensor|bool_?|str_|float\d+|int\d+)\(([^()]*)\)", r"\1", text)


def items(text: str) -> list[str]:
    """A tuple's items, however it is written. A tuple inside it stays whole."""
    text = without_types(text[:500])
    return re.findall(f"{GROUP}|{_ITEM}", text[1:-1] if re.fullmatch(GROUP, text) else text)


def cards_in(text: str) -> list[int | None]:
    return [card(word) for word in re.findall(r"[^\s,;+/|()\[\]'\"-]+", text) if word != "0"]


def kind_in(text: str) -> str | None:
    """The one kind of hand that a text mentions."""
    kinds, rest = [], spaced(text)
    if re.fullmatch(r"(late |early )?surrenders?( (chart|table|hands|totals|strategy))?", rest):
        return SURRENDER
    for kind, pattern in _KINDS.items():
        rest, count = re.subn(rf"\b({pattern})\b(?! 17)", "", rest)
        kinds += [kind] * bool(count)
    return kinds[0] if len(kinds) == 1 else None


@functools.lru_cache(maxsize=4096)
def section(text: str) -> str | None:
    """The kind of hand that a heading names. A sentence that mentions one is no heading."""
    text = re.sub(r"(?i)\b(hits?|stands?|stays?)( on)?( all)? (soft|hard) 17|\b[hs]17\b|\(.*\)", "", text[:200])
    text = re.sub(r"(?i)^\W*((hard|soft) (totals|hands)|pair splitting) ?([:,-]|with ).*", r"\1", text)
    if flag := re.search(r"^(policy )?use?able ace (true|1|yes|(false|0|no))$", spaced(text)):
        return HARD if flag[3] else SOFT
    rest = re.sub(rf"\b({'|'.join(_KINDS.values())}|{_HEADING_WORDS})\b", "", spaced(text))
    is_prose = rest.strip() or re.search(r"(?i)(soft|hard) ?\d", text)
    return None if is_prose and kind_in(text) != SURRENDER else kind_in(text)


def kind_of(text: str) -> str | None:
    """The kind of hand that a cell in a column of kinds names."""
    return {"h": HARD, "s": SOFT, "p": PAIRS}.get(text.lower()) or (None if card(text) else section(text))


@functools.lru_cache(maxsize=4096)
def meaning(title: str) -> str | None:
    """What a column's title names, such as `dealer` for `score_dealer`. None if it is not understood."""
    letters = spaced(title).replace(" ", "")
    if len(letters) > 40 or (number(title) is not None and len(title) > 1):
        return None
    return next((name for name, pattern in _TITLE_PATTERNS.items() if pattern.fullmatch(letters)), None)
