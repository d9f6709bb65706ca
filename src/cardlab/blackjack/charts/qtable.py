"""A table of states: a row for each state or for each of its moves, with values or with the chosen move."""

import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cardlab.blackjack.charts import arrays, columns, headers, labels, legend
from cardlab.blackjack.charts.choices import OF_HAND, TIE, Choices, State
from cardlab.blackjack.charts.columns import FLAGS, whole
from cardlab.blackjack.charts.headers import NUMBERED, UNNAMED, Table
from cardlab.blackjack.charts.labels import ACTIONS, BY_TOTAL, HARD, PAIRS, SOFT, Action, Label
from cardlab.blackjack.charts.order import MOVES, Order, move_named
from cardlab.blackjack.charts.sheets import Grid, Strategy, card, number
from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.rules import Rules

_BLANK = ("", "na", "n/a", "nan", "none", "null", "-")

Record = dict[str, str]  # a row's cells by their columns' meanings, with its place as `where`
Values = dict[str, float]  # by the move


def read(grid: Grid, rules: Rules) -> Strategy | None:
    """The strategy in one grid, or None if no row is the header of a table of states."""
    if (table := headers.named(grid)) is None:
        return None
    gather(table, choices := Choices(), Order())
    return choices.strategy(rules)


def gather(table: Table, choices: Choices, order: Order, section: str | None = None) -> None:
    """Add the table's rows to `choices`."""
    if not table.rows:
        raise CardlabError("the table has no rows")
    key, _ = legend.take(table.remarks, choices.note)
    if not order.moves and key.keys() >= {"0", "1"}:
        numbered = (move_named(key[code].code) for code in sorted(key) if code.isdigit())
        order = dataclasses.replace(order, names=(*order.names, *filter(None, numbered)))
    table = _with_states(table, order, choices)
    named = columns.name(table.columns, order, choices.note, assume=not table.foreign)
    if "cards" in named and not columns.lists_cards(named["cards"]):
        named.setdefault("total", named.pop("cards"))  # A column `hand` may hold totals, and `cards` their number.
    if not named.keys() & OF_HAND.keys():
        raise CardlabError("the table has no column for the player's total or cards")
    columns.check_totals(named.get("total", []), "")
    records = [
        {name: cells[index] for name, cells in named.items()}
        | {"where": row.where, "section": heading or section or ""}
        for index, (row, heading) in enumerate(zip(table.rows, table.sections, strict=True))
    ]
    if "legal" in named:
        records = _with_most_moves(records)
        choices.note("Of a state's rows, the one with the most legal moves was read for all of its hands.")
    ignored = ", ".join(column.title for column in table.columns if column.title and column.name is None)
    choices.note(f"These columns were ignored: {ignored}." if ignored else "")
    numbers = order.of_codes(() if "hit" in named and "stay" in named else named["action"], choices.note)
    words = {text: key.get(text.lower()) or labels.action(numbers.get(text, text)) for text in named.get("action", ())}
    try:
        _add(list(_decisions(records, words, choices)), choices)
    except CardlabError as error:
        unknown = f"; these columns were not understood: {ignored}" if ignored and "disagree" in str(error) else ""
        raise CardlabError(f"{error}{unknown}") from None


def _with_states(table: Table, order: Order, choices: Choices) -> Table:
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
        order = dataclasses.replace(order, names=tuple(str(column.name) for column in table.columns))
    return headers.named(arrays.grid(array, order, choices.note)) or table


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
    records: list[Record], words: dict[str, Action | None], choices: Choices
) -> Iterator[tuple[Record, Action | Values]]:
    """Each state's row, with the move chosen there or the values of its moves."""
    if "hit" in records[0] and "stay" in records[0]:
        for record in records:
            if record["hit"].lower() not in _BLANK or record["stay"].lower() not in _BLANK:
                given = [m for m in MOVES if m in ("hit", "stay") or record.get(m, "").lower() not in _BLANK]
                yield record, {move: _value(record, move, move) for move in given}
        return
    by_state: dict[tuple[str, ...], list[tuple[Record, Action]]] = defaultdict(list)
    for record in records:
        if (action := words[record["action"]]) is None:
            raise CardlabError(f"{record['where']}: the action is {shown(record['action'])}; write hit or stay")
        state = tuple(cell for name, cell in record.items() if name not in ("action", "value", "where"))
        by_state[state].append((record, action))
    if "value" not in records[0] or all(len(rows) == 1 for rows in by_state.values()):
        yield from (row for rows in by_state.values() for row in rows)
        return
    for rows in by_state.values():
        values: Values = {}
        for record, action in rows:
            move = action.casino or ("hit" if action.move else "stay")
            if values.setdefault(move, value := _value(record, "value", move)) != value:
                raise CardlabError(f"{record['where']} and an earlier row disagree about the value of {move}")
        if not values.keys() >= {"hit", "stay"}:
            choices.note("Where a state has no row for hit or for stay, that move's value was taken to be 0.")
        yield rows[0][0], {"hit": 0.0, "stay": 0.0} | values


def _value(record: Record, column: str, move: str) -> float:
    if (value := number(text := record[column])) is None:
        raise CardlabError(
            f"{record['where']}: the value of {move} is {shown(text) if text else 'empty'}, not a number"
        )
    return value


def _best(values: Values, pair: bool) -> Action:
    """The move of the highest value, and what to do where that is not allowed."""
    ranked = sorted((move for move in MOVES if move in values and (pair or move != "split")), key=lambda m: -values[m])
    otherwise = "h" if values["hit"] > values["stay"] else "s"
    if ranked[0] in ("hit", "stay"):
        return TIE if values["hit"] == values["stay"] else ACTIONS[otherwise.upper()]
    if ranked[0] == "split":
        return ACTIONS["P"]
    return ACTIONS["Rp" if ranked[:2] == ["surrender", "split"] else MOVES[ranked[0]] + otherwise]


def _add(decisions: list[tuple[Record, Action | Values]], choices: Choices) -> None:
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
        action = said if isinstance(said, Action) else _best(said, pair)
        try:
            state = {part: _part(part, record[part]) for part in parts if part not in ("total", "soft")}
            if label is None:
                raise ValueError(_fault(record))
        except ValueError as error:
            if action == TIE or (padded and whole(record["dealer"]) == "0"):
                continue  # An array's padding, which no game ever visited.
            raise CardlabError(f"{where}: {error}") from None
        if label.cards:
            for dealer in [state["dealer"]] if "dealer" in state else range(hands.KINDS):
                choices.add_cell(label, dealer, action, where)
        elif action.move == BY_TOTAL:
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
            return kinds.get(FLAGS[text]) if text in FLAGS else columns.kind_of(text)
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
    under = {
        kind: labels.labels_of((text for text, its in zip(texts, kinds, strict=True) if its == kind), kind or None)
        for kind in set(kinds)
    }
    return [None if kind is None else under[kind][text] for text, kind in zip(texts, kinds, strict=True)]


def _fault(record: Record) -> str:
    name = "total" if _kind(record) is not None else next(name for name in ("kind", "soft", "hard") if name in record)
    return _invalid(name, record[name])


def _invalid(part: str, text: str) -> str:
    return f"{shown(text)} is not a valid {part}" if text else f"{part} is empty"


@functools.lru_cache(maxsize=4096)
def _part(part: str, text: str) -> int:
    plain = whole(text)
    value: int | None
    if part == "cards":
        cards = columns.cards_in(text)
        value = hands.EMPTY if len(cards) >= 2 and None not in cards else None
        for drawn in cards:
            if value is not None and value != hands.BUST:
                value = int(hands.NEXT[value, drawn])
    elif part == "dealer":
        value = card(plain)
    else:
        value = FLAGS.get(plain) if part == "any_ace" else int(plain) if re.fullmatch(r"[0-9]{1,3}", plain) else None
    if value is None:
        raise ValueError(_invalid(part, text))
    return value
