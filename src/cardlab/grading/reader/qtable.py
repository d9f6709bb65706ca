"""A table of states: a row for each state or for each of its moves, with values or with the chosen move."""

import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import hands
from cardlab.grading.reader import arrays, columns, headers, labels
from cardlab.grading.reader.choices import OF_HAND, TIE, Choices, State
from cardlab.grading.reader.columns import FLAGS, whole
from cardlab.grading.reader.headers import NUMBERED, UNNAMED, Table
from cardlab.grading.reader.labels import BY_TOTAL, HARD, PAIRS, SOFT, Label
from cardlab.grading.reader.order import MOVE_NAMES, MOVES, Order
from cardlab.grading.reader.sheets import card, number

_BLANK = ("", "na", "n/a", "nan", "none", "null", "-")

Record = dict[str, str]  # a row's cells by their columns' meanings, with its place as `where`
Values = dict[str, float]  # by the move


def gather(table: Table, choices: Choices, order: Order, section: str | None = None) -> None:
    """Add the table's rows to `choices`."""
    if not table.rows:
        raise CardlabError("the table has no rows")
    choices.shape = f"a table of states, with {len(table.rows)} rows such as {shown(' '.join(table.rows[0].cells))}"
    key, _ = order.legend(table.remarks)
    if not order.moves and key.keys() >= {"0", "1"}:
        numbered = (MOVE_NAMES.get(key[code]) for code in sorted(key) if code.isdigit())
        order = dataclasses.replace(order, moves=tuple(filter(None, numbered)))
    table = _with_states(table, order)
    named = columns.name(table.columns, order, assume=not table.foreign)
    ignored = ", ".join(column.title for column in table.columns if column.title and column.name is None)
    choices.note(f"These columns were ignored: {ignored}." if ignored else "")
    choices.shape = f"a table of states, with the columns {', '.join(named)}{ignored and '; not understood: '}{ignored}"
    if "cards" in named and not columns.lists_cards(named["cards"]):
        named.setdefault("total", named.pop("cards"))  # A column `hand` may hold totals, and `cards` their number.
    if not named.keys() & OF_HAND.keys():
        raise CardlabError("the table has no column for the player's total or cards")
    records = [
        {name: cells[index] for name, cells in named.items()}
        | {"where": row.where, "section": heading or section or ""}
        for index, (row, heading) in enumerate(zip(table.rows, table.sections, strict=True))
    ]
    if "legal" in named:
        records = _with_most_moves(records)
        choices.note("Of a state's rows, the one with the most legal moves was read for all of its hands.")
    words = order.of_cells(() if "hit" in named and "stay" in named else named["action"], key)
    _add(list(_decisions(records, words, choices)), choices)


def _with_states(table: Table, order: Order) -> Table:
    """A table of bare numbers is an array, in which a row's place is its state."""
    if any(column.name not in (UNNAMED, NUMBERED, *MOVES) for column in table.columns):
        return table
    numbers = [[number(cell) for cell in row.cells] for row in table.rows]
    if any(None in row for row in numbers):
        return table
    array = np.array(numbers, float)
    if table.columns[0].name not in MOVES and arrays.has_totals(array):
        return table
    if all(column.name in MOVES for column in table.columns):
        order = dataclasses.replace(order, moves=tuple(str(column.name) for column in table.columns))
    return headers.named(arrays.grid(array, order)) or table


def _with_most_moves(records: list[Record]) -> list[Record]:
    """A chart has one cell for a hand of any size, where a learner has a state for each set of legal moves."""
    by_state: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in records:
        if "split" in record["legal"]:
            record.setdefault("pair", "yes")
        state = [record.get(name, "") for name in (*OF_HAND, "kind", "hard", "pair", "dealer", "section")]
        by_state[tuple(state)].append(record)

    def size(record: Record) -> int:
        return FLAGS.get(whole(record["legal"]), len(labels.words(record["legal"]).split()))

    return [record for rows in by_state.values() for record in rows if size(record) == max(map(size, rows))]


def _decisions(
    records: list[Record], words: dict[str, str | None], choices: Choices
) -> Iterator[tuple[Record, str | Values]]:
    """Each state's row, with the move chosen there or the values of its moves."""
    if "hit" in records[0] and "stay" in records[0]:
        for record in records:
            if record["hit"].lower() not in _BLANK or record["stay"].lower() not in _BLANK:
                given = [m for m in MOVES if m in ("hit", "stay") or record.get(m, "").lower() not in _BLANK]
                yield record, {move: _value(record, move, move) for move in given}
        return
    by_state: dict[tuple[str, ...], list[tuple[Record, str]]] = defaultdict(list)
    for record in records:
        if record["action"].lower() in _BLANK:
            continue  # A pair then goes by its total, and any other hand that is reached is reported as missing.
        if (action := words[record["action"]]) is None:
            raise CardlabError(f"{record['where']}: the action is {shown(record['action'])}; write one move")
        state = tuple(cell for name, cell in record.items() if name not in ("action", "value", "where"))
        by_state[state].append((record, action))
    if "value" not in records[0] or all(len(rows) == 1 for rows in by_state.values()):
        yield from (row for rows in by_state.values() for row in rows)
        return
    for rows in by_state.values():
        values: Values = {}
        for record, action in rows:
            move = MOVE_NAMES.get(action[0], "split")
            if values.setdefault(move, value := _value(record, "value", move)) != value:
                raise CardlabError(f"{record['where']} and an earlier row disagree about the value of {move}")
        if not values.keys() >= {"hit", "stay"}:
            choices.note("Where a state has no row for hit or for stay, that move's value was taken to be 0.")
        yield rows[0][0], {"hit": 0.0, "stay": 0.0} | values


def _value(record: Record, column: str, move: str) -> float:
    if (value := number(text := record[column])) is None:
        raise CardlabError(f"{record['where']}: the value of {move} is {shown(text)}, not a number")
    return value


def _best(values: Values, pair: bool) -> str:
    """The move of the highest value, and what to do where that is not allowed."""
    ranked = sorted((move for move in MOVES if move in values and (pair or move != "split")), key=lambda m: -values[m])
    otherwise = "h" if values["hit"] > values["stay"] else "s"
    if ranked[0] in ("hit", "stay"):
        return TIE if values["hit"] == values["stay"] else otherwise.upper()
    if ranked[0] == "split":
        return "P"
    return "Rp" if ranked[:2] == ["surrender", "split"] else MOVES[ranked[0]] + otherwise


def _add(decisions: list[tuple[Record, str | Values]], choices: Choices) -> None:
    if not decisions:
        raise CardlabError("the table has no values")
    records = [record for record, _ in decisions]
    found = _labels(records)
    parts = [part for part in (*OF_HAND, "dealer") if part in records[0] and part != "soft"]
    if any(label and label.kind for label in found):
        parts.insert("total" in parts, "soft")
    if "split" in records[0] and not any(label and label.cards for label in found):
        choices.note("The values of split were ignored, since no row is marked as a pair.")
    padded = any(whole(record.get("dealer", "")) == "10" for record in records)  # An array's dealer 0 is then no card.
    for (record, said), label in zip(decisions, found, strict=True):
        where, pair = record["where"], bool(label and label.cards and label.cards[0] == label.cards[1])
        action = said if isinstance(said, str) else _best(said, pair)
        read = {part: _part(part, record[part]) for part in parts if part not in ("total", "soft")}
        state = {part: value for part, value in read.items() if value is not None}
        if label is None or len(state) < len(read):
            if action == TIE or (padded and whole(record["dealer"]) == "0"):
                continue  # An array's padding, which no game ever visited.
            faulty = [part for part in read if part not in state] or ["total"] * (_kind(record) is not None)
            part = next(part for part in (*faulty, "kind", "soft", "hard") if part in record)
            raise CardlabError(
                f"{where}: {shown(record[part]) if record[part] else 'an empty cell'} is not a valid {part}"
            )
        if label.cards:
            for dealer in [state["dealer"]] if "dealer" in state else range(hands.KINDS):
                choices.add_cell(label, dealer, action, where)
        elif action in BY_TOTAL:
            raise CardlabError(f"{where}: the action is {shown(record['action'])}, but the row is not marked as a pair")
        choices.note(label.note)
        for total in label.totals:
            state |= {"total": total, "soft": label.kind == SOFT}
            choices.add_state(tuple(parts), State(state[part] for part in parts), action, where)


def _kind(record: Record) -> str | None:
    """Hard, soft or pairs; empty if the row does not say, and None if what it says is not understood."""
    pair = whole(record.get("pair", ""))
    if pair not in _BLANK and FLAGS.get(pair, True) and "cards" not in record:
        return PAIRS
    for name, kinds in (("kind", {}), ("soft", {True: SOFT, False: HARD}), ("hard", {True: HARD, False: SOFT})):
        if name in record:
            text = whole(record[name])
            return kinds.get(FLAGS[text]) if text in FLAGS else labels.kind_of(text)
    return record["section"]


def _labels(records: list[Record]) -> list[Label | None]:
    """Each row's hand, as far as its total and its kind tell it."""
    kinds = [_kind(record) for record in records]
    if "total" not in records[0]:  # Exact cards need no kind, and any one total stands in for theirs.
        return [Label(None, range(1))] * len(records)
    texts = []
    for record, kind in zip(records, kinds, strict=True):
        text, pair = whole(record["total"]), whole(record.get("pair", ""))
        if kind == PAIRS and pair not in (*_BLANK, *FLAGS):
            text = f"pair {pair}"
        elif kind == PAIRS and FLAGS.get(whole(record.get("soft", ""))):
            text = "a,a"
        texts.append(text)
    found = labels.labels_of([(text, kind or None) for text, kind in zip(texts, kinds, strict=True)])
    return [None if kind is None else label for label, kind in zip(found, kinds, strict=True)]


@functools.lru_cache(maxsize=4096)
def _part(part: str, text: str) -> int | None:
    """The value of one part of a state, or None if the text is not valid."""
    if part == "cards":
        cards, hand = columns.cards_in(text), hands.EMPTY
        for drawn in cards:
            hand = hand if hand == hands.BUST else int(hands.NEXT[hand, drawn or 0])
        return hand if len(cards) >= 2 and None not in cards else None
    plain = whole(text)
    if part == "dealer":
        return card(plain)
    return FLAGS.get(plain) if part == "any_ace" else int(plain) if re.fullmatch(r"[0-9]{1,3}", plain) else None
