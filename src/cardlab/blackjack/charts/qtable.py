"""A Q-table: one row for each state, with a value for hit and for stay, or else the action itself."""

import math
import re

import numpy as np

from cardlab.blackjack.charts import labels
from cardlab.blackjack.charts.chart import OBVIOUS, span
from cardlab.blackjack.charts.sheets import Grid, Row, Strategy, card
from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.rules import HIT, STAY, Rules
from cardlab.games.blackjack.solver import solve

_COLUMNS = {  # matched against a header's letters and digits, in lower case
    "hit": r"(q|qs|qvalue|value|val|v|action)?(of|for)?(hit|h)(q|qvalue|value|val)?",
    "stay": r"(q|qs|qvalue|value|val|v|action)?(of|for)?(stay|stand|stick|s)(q|qvalue|value|val)?",
    "action": r"(best|greedy)?(action|move|policy)",
    "dealer": r"dealers?(up|open|visible|face|faceup)?(card|showing|shows|value)?|upcard|showing",
    "soft": r"(is)?soft(ace|hand)?|(has)?use?ableace",
    "aces": r"(n|num|number|no)?(of)?aces(held|count)?|acecount",
    "cards": r"(players?|my)?(cards|hand)",
    "total": r"(players?|my|hand|points?|current|card)?(total|sum|points|score)|player|handvalue|state",
    **{f"count {name}": rf"(n|num|count)(of)?{name.lower()}s?" for name in hands.CARD_NAMES},
}
_COUNTS = [f"count {name}" for name in hands.CARD_NAMES]
_FLAGS = dict.fromkeys(("1", "true", "yes", "y", "soft", "t"), 1) | dict.fromkeys(
    ("0", "false", "no", "n", "hard", "f"), 0
)
_OF_HAND = {"total": hands.TOTAL, "aces": hands.ACES, "soft": hands.SOFT, "cards": np.arange(len(hands.TOTAL))}
_OF_HAND |= dict(zip(_COUNTS, hands.COUNTS.T, strict=True))
_MISSING = -1

State = tuple[int, ...]


def _header(row: Row) -> dict[str, int] | None:
    columns: dict[str, int] = {}
    twice = None
    for index, cell in enumerate(row.cells):
        word = re.sub(r"[^a-z0-9]", "", cell.lower())
        name = next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, word)), None)
        if name and columns.setdefault(name, index) != index:
            twice = f"{row.where}: both {shown(row.cells[columns[name]])} and {shown(cell)} could be the {name} column"
    if not ({"hit", "stay"} <= columns.keys() or "action" in columns) or not columns.keys() & _OF_HAND.keys():
        return None
    if twice:
        raise CardlabError(twice)
    return columns


def read(grid: Grid, rules: Rules) -> Strategy | None:
    """None if no row is the header of a Q-table."""
    found = next(((i, columns) for i, row in enumerate(grid[:50]) if (columns := _header(row))), None)
    if found is None:
        return None
    header, columns = grid[found[0]], found[1]
    rows = [row for row in grid[found[0] + 1 :] if row.cells != header.cells and sum(map(bool, row.cells)) > 1]
    if "cards" in columns and all(re.fullmatch(r"\d+", _cell(row, columns["cards"])) for row in rows[:50]):
        column = columns.pop("cards")  # A column `hand` of plain numbers holds totals, and `cards` their number.
        columns.setdefault("total", column)
    parts = [name for name in (*_OF_HAND, "dealer") if name in columns]
    unused = [cell for index, cell in enumerate(header.cells) if cell and index not in columns.values()]
    ignored = f"; these columns were not understood: {', '.join(unused)}" if unused else ""

    moves: dict[State, tuple[float, str]] = {}
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise CardlabError(f"{row.where} has more cells than the header; quote values that hold the separator")
        move = _move(row, columns)
        try:
            state = tuple(_part(part, _cell(row, columns[part])) for part in parts)
        except ValueError as error:
            if move in (0.5, _MISSING):
                continue  # An array's padding, which no game ever visited.
            raise CardlabError(f"{row.where}: {error}") from None
        if move != _MISSING and moves.setdefault(state, (move, row.where))[0] != move:
            raise CardlabError(f"{moves[state][1]} and {row.where} disagree about {_name(parts, state)}{ignored}")
    notes = [f"These columns were ignored: {', '.join(unused)}."] if unused else []
    return _strategy(parts, {state: move for state, (move, _) in moves.items()}, rules, notes)


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _move(row: Row, columns: dict[str, int]) -> float:
    """The chance to hit, with 0.5 for a tie."""
    if "hit" not in columns or "stay" not in columns:
        action = labels.action(text := _cell(row, columns["action"]))
        if action is None or action.casino:
            raise CardlabError(f"{row.where}: the action is {shown(text)}; write hit or stay")
        return action.move
    if not _cell(row, columns["hit"]) and not _cell(row, columns["stay"]):
        return _MISSING
    hit, stay = (_number(row, name, _cell(row, columns[name])) for name in ("hit", "stay"))
    return 0.5 if hit == stay else float(hit > stay)


def _number(row: Row, name: str, text: str) -> float:
    plain = re.sub(r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2", text.replace(" ", "")).replace(",", ".")
    try:
        number = float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise CardlabError(f"{row.where}: the value of {name} is {shown(text) if text else 'empty'}, not a number")
    return number


def _part(part: str, text: str) -> int:
    plain = re.sub(r"[.,]0+$", "", text.lower())
    value: int | None
    if part == "cards":
        cards = [card(word) for word in re.findall(r"[^\s,;+/|()\[\]'\"-]+", text) if word != "0"]
        value = hands.EMPTY if len(cards) >= 2 and None not in cards else None
        for drawn in cards:
            if value is not None and value != hands.BUST:
                value = int(hands.NEXT[value, drawn])
    elif part == "dealer":
        value = card(text)
    else:
        value = _FLAGS.get(plain) if part == "soft" else int(plain) if re.fullmatch(r"[0-9]{1,3}", plain) else None
    if value is None:
        raise ValueError(f"{shown(text)} is not a valid {part}" if text else f"{part} is empty")
    return value


def _name(parts: list[str], state: State) -> str:
    def value(part: str, number: int) -> object:
        return (
            " ".join(hands.cards_in(number))
            if part == "cards"
            else hands.CARD_NAMES[number]
            if part == "dealer"
            else number
        )

    return ", ".join(f"{part} {value(part, number)}" for part, number in zip(parts, state, strict=True))


def _strategy(parts: list[str], moves: dict[State, float], rules: Rules, notes: list[str]) -> Strategy:
    hand, dealer = np.indices((len(hands.TOTAL), hands.KINDS))
    seen = np.stack([dealer if part == "dealer" else _OF_HAND[part][hand] for part in parts], -1).astype(int)
    policy = np.array([[moves.get(tuple(state), _MISSING) for state in row] for row in seen.tolist()], float)
    policy[hands.SIZE < 2] = _MISSING
    listed = hands.TOTAL[(policy != _MISSING).any(axis=1)]
    if not len(listed):
        raise CardlabError("the table has no row for any hand that can occur")
    hit_to, stay_from = OBVIOUS[labels.HARD][0], OBVIOUS[labels.SOFT][1]
    for end, move, obvious in (
        (range(4, listed.min()), HIT, listed.min() <= hit_to + 1),
        (range(listed.max() + 1, 22), STAY, listed.max() >= stay_from - 1),
    ):
        if end and obvious:
            policy[np.isin(hands.TOTAL, end)] = move
            notes.append(f"The table leaves out totals {span(list(end))}, filled in as {'hit' if move else 'stay'}.")

    hits = (policy == HIT).astype(float)
    reached = solve(rules).reach(hits) > 0  # A state that the strategy never meets needs no row.
    if len(missing := np.unique(seen[reached & (policy == _MISSING)], axis=0)):
        more = f", nor for {len(missing) - 1} more states that the strategy reaches" if len(missing) > 1 else ""
        raise CardlabError(f"the table has no values for {_name(parts, tuple(missing[0]))}{more}")
    if len(ties := np.unique(seen[reached & (policy == 0.5)], axis=0)):
        notes.append(f"Hit and stay are tied in {len(ties)} states, such as {_name(parts, tuple(ties[0]))}; ties stay.")
    return Strategy(hits, notes)
