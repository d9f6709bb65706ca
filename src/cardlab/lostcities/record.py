"""A game as one seat saw it, whether our table dealt it or a player wrote it down."""

import hashlib
from typing import Any, Protocol

from cardlab.games.base import States
from cardlab.games.lostcities import LostCities, Rules, engine, positions
from cardlab.games.lostcities.history import describe_turn


class Record(Protocol):
    game: LostCities
    seat: int  # the player's
    moves: list[int]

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


def log_lines(record: Record) -> list[tuple[int, str]]:
    """The lines of the game's log, each with the number of turns before it. They name no hidden card."""
    states, rules = record.replay(), record.game.rules
    lines = [(0, f"suits: {rules.suits}"), (0, f"rounds: {rules.rounds}")]
    if rules.turn_limit != Rules.turn_limit:
        lines.append((0, f"turn_limit: {rules.turn_limit}"))
    for turn in range(len(states)):
        if turn == 0 or states["round"][turn] != states["round"][turn - 1]:
            position = positions.write_position(seen_from(states[turn : turn + 1], record.seat)[0])
            if turn == 0:  # A game may be taken up in the middle.
                lines += [(0, f"{key}: {position[key]}") for key, usual in _USUAL.items() if position[key] != usual]
            lines += [(turn, f"{key}: {' '.join(position[key])}") for key in positions.CARD_FIELDS if position[key]]
        if turn < len(record.moves):
            lines.append((turn, _turn_line(seen_turn(record, states, turn))))
    return lines


_USUAL = {"round": 1, "lead": 0}


def _turn_line(seen: dict[str, Any]) -> str:
    placed = f"{'I' if seen['mine'] else 'they'} {'play' if seen['to'] == 'expedition' else 'discard'} {seen['card']}"
    return f"{placed}, {'draw' if seen['draw'] == 'deck' else 'take'} {seen['drawn'] or ''}".rstrip()


def write_log(record: Record, turns: int | None = None) -> str:
    """The game's log, or that of its first `turns` turns."""
    last = len(record.moves) if turns is None else turns
    return "".join(f"{line}\n" for turn, line in log_lines(record) if turn < last or (turn == last and ":" in line))


def position_name(record: Record) -> str:
    """What page and server call the position that a game has reached. Another history gives another name."""
    return hashlib.sha256(write_log(record).encode()).hexdigest()[:16]
