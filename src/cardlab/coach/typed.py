"""Positions as people type them, turned into the bot protocol's."""

import json
import re
from typing import Any

import yaml

from cardlab.agents.protocol import unique_keys
from cardlab.errors import CardlabError, shown
from cardlab.games.lostcities.cards import COLOURS
from cardlab.games.lostcities.notation import LETTERS
from cardlab.games.lostcities.positions import CARD_FIELDS
from cardlab.text import decode, tidy

_COLOURS = {name: letter for colour, letter in zip(COLOURS, LETTERS, strict=True) for name in (colour, colour[0])}
_COLOURS["black"] = "Y"
_VALUES = {str(n): str(n) for n in range(2, 11)} | dict.fromkeys(
    ("x", "×", "m", "wager", "multiplier", "handshake"), "x"
)
_GLUED = {
    word: letter + value for c, letter in _COLOURS.items() for v, value in _VALUES.items() for word in (c + v, v + c)
}
_BLACKJACK = {"ACE": "A", "1": "A", "11": "A", "JACK": "J", "QUEEN": "Q", "KING": "K"}
_NOTHING = ("", "none", "null", "~", "-", "empty")
_NUMBERS = ("suits", "rounds", "round", "lead")


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, and refuses a repeated key, which YAML would let win in silence."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return unique_keys([(str(self.construct_object(k)), self.construct_object(v, deep)) for k, v in node.value])

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise CardlabError("a position cannot hold YAML aliases")
        return super().compose_node(parent, index)


def read(content: bytes) -> dict[str, Any]:
    """A JSON or YAML file's position."""
    text = decode(content).translate(str.maketrans("“”‘’\xa0\t", "\"\"''  "))
    text = re.sub(r"(?m)^(```|//).*", "", text)  # a pasted code fence, or a comment in JSON
    try:
        try:
            fields = json.loads(text, object_pairs_hook=unique_keys)
        except json.JSONDecodeError:
            fields = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        if isinstance(error, CardlabError):
            raise
        raise CardlabError(f"the position is neither JSON nor YAML: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(fields, dict):
        raise CardlabError("a position needs fields such as `hand: G5 G9 Rx ...`, one on each line")
    return normalise(fields)


def normalise(fields: dict[str, Any]) -> dict[str, Any]:
    position = unique_keys([(re.sub(r"[ -]", "_", tidy(key).lower()), value) for key, value in fields.items()])
    position = {key: value for key, value in position.items() if tidy(str(value)).lower() not in _NOTHING}
    game = position.get("game", "blackjack" if "dealer" in position else "lostcities")
    position["game"] = re.sub(r"[ _-]", "", tidy(str(game)).lower())
    for key, value in position.items():
        if position["game"] == "blackjack":
            if key in ("hand", "dealer"):
                words = re.findall(r"[^\s,;]+", " ".join(map(str, value)) if isinstance(value, list) else str(value))
                cards = [_BLACKJACK.get(word.upper(), word.upper()) for word in words]
                position[key] = cards[0] if key == "dealer" and len(cards) == 1 else cards
        elif key in CARD_FIELDS:
            position[key] = _cards(value, key)
        elif key in _NUMBERS and re.fullmatch(r"[+-]?[0-9]{1,9}(\.0*)?", tidy(str(value))):
            position[key] = int(float(tidy(str(value))))
    return position


def _cards(value: Any, field: str, colour: str = "") -> list[str]:
    """Cards from a line, a list, or a mapping from colours to either."""
    if isinstance(value, list):
        return [card for item in value for card in _cards(item, field, colour)]
    if isinstance(value, dict):
        cards = []
        for name, item in value.items():
            if tidy(name).lower() not in _COLOURS:
                raise CardlabError(f"{field}: {shown(name)} is not a colour")
            cards += _cards(item, field, _COLOURS[tidy(name).lower()])
        return cards
    line = tidy(str(value))
    if line.lower() in _NOTHING:
        return []
    return [card for phrase in re.split(r"[,;|/]| and ", line) for card in _phrase(phrase, field, colour)]


def _phrase(phrase: str, field: str, colour: str) -> list[str]:
    cards: list[str] = []
    loose: list[str] = []  # colours and values written apart, as in `green 5`
    for word in re.findall(r"[^\s:_-]+", phrase.strip(" .")):
        if word.lower() in _GLUED:
            cards += [*_join(loose, field, colour), _GLUED[word.lower()]]
            loose = []
            if colour and cards[-1][0] != colour:
                raise CardlabError(f"{field}: {shown(word)} is listed under another colour")
        elif word.lower() in _COLOURS or word.lower() in _VALUES:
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
        if word in _COLOURS:
            if following not in _VALUES:
                raise CardlabError(f"{field}: {shown(word)} in {shown(' '.join(words))} has no number of its own")
            colour = _COLOURS[word]
        elif colour:
            cards.append(colour + _VALUES[word])
        else:
            raise CardlabError(f"{field}: {shown(word)} has no colour")
    return cards
