"""A turn as people write it: `play R7, draw Y4`, or `discarded the blue 7 and took red`."""

import re
from typing import NamedTuple

from cardlab.core.errors import CardlabError, shown
from cardlab.core.text import tidy
from cardlab.lostcities.records.spelling import COLOUR_NAMES, read_cards

ME, THEM = 0, 1
SEATS = dict.fromkeys(("i", "me", "we"), ME) | dict.fromkeys(("they", "them", "he", "she", "opponent", "opp"), THEM)
_PLAY = "play|plays|played|lay|lays|laid"
_DISCARD = "discard|discards|discarded|drop|drops|dropped|throw|throws|threw"
_DRAW = "draw|draws|drew"
_TAKE = "take|takes|took|pick|picks|picked"
PLACING = re.compile(rf"\b(?:(?P<play>{_PLAY})|{_DISCARD})\b", re.IGNORECASE)
DRAWING = re.compile(rf"\b(?:(?P<draw>{_DRAW})|{_TAKE})\b|(?=\bdeck\W*$)", re.IGNORECASE)
_FILLER = re.compile(r"\b(a|an|the|and|then|from|of|off|up|away|top|card|it)\b|[,;.:!()/>→-]", re.IGNORECASE)
_PILE = re.compile(r"\b(discard\s+)?pile\b|\bdiscards?\b", re.IGNORECASE)
_DECK = re.compile(r"\b(deck|draw\s+pile)\b", re.IGNORECASE)
_COLOUR = "|".join(COLOUR_NAMES)
_PLACE = re.compile(  # `on my red expedition`, `onto the discard pile`
    rf"\b(?:on|onto|to|in|into) (?:(?:the|an?|my|our|their|his|her|its|own|new) )*(?:(?P<colour>{_COLOUR}) )?"
    r"(?:(?P<expedition>expedition|column|side)|discard pile|discards?|pile)\b",
    re.IGNORECASE,
)


class Turn(NamedTuple):
    card: str
    to: str  # expedition or discard
    draw: str | None  # deck, a pile's letter, or None if the words do not say
    drawn: str | None

    def move(self) -> dict[str, str]:
        return {"card": self.card, "to": self.to, "draw": self.draw or "deck"}


def read_mover(text: object) -> int:
    """The seat that a `mover` field names."""
    if (word := tidy(str(text)).lower()) not in SEATS:
        raise CardlabError(f"mover must be I or they, not {shown(text)}")
    return SEATS[word]


def read_turn(text: str) -> Turn:
    """The words after `I` or `they`."""
    placing = PLACING.search(text)
    if not placing or _FILLER.sub("", text[: placing.start()]).strip():
        raise CardlabError(f"{shown(text)} does not begin with play or discard")
    rest = text[placing.end() :]
    drawing = DRAWING.search(rest)
    placed = _placed(rest[: drawing.start()] if drawing else rest, placing)
    return Turn(*placed, *_source(drawing) if drawing else (None, None))


def _placed(words: str, placing: re.Match[str]) -> tuple[str, str]:
    """The card and where it goes. The verb says where, unless the words name the place."""
    verb, place = placing[0].lower(), _PLACE.search(words)
    card = _one_card(_PLACE.sub(" ", words, count=1), verb)
    if not place:
        return card, "expedition" if placing["play"] else "discard"
    if place["expedition"] and not placing["play"]:
        raise CardlabError(f"{shown(f'{verb} {card} {place[0]}')} is ambiguous: write play for an expedition")
    if place["colour"] and COLOUR_NAMES[place["colour"].lower()] != card[0]:
        raise CardlabError(f"{card} cannot go {place[0].lower()}")
    return card, "expedition" if place["expedition"] else "discard"


def _source(drawing: re.Match[str]) -> tuple[str, str | None]:
    """Where the card comes from, and the card if it is named."""
    words, verb = drawing.string[drawing.end() :], drawing[0].lower()
    words, deck = _DECK.subn("", words)
    words, pile = _PILE.subn("", words)
    words = " ".join(_FILLER.sub(" ", words).split())
    colour = COLOUR_NAMES.get(words.lower())
    if deck or (drawing["draw"] and not pile):
        if colour or pile:
            raise CardlabError(
                f"{shown(drawing.string[drawing.start() :].strip())} is ambiguous: "
                "write draw and the card for the deck, or take and a colour for a pile"
            )
        return "deck", _one_card(words, verb) if words else None
    if colour:
        return colour, None
    if not words:
        raise CardlabError(f"{verb} needs a pile's colour or its top card, as in take B or take B7")
    named, _, last = words.rpartition(" ")
    if pile and named and last.lower() in COLOUR_NAMES and named.lower() not in ("x", "m", "wager", *_NUMBERS):
        card = _one_card(named, verb)  # `take B7 from the blue pile`
        if card[0] != COLOUR_NAMES[last.lower()]:
            raise CardlabError(f"{card} cannot come from the {last} pile")
    else:
        card = _one_card(words, verb)
    return card[0], card


_NUMBERS = [str(number) for number in range(2, 11)]


def _one_card(words: str, verb: str) -> str:
    cards = read_cards(_FILLER.sub(" ", words), verb)
    if len(cards) != 1:
        raise CardlabError(f"{verb} needs one card, not {' and '.join(cards[:4]) or 'none'}")
    return cards[0]
