"""From records, each of one state with its move or its values, to choices."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator

from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import hands
from cardlab.grading.reader import words
from cardlab.grading.reader.choices import OF_HAND, TIE, TOTALS, Choice, Choices
from cardlab.grading.reader.labels import HIGHEST_TOTAL, Label, label, labels_of
from cardlab.grading.reader.order import Order
from cardlab.grading.reader.words import BY_TOTAL, FLAGS, HARD, MOVE_NAMES, MOVES, PAIRS, SOFT, SURRENDER, card, whole

# A row's cells by their columns' meanings. `where` is its place and `section` the heading over it.
# In a chart, `row` says whether the hand's row is `whole`, or `partial`: one that only adds to another.
Record = dict[str, str]
Values = dict[str, float]  # by the move

_OTHER_PARTS = [part for part in (*OF_HAND, "dealer") if part not in ("total", "soft")]  # than a label gives
_BLANK = ("", "na", "n/a", "nan", "none", "null", "-")


def gather(records: list[Record], order: Order, choices: Choices) -> None:
    if "legal" in records[0]:
        records = _with_most_moves(records)
        choices.note("Of a state's rows, the one with the most legal moves was read for all of its hands.")
    if "hit" in records[0] and "stay" in records[0]:
        said: list[tuple[Record, str | Values]] = [(record, _values(record)) for record in records]
    else:
        for section in (PAIRS, SURRENDER):
            _read_marks([record for record in records if _kind(record) == section], section, order)
        said = list(_moves(records, order))
    found = _labels([record for record, _ in said])
    if "split" in records[0] and not any(label and label.hands for label in found):
        choices.note("The values of split were ignored, since no row is marked as a pair.")
    padded = any(whole(record.get("dealer", "")) == "10" for record in records)  # An array's dealer 0 is then no card.
    for (record, move), hand in zip(said, found, strict=True):
        if not (padded and whole(record["dealer"]) == "0"):
            _add(record, hand, move if isinstance(move, str) else _best(move, hand), choices)


def _add(record: Record, hand: Label | None, code: str, choices: Choices) -> None:
    where, text = record["where"], record.get("total", "")
    state = {part: _part(part, record[part]) for part in _OTHER_PARTS if part in record}
    if text == "22" and code in BY_TOTAL - {"N"}:
        hand = label("2,2")
    if hand is None or min(hand.totals, default=0) > HIGHEST_TOTAL or None in state.values():
        if code == TIE:
            return  # No game ever visited it: an array's padding, or a state for the end of a game.
        faulty = [part for part, value in state.items() if value is None]
        for part in faulty or [part for part in ("kind", "soft", "hard") if part in record and _kind(record) is None]:
            raise CardlabError(f"{where}: {shown(record[part])} is no valid {part}")
        fault = f"{shown(text)} is not a hand" if text else "the row has moves but no label"
        raise CardlabError(f"{where}: {fault}; write a hand such as 16, 13-16, A7, soft 18 or 8,8")
    only_adds = _kind(record) == SURRENDER or record.get("row") == "partial"
    if code == "N" and (not hand.hands or _kind(record) == SURRENDER):
        return
    if code in BY_TOTAL and not hand.hands:
        raise CardlabError(f"{_place(record)}; only a pair splits, such as 8,8 or a row under the heading Pairs")
    if "row" in record and not hand.hands and set(hand.totals).isdisjoint(TOTALS[hand.kind or HARD]):
        choices.note("Rows for totals that cannot be played, such as those over 21, change nothing.")
    choices.note(hand.note)
    parts = tuple((part, value) for part, value in state.items() if value is not None)
    choices.made.append(Choice(hand, parts, code, choices.source, where, "row" in record, only_adds))


def _place(record: Record) -> str:
    against = f" against {record['dealer']}" if "dealer" in record else ""
    return f"{record['where']}: {record.get('total', 'the move')}{against} is {shown(record['action'])}"


def _with_most_moves(records: list[Record]) -> list[Record]:
    """A chart has one cell for a hand of any size, where a learner has a state for each set of legal moves."""
    by_state: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in records:
        if "split" in record["legal"]:
            record.setdefault("pair", "yes")
        state = [record.get(name, "") for name in (*OF_HAND, "kind", "hard", "pair", "dealer", "section")]
        by_state[tuple(state)].append(record)
    sizes = {text: FLAGS.get(whole(text), len(words.spaced(text).split())) for text in {r["legal"] for r in records}}
    most = {state: max(sizes[record["legal"]] for record in rows) for state, rows in by_state.items()}
    return [record for state, rows in by_state.items() for record in rows if sizes[record["legal"]] == most[state]]


def _read_marks(records: list[Record], section: str, order: Order) -> None:
    """Rows for pairs or for surrender may only say yes or no."""
    cells = {whole(record["action"]) for record in records if "value" not in record} - {*_BLANK}
    by_hand, by_dealer = defaultdict(set), defaultdict(set)
    for record in records:
        by_hand[card(record.get("total", ""))].add(record["action"])
        by_dealer[card(record.get("dealer", ""))].add(record["action"])
    # Some pairs are played alike against every card. No card of the dealer's is met alike by every pair.
    alike = [sum(len(moves) == 1 for moves in group.values()) for group in (by_hand, by_dealer)]
    if by_hand.keys() == by_dealer.keys() and alike[1] > alike[0] + 1 and not order.parts:
        raise CardlabError("its pairs seem to run across; give --columns dealer,total if so, or else total,dealer")
    # If 0 and 1 are stay and hit, the pairs that cannot bust all have the same one.
    lowest = {record["action"] for record in records if re.fullmatch(r"\D*([2-5])(\D*\1)?", record.get("total", ""))}
    if cells and cells <= FLAGS.keys() and (section == SURRENDER or len(lowest) > 1):
        for record in records:
            record["action"] = MOVES.get(section, "P") if FLAGS.get(whole(record["action"])) else "N"


def _moves(records: list[Record], order: Order) -> Iterator[tuple[Record, str | Values]]:
    """Each state with its move, or with the values that several rows give to its moves."""
    codes = order.of_cells(record["action"] for record in records)
    stays = {record["action"].lower() for record in records if re.search(r"\b(1[7-9]|2[01])", record.get("total", ""))}
    used = {cell.lower() for cell in codes} - order.legend.keys()
    if "s" in used - stays and (other := sorted(used & stays & {"st", "stay", "stand", "stick"})):
        raise CardlabError(f"the chart has both S and {other[0].upper()}; add a line such as S = split or S = stay")
    by_state: dict[tuple[str, ...], list[tuple[Record, str]]] = defaultdict(list)
    for record in records:
        if (code := "N" if record["action"].lower() in _BLANK else codes[record["action"]]) is None:
            raise CardlabError(f"{_place(record)}; write one move, such as H or S, or a legend such as X = surrender")
        state = tuple(cell for name, cell in record.items() if name not in ("action", "value", "where"))
        by_state[state].append((record, code))
    if "value" not in records[0] or all(len(rows) == 1 for rows in by_state.values()):
        yield from (row for rows in by_state.values() for row in rows)
        return
    for rows in by_state.values():
        values: Values = {}
        for record, code in (row for row in rows if row[1] != "N"):
            move = MOVE_NAMES[code[0]]
            if values.setdefault(move, value := _value(record, "value", move)) != value:
                raise CardlabError(f"{record['where']} and an earlier row disagree about the value of {move}")
        if not values.keys() >= {"hit", "stay"}:
            order.note("Where a state has no row for hit or for stay, that move's value was taken to be 0.")
        yield rows[0][0], {"hit": 0.0, "stay": 0.0} | values


def _values(record: Record) -> Values:
    given = [move for move in MOVES if record.get(move, "").lower() not in _BLANK]
    return {move: _value(record, move, move) for move in ("hit", "stay", *given)} if {"hit", "stay"} & {*given} else {}


def _value(record: Record, column: str, move: str) -> float:
    if (value := words.number(text := record[column])) is None:
        raise CardlabError(f"{record['where']}: the value of {move} is {shown(text)}, not a number")
    return value


def _best(values: Values, hand: Label | None) -> str:
    """The move of the highest value, and what to do where that is not allowed."""
    if not values:
        return "N"  # A pair then goes by its total, and any other hand that is reached is reported as missing.
    is_pair = hand and any(hands.COUNTS[held].max() == 2 for held in hand.hands)
    ranked = sorted((m for m in MOVES if m in values and (is_pair or m != "split")), key=lambda move: -values[move])
    otherwise = "h" if values["hit"] > values["stay"] else "s"
    if ranked[0] in ("hit", "stay"):
        return TIE if values["hit"] == values["stay"] else otherwise.upper()
    if ranked[0] == "split":
        return "P"
    return "Rp" if ranked[:2] == ["surrender", "split"] else MOVES[ranked[0]] + otherwise


def _kind(record: Record) -> str | None:
    """The kind of a row's hand; empty if the row does not say, and None if what it says is not understood."""
    pair = whole(record.get("pair", ""))
    if pair not in _BLANK and FLAGS.get(pair, True) and "cards" not in record:
        return PAIRS
    for name, kinds in (("kind", {}), ("soft", {True: SOFT, False: HARD}), ("hard", {True: HARD, False: SOFT})):
        if name in record:
            text = whole(record[name])
            return kinds.get(FLAGS[text]) if text in FLAGS else words.kind_of(text)
    return record["section"]


def _labels(records: list[Record]) -> list[Label | None]:
    """Each row's hand, as far as its total and its kind tell it."""
    if "total" not in records[0]:  # Exact cards need no kind, and any one total stands in for theirs.
        return [Label(None, (0,))] * len(records)
    kinds, texts = [_kind(record) for record in records], []
    for record, kind in zip(records, kinds, strict=True):
        text, pair = whole(record["total"]), whole(record.get("pair", ""))
        if kind == PAIRS and pair not in (*_BLANK, *FLAGS):
            text = f"pair {pair}"
        elif kind == PAIRS and FLAGS.get(whole(record.get("soft", ""))):
            text = "a,a"
        texts.append(text)
    found = labels_of([(text, kind or None) for text, kind in zip(texts, kinds, strict=True)])
    return [None if kind is None else hand for hand, kind in zip(found, kinds, strict=True)]


@functools.lru_cache(maxsize=4096)
def _part(part: str, text: str) -> int | None:
    """The value of one part of a state, or None if the text is not valid."""
    if part == "cards":
        cards, hand = words.cards_in(text), hands.EMPTY
        for drawn in cards:
            hand = hand if hand == hands.BUST else int(hands.NEXT[hand, drawn or 0])
        return hand if len(cards) >= 2 and None not in cards else None
    plain = whole(text)
    if part == "dealer":
        return card(plain)
    return FLAGS.get(plain) if part == "any_ace" else int(plain) if re.fullmatch(r"[0-9]{1,3}", plain) else None
