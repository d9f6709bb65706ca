"""Reading a log: a game written down from one seat, a line for each hand and each turn.

suits: 5
hand: Gx G5 G9 R7 R8 B3 Y10 W2
they discard B7, draw
I play R7, draw Y4
"""

import contextlib
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from cardlab.core.errors import CardlabError, printable, shown, suggest
from cardlab.core.progress import say
from cardlab.core.text import tidy
from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.positions import CARD_FIELDS, MAX_ROUNDS
from cardlab.lostcities.records.follow import FollowedGame
from cardlab.lostcities.records.record import LEVEL, TURN, Remark, check_start, write_log
from cardlab.lostcities.records.spelling import read_cards
from cardlab.lostcities.records.turns import DRAWING, PLACING, SEATS, read_mover, read_turn
from cardlab.lostcities.records.typed import check_deck, read_idea
from cardlab.positions.typed import IDEA, NOTHING, whole_number

_MATCH = 3  # rounds, in a log that has several hands and does not say
_RULES = ("suits", "rounds", "turn_limit")
_OPENING = ("game", "round", "lead", *CARD_FIELDS)  # where the first round is taken up
_HEAD = (*_RULES, "level", *_OPENING)
_KEYS = (*_HEAD, "deck", "mover", "move")
_OTHER_NAMES = {"colours": "suits", "colors": "suits", "my_hand": "hand", "known": "opponent_known"}
_COUNTS = {"one": "1", "three": "3", "five": "5", "six": "6"}
_TURN = re.compile(rf"(?:(?:turn )?\d+ ?[.):]? ?)?(?:the |my )?({'|'.join(SEATS)})\b[ :,-]*(.*)", re.IGNORECASE)
_FIELD = re.compile(r"([a-z][a-z _-]{0,30}?) ?[:=](.*)", re.IGNORECASE)
_NAMES = "|".join(name.replace("_", "[ _-]") for name in sorted([*_KEYS, *_OTHER_NAMES], key=len, reverse=True))
_BARE_FIELD = re.compile(rf"({_NAMES})(?: is| are| -)? (?![:=])(.+)", re.IGNORECASE)  # with no colon
_COUNT_FIRST = re.compile(rf"(\d+|{'|'.join(_COUNTS)}) (suits|colou?rs|rounds)", re.IGNORECASE)
_REMARK = re.compile(r"#.*|//.*")
_SKIPPED = re.compile(rf"{_REMARK.pattern}|^\s*(```.*|[-=]{{3,}}\s*$)")
_LINE_END = re.compile(r"\r\n|\r|\n")


class _Line(NamedTuple):
    number: int
    key: str  # a field's name, a word for a seat, or "" for neither
    text: str


def position_at_end(text: str) -> dict[str, Any] | None:
    """The position that a log has reached, with the player's own idea if it has one. None if the text is no log."""
    lines = _lines(text)
    if not any(line.key in SEATS or (not line.key and _looks_like_turn(line.text)) for line in lines):
        return None
    followed = read_log(text)
    for note in followed.notes:
        say(note)
    with _blaming(lines[-1].number, "after line"):
        position = followed.position()
    last_turn = max(line.number for line in lines if line.key in SEATS)
    for line in lines:
        if line.key == "move" and line.text.lower() not in NOTHING:
            with _blaming(line.number):
                if line.number < last_turn or IDEA in position:
                    raise CardlabError("move is your idea for the next turn, so it stands once, after the last turn")
                position[IDEA] = read_idea(line.text)
                followed.game.read_move(followed.now[0], position[IDEA])
    return position


def read_log(text: str) -> FollowedGame:
    """The game in a log that a person gives, or an error that names the line which cannot be right."""
    followed = read_stored_log(text)
    try:
        check_start(followed)
    except CardlabError as error:  # The message begins with the field at fault.
        number = next(line.number for line in _lines(text) if line.key == str(error).split()[0])
        raise CardlabError(f"line {number}: {error}") from None
    return followed


def read_log_below(blank: FollowedGame, text: str) -> FollowedGame:
    """A log that was pasted under the rules of a game with no cards yet. Those give way to the log's own."""
    prefilled = write_log(blank).splitlines()
    lines = _LINE_END.split(text)
    if lines[: len(prefilled)] == prefilled:
        restated = {line.key for line in _lines(text) if line.number > len(prefilled)}
        for index, line in enumerate(prefilled):
            if line.partition(":")[0] in restated or line == "rounds: 1":  # Several hands then make a match.
                lines[index] = ""  # The other lines keep their numbers.
    return read_log("\n".join(lines))


def read_stored_log(text: str) -> FollowedGame:
    """`read_log` without `check_start`, so that a stored game with an impossible start opens and can be corrected."""
    lines = _lines(text)
    first_turn = next((i for i, line in enumerate(lines) if line.key not in _KEYS), len(lines))
    head = [line for line in lines[:first_turn] if line.key in _HEAD]
    followed = _begin(head, hands=sum(line.key == "hand" for line in lines))
    for line in lines:
        if line not in head:
            with _blaming(line.number):
                _follow(followed, line)
    followed.remarks = list(_remarks(text, lines))
    return followed


def _begin(head: list[_Line], hands: int) -> FollowedGame:
    """The game before its first turn."""
    fields: dict[str, Any] = {}
    rules = {"rounds": min(max(hands, _MATCH), MAX_ROUNDS)} if hands > 1 else {}
    for i, line in enumerate(head):
        with _blaming(line.number):
            if any(line.key == earlier.key and line.text != earlier.text for earlier in head[:i]):
                raise CardlabError(f"{line.key} is given twice before the first turn")
            if line.key == "game" and re.sub(r"[ _-]", "", line.text.lower()) != LostCities.name:
                raise CardlabError(f"a log is of Lost Cities, not of {shown(line.text)}")
            if line.text.lower() not in NOTHING:
                fields[line.key] = _value(line)
                if line.key in _RULES:
                    rules[line.key] = fields[line.key]
                    LostCities.from_options(rules, "")
    followed = FollowedGame(LostCities.from_options(rules, ""))
    followed.level = fields.get("level")
    if opening := [line.number for line in head if line.key in CARD_FIELDS]:
        with _blaming(opening[0], "line" if len(opening) == 1 else "from line"):
            followed.deal({key: value for key, value in fields.items() if key in _OPENING})
    return followed


def _value(line: _Line) -> Any:
    if line.key in CARD_FIELDS:
        return read_cards(line.text, line.key)
    if line.key != "level":
        return whole_number(_COUNTS.get(line.text.lower(), line.text))
    if not LEVEL.fullmatch(line.text):
        raise CardlabError(f"level must be a short name such as medium, not {shown(line.text)}")
    return line.text.lower()


def _follow(followed: FollowedGame, line: _Line) -> None:
    now = followed.now[0]
    if line.key in SEATS:
        followed.add(SEATS[line.key], read_turn(line.text))
    elif line.key == "hand":
        followed.deal({"hand": read_cards(line.text, "hand")})
    elif line.key == "mover":
        if line.text.lower() not in NOTHING:
            followed.name_mover(read_mover(line.text))
    elif line.key == "deck":
        if line.text.lower() not in NOTHING:
            between_rounds = followed.moves and not followed.dealt
            check_deck(line.text, 0 if between_rounds else int(now["deck_size"]), "draw")
    elif line.key == "round":
        if whole_number(line.text) != now["round"]:
            raise CardlabError(f"this is round {now['round']}, not {shown(line.text)}")
    elif line.key in _HEAD:
        raise CardlabError(f"{line.key} belongs before the first turn")
    elif line.key != "move":
        field = _FIELD.fullmatch(line.text)
        if field and not PLACING.search(line.text):
            raise CardlabError(f"unknown field {shown(field[1])}; {suggest(field[1].lower(), _KEYS)}")
        raise CardlabError(f"{shown(line.text)} does not say who moves: begin a turn with I or they, a remark with #")


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    for number, raw in enumerate(_LINE_END.split(text), 1):
        if not (words := tidy(_SKIPPED.sub("", raw)).lstrip("-*•> ")):
            continue
        if field := _field(words):
            lines.append(_Line(number, *field))
        elif (turn := _TURN.fullmatch(words)) and (not _FIELD.fullmatch(words) or PLACING.search(words)):
            lines.append(_Line(number, turn[1].lower(), turn[2]))
        elif raw[0] in " \t-" and lines and lines[-1].key in CARD_FIELDS and not PLACING.search(words):
            lines[-1] = lines[-1]._replace(text=f"{lines[-1].text}, {words}")  # cards listed under their field
        else:
            lines.append(_Line(number, "", words))
    return lines


def _field(words: str) -> tuple[str, str] | None:
    """A known field and its value, from `suits: 5`, `Colours 5` or `five colours`."""
    if count := _COUNT_FIRST.fullmatch(words):
        words = f"{count[2]}: {count[1]}"
    field = _FIELD.fullmatch(words) or _BARE_FIELD.fullmatch(words)
    if not field:
        return None
    key = re.sub(r"[ -]", "_", field[1].lower())
    key = _OTHER_NAMES.get(key, key)
    if field.re is _BARE_FIELD and key == "discards" and DRAWING.search(words):  # a turn that names nobody
        return None
    return (key, field[2].strip(" \"'")) if key in _KEYS else None


def _remarks(text: str, lines: list[_Line]) -> Iterator[Remark]:
    """A remark belongs to the line that it shares, or else to the next. Those at the very top stay there."""
    turn, ahead = 0, deque(lines)
    for number, raw in enumerate(_LINE_END.split(text), 1):
        key = ahead[0].key if ahead and ahead[0].key not in SEATS else TURN
        beside = bool(ahead) and ahead[0].number == number
        if found := _REMARK.search(raw):
            at_top = not beside and len(ahead) == len(lines)
            words = "\t".join(map(printable, found[0].rstrip().split("\t")))
            yield Remark(turn, "suits" if at_top else key, words, beside)
        if beside:
            ahead.popleft()
            turn += key == TURN


def _looks_like_turn(text: str) -> bool:
    """Also where it does not say who moves. JSON and YAML have these words only after a colon or in quotes."""
    return bool(PLACING.search(text)) and not re.search(r"[:\"“]", text)


@contextlib.contextmanager
def _blaming(number: int, words: str = "line") -> Iterator[None]:
    try:
        yield
    except CardlabError as error:
        raise CardlabError(f"{words} {number}: {error}") from None
