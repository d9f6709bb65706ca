"""A game as one seat saw it, whether our table dealt it or a player wrote it down."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardlab.games.base import States
from cardlab.games.lostcities import LostCities, Rules, engine, positions
from cardlab.games.lostcities.history import describe_turn

TURN = "turn"  # the key of a line that is a turn; other lines have their field's name
LEVEL = re.compile(r"\w[\w +-]{0,39}")  # what a log takes for a level's name
_USUAL = {"turn_limit": Rules.turn_limit, "round": 1, "lead": 0}


class Remark(NamedTuple):
    """What a person wrote after `#` in a log, and the line that it belongs to."""

    turn: int  # how many turns come before that line
    key: str
    text: str
    beside: bool  # whether it shares that line, or stands above it


class Line(NamedTuple):
    """A line of a log. One that holds only a remark has no key and no text."""

    turn: int  # how many turns come before it
    key: str
    text: str
    remark: str


class Record(Protocol):
    game: LostCities
    seat: int  # the player's
    moves: list[int]

    @property
    def level(self) -> str | None:
        """The opponent's, if that was one of the table's levels."""

    @property
    def remarks(self) -> list[Remark]: ...

    def replay(self) -> States:
        """The game before each move, and last as it stands."""


def seen_from(state: States, seat: int) -> States:
    """A copy of a batch of one game with `seat` to move, so that whatever reads the mover's side reads that one."""
    seen = state.copy()
    seen["mover"] = seat
    return seen


def deal_hidden(state: States, seat: int) -> None:
    """Deal again the cards that `seat` cannot see, whoever is to move."""
    mover, state["mover"] = state["mover"].copy(), seat
    engine.redeal_unseen(state)
    state["mover"] = mover


def seen_turn(record: Record, states: States, turn: int) -> dict[str, Any]:
    """A move, counted from 0. `drawn` is None where the player did not see the card, or it ended the round."""
    whole = describe_turn(record.game, states[turn : turn + 1], record.moves[turn])
    mine = whole["seat"] == record.seat
    visible = whole["move"]["draw"] != "deck" or (mine and whole["deck"] > 1)
    return {"mine": mine, "round": whole["round"], **whole["move"], "drawn": whole["drawn"] if visible else None}


def check_start(record: Record) -> None:
    """Refuse a game that was taken up at a position which no play can reach."""
    positions.check_past(record.replay()[0], record.seat)


def log_lines(record: Record, turns: int | None = None) -> list[Line]:
    """The lines of the game's log, or of its first `turns` turns. They name no hidden card."""
    last = len(record.moves) if turns is None else turns
    states, remarks = record.replay(), defaultdict(list)
    lines: list[Line] = []
    for remark in record.remarks:
        remarks[remark.turn].append(remark)
    for turn in range(last + 1):
        texts = {key: f"{key}: {value}" for key, value in _fields(record, states, turn).items()}
        if turn < last:
            texts[TURN] = _turn_line(seen_turn(record, states, turn))
        elif _mover_needs_saying(record, states, turn):
            texts["mover"] = f"mover: {mover_word(record, states, turn)}"
        lines += _with_remarks(turn, texts, remarks[turn])
    return lines


def mover_word(record: Record, states: States, turn: int) -> str:
    """Who is to move after so many turns, as a log names them."""
    return "I" if states["mover"][turn] == record.seat else "they"


def _opens_round(states: States, turn: int) -> bool:
    return turn == 0 or bool(states["round"][turn] != states["round"][turn - 1])


def _fields(record: Record, states: States, turn: int) -> dict[str, Any]:
    """The rules before the first turn, and the cards before each round. A game may be taken up in the middle."""
    if not _opens_round(states, turn):
        return {}
    position = positions.write_position(seen_from(states[turn : turn + 1], record.seat)[0])
    cards = {key: " ".join(position[key]) for key in positions.CARD_FIELDS if position[key]}
    if turn:
        return cards
    settings = position | {"turn_limit": record.game.rules.turn_limit}
    unusual = {key: settings[key] for key, usual in _USUAL.items() if settings[key] != usual}
    level = {"level": record.level} if LEVEL.fullmatch(record.level or "") else {}
    return {"suits": position["suits"], "rounds": position["rounds"], **level, **unusual, **cards}


def _mover_needs_saying(record: Record, states: States, turn: int) -> bool:
    """Whether a log that ends here would be read with the other seat to move."""
    if turn == 0:
        return bool(states["mover"][0] != record.seat)
    by_the_rules = states[turn - 1 : turn].copy()
    record.game.step(by_the_rules, np.array(record.moves[turn - 1 : turn], np.int32))
    return bool(by_the_rules["mover"][0] != states["mover"][turn])


def _with_remarks(turn: int, texts: dict[str, str], remarks: list[Remark]) -> Iterator[Line]:
    """A remark on a line that logs leave out, such as `deck:`, gets a line of its own above the turn."""
    for key in dict.fromkeys([*texts, TURN]):
        own = [remark for remark in remarks if (remark.key if remark.key in texts else TURN) == key]
        beside = [remark for remark in own if remark.beside and remark.key == key]
        yield from (Line(turn, "", "", remark.text) for remark in own if not (remark.beside and remark.key == key))
        if key in texts:
            yield Line(turn, key, texts[key], "  ".join(remark.text for remark in beside))


def _turn_line(seen: dict[str, Any]) -> str:
    placed = f"{'I' if seen['mine'] else 'they'} {'play' if seen['to'] == 'expedition' else 'discard'} {seen['card']}"
    return f"{placed}, {'draw' if seen['draw'] == 'deck' else 'take'} {seen['drawn'] or ''}".rstrip()


def write_log(record: Record, turns: int | None = None) -> str:
    """The game's log, or that of its first `turns` turns."""
    return "".join(f"{line.text}  {line.remark}".strip() + "\n" for line in log_lines(record, turns))


def position_name(record: Record) -> str:
    """What page and server call the position that a game has reached. Another history gives another name."""
    log = re.sub(r"(?m)^level: [^#/\n]*\n", "", write_log(record))
    return hashlib.sha256(log.encode()).hexdigest()[:16]
