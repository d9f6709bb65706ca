"""Lost Cities' cards as people spell them: `G5`, `5g`, `green 5`, `red wager`."""

import re
from typing import Any

from cardlab.core.errors import CardlabError, shown
from cardlab.core.text import tidy
from cardlab.games.lostcities.cards import COLOURS
from cardlab.games.lostcities.notation import LETTERS
from cardlab.positions.typed import NOTHING

COLOUR_NAMES = {name: letter for colour, letter in zip(COLOURS, LETTERS, strict=True) for name in (colour, colour[0])}
COLOUR_NAMES["black"] = "Y"
_VALUES = {str(n): str(n) for n in range(2, 11)} | dict.fromkeys(
    ("x", "×", "m", "wager", "multiplier", "handshake"), "x"
)
_GLUED = {
    word: letter + value
    for c, letter in COLOUR_NAMES.items()
    for v, value in _VALUES.items()
    for word in (c + v, v + c)
}


def read_cards(value: Any, field: str, colour: str = "") -> list[str]:
    """Cards from a line, a list, or a mapping from colours to either."""
    if isinstance(value, list):
        return [card for item in value for card in read_cards(item, field, colour)]
    if isinstance(value, dict):
        cards = []
        for name, item in value.items():
            if tidy(name).lower() not in COLOUR_NAMES:
                raise CardlabError(f"{field}: {shown(name)} is not a colour")
            cards += read_cards(item, field, COLOUR_NAMES[tidy(name).lower()])
        return cards
    line = tidy(str(value))
    if line.lower() in NOTHING:
        return []
    return [card for phrase in re.split(r"[,;|/]| and ", line) for card in _phrase(phrase, field, colour)]


def _phrase(phrase: str, field: str, colour: str) -> list[str]:
    cards: list[str] = []
    loose: list[str] = []  # colours and values written apart, as in `green 5`
    for word in re.findall(r"[^\s:_\[\]{}\"'-]+", phrase.strip(" .")):
        if word.lower() in _GLUED:
            cards += [*_join(loose, field, colour), _GLUED[word.lower()]]
            loose = []
            if colour and cards[-1][0] != colour:
                raise CardlabError(f"{field}: {shown(word)} is listed under another colour")
        elif word.lower() in COLOUR_NAMES or word.lower() in _VALUES:
            loose.append(word.lower())
        elif re.fullmatch(f"[{LETTERS}]W|W[{LETTERS}]", word.upper()):
            raise CardlabError(f"{field}: {shown(word)} is ambiguous, since W is white; write a wager as x, M or wager")
        else:
            raise CardlabError(
                f"{field}: {shown(word)} is not a card in {shown(phrase.strip())}; "
                "write a colour and 2 to 10 or a wager, as in G5, green 5 or Gx"
            )
    return cards + _join(loose, field, colour)


def _join(words: list[str], field: str, colour: str) -> list[str]:
    """Pair colours with values in either order, or give each colour the run of values after it."""
    pairs = [first + second for first, second in zip(words[::2], words[1::2], strict=False)]
    if len(words) % 2 == 0 and all(pair in _GLUED for pair in pairs):
        return [_GLUED[pair] for pair in pairs]
    cards = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in COLOUR_NAMES:
            if following not in _VALUES:
                raise CardlabError(f"{field}: {shown(word)} in {shown(' '.join(words))} has no number of its own")
            colour = COLOUR_NAMES[word]
        elif colour:
            cards.append(colour + _VALUES[word])
        else:
            raise CardlabError(f"{field}: {shown(word)} has no colour")
    return cards
