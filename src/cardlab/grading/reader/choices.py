"""What a strategy's files say, gathered in one place, and from that the whole strategy."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.games.blackjack.rules import Rules
from cardlab.games.blackjack.solver import solve
from cardlab.grading.reader.labels import BY_TOTAL, CODES, HARD, HITS, SOFT, Label

State = tuple[int, ...]

TIE = "="  # Hit and stay have the same value.
COUNTS = [f"count {name}" for name in CARD_NAMES]
OF_HAND = {"total": hands.TOTAL, "aces": hands.ACES, "any_ace": hands.ACES > 0, "soft": hands.SOFT}
OF_HAND |= {"cards": np.arange(len(hands.TOTAL)), **dict(zip(COUNTS, hands.COUNTS.T, strict=True))}
# Where a chart may stop: every chart hits up to the first total, and stays from the second.
_OBVIOUS = {HARD: (11, 17), SOFT: (12, 19)}

TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}
_HANDS = {
    (kind, total): np.flatnonzero((total == hands.TOTAL) & ((kind == SOFT) == hands.SOFT) & (hands.SIZE >= 2))
    for kind, totals in TOTALS.items()
    for total in totals
}
_CARDS = "cards"
_RARE = 0.05  # No learner meets every state that counts aces or cards. Those it missed may take this share of games.


class Strategy(NamedTuple):
    policy: np.ndarray  # as the solver takes it
    notes: list[str]  # each thing that was filled in, or read in a way that the user should know of


class Chart(NamedTuple):
    """A casino strategy. It has every hard and soft total, and any of the pairs."""

    cells: dict[tuple[str, int, int], str]  # (kind of row, its total or cards, dealer's card) -> H, Ds, Rp, ...
    notes: list[str]


class _Choice(NamedTuple):
    code: str
    source: str
    where: str
    partial: bool = False  # whether another row may say what to do where this move is not allowed


@dataclass
class Choices:
    """In a `with` block, an error gains the file's name and how the file was understood so far."""

    source: str = ""  # the name of the file that is being read
    shape: str = ""  # what that file was taken for
    cells: dict[tuple[str | None, int, int], _Choice] = field(default_factory=dict)  # a chart's, and rows for pairs
    parts: tuple[str, ...] = ()  # of a table's states
    states: dict[State, _Choice] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)  # a set that keeps its order

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, CardlabError):
            totals = {name: {n for its, n, _ in self.cells if (its or HARD) == name} for name in TOTALS}
            rows = [f"{name} {_span(found)}" for name in TOTALS if (found := sorted(totals[name] & set(TOTALS[name])))]
            rows += dict.fromkeys(",".join(hands.cards_in(hand)) for hand, _ in self._two_cards())
            name = (
                ""
                if not self.source or str(error).startswith((f"{self.source} is", "cannot read"))
                else f"{self.source}: "
            )
            so_far = f"\nIt was read as {self.shape}{' with rows for ' * bool(rows)}{'; '.join(rows)}."
            raise CardlabError(f"{name}{error}{so_far if self.shape else ''}") from None

    def note(self, text: str) -> None:
        if text:
            self.notes[text] = None

    def add_cell(self, label: Label, dealer: int, code: str, where: str, partial: bool = False) -> None:
        self.note(label.note)
        choice = _Choice(code, self.source, where, partial)
        if label.cards:
            hand = int(hands.NEXT[hands.NEXT[hands.EMPTY, label.cards[0]], label.cards[1]])
            self._add_cell((_CARDS, hand, dealer), choice)
        for total in label.totals:
            self._add_cell((label.kind, total, dealer), choice)

    def _add_cell(self, key: tuple[str | None, int, int], choice: _Choice) -> None:
        if clash := _merge(self.cells, key, choice):
            kind, number, dealer = key
            hand = ",".join(hands.cards_in(number)) if kind == _CARDS else f"{kind or 'total'} {number}"
            raise CardlabError(f"{clash} about {hand} against {CARD_NAMES[dealer]}")

    def add_state(self, parts: tuple[str, ...], state: State, code: str, where: str) -> None:
        if self.states and parts != self.parts:
            raise CardlabError(f"{where}: a state here is {', '.join(parts)}, but earlier ones {', '.join(self.parts)}")
        self.parts = parts
        if clash := _merge(self.states, state, _Choice(code, self.source, where)):
            raise CardlabError(f"{clash} about {self._name(state)}")

    def strategy(self, rules: Rules) -> Strategy:
        """The choices in the game that has only hit and stay."""
        if any(choice.code[0] in "DRP" for choice in (*self.cells.values(), *self.states.values())):
            self.note("Without --casino there is no doubling, surrender or splitting, so second choices were played.")
        codes = self._codes()
        for (hand, dealer), code in self._two_cards().items():
            if code not in BY_TOTAL:
                codes[hand, dealer] = code
        hits = np.isin(codes, list(HITS))
        hits &= ~((codes == "D") & (hands.SOFT & (hands.TOTAL >= 18))[:, None])
        if self.states:  # A state that the strategy never meets needs no row.
            self._check_states(codes, solve(rules).reach(hits.astype(float)))
        return Strategy(hits.astype(float), list(self.notes))

    def chart(self) -> Chart:
        """The choices in the casino's game."""
        codes, cells = self._codes(), {}
        for ((kind, total), members), dealer in itertools.product(_HANDS.items(), range(KINDS)):
            name, said = f"{kind} {total} against {CARD_NAMES[dealer]}", set(codes[members, dealer].tolist()) - {""}
            said = said - {TIE} or said
            if not said:
                raise CardlabError(f"the table has no values for {name}")
            if len(said) > 1:
                raise CardlabError(f"the table plays {name} in several ways, and --casino grades a chart of totals")
            cells[kind, total, dealer] = _shortest(said.pop(), kind == SOFT and total >= 18)
        for (hand, dealer), code in self._two_cards().items():
            by_total = cells[SOFT if hands.SOFT[hand] else HARD, int(hands.TOTAL[hand]), dealer]
            row = ("pair", int(hands.COUNTS[hand].argmax())) if hands.COUNTS[hand].max() == 2 else (_CARDS, hand)
            cells[*row, dealer] = by_total if code == "N" else _shortest(code)
        if self.states:
            self._check_states(codes, (codes != "") * 1.0)
        return Chart(cells, list(self.notes))

    def share_right(self, rules: Rules) -> float:
        """In how many of a chart's cells from 12 up the better of hit and stay is chosen. A tie chooses neither."""
        firsts = [members[0] for (_, total), members in _HANDS.items() if total >= 12]
        codes, hits = self._codes()[firsts], solve(rules).optimal_policy[firsts] > 0
        return float(np.mean((np.isin(codes, list(HITS)) == hits) & (codes != TIE)))

    def _two_cards(self) -> dict[tuple[int, int], str]:
        return {(hand, dealer): choice.code for (kind, hand, dealer), choice in self.cells.items() if kind == _CARDS}

    def _codes(self) -> np.ndarray:
        """Each [hand, dealer's card]'s action, by its total or its state. It is empty where a table has none."""
        charted = any(kind != _CARDS for kind, _, _ in self.cells)
        if self.states and charted:
            raise CardlabError("a chart and a table of states cannot be graded together; give one of them")
        codes = self._by_state() if self.states else self._by_total()
        for kind, totals in TOTALS.items():
            self._fill_ends(kind, codes)
            missing = [total for total in totals if (codes[_HANDS[kind, total]] == "").any()]
            if missing and not self.states:
                gaps = (codes[_HANDS[kind, missing[0]]] == "").any(axis=0)
                rows = f"rows for {kind} hands" if len(missing) == len(totals) else f"row for {kind} {_span(missing)}"
                cell = f"{kind} {missing[0]} against {CARD_NAMES[gaps.argmax()]} is empty; write H or S"
                raise CardlabError(f"the chart has no {rows}" if gaps.all() else cell)
        if (codes[hands.TOTAL >= 17] == "R").any():
            self.note("R on a total of 17 or more was read as surrender, or else hit. Rs is surrender, or else stay.")
        return codes

    def _by_total(self) -> np.ndarray:
        codes = np.full((len(hands.TOTAL), KINDS), "", "U2")
        kinds = {kind for kind, _, _ in self.cells}
        alone = None in kinds and not kinds & TOTALS.keys()
        if alone:
            self.note("The chart has no soft rows, so each total's row was used for soft hands too.")
        for (kind, total, dealer), choice in list(self.cells.items()):
            for meant in (HARD, SOFT)[: 1 + alone] if kind is None else ():
                self._add_cell((meant, total, dealer), choice)
        for (kind, total, dealer), choice in self.cells.items():
            if kind and (kind, total) in _HANDS:
                codes[_HANDS[kind, total], dealer] = choice.code
        return codes

    def _by_state(self) -> np.ndarray:
        states, seen = _states(self.parts)
        codes = np.array([self.states[state].code if state in self.states else "" for state in states], "U2")[seen]
        codes[hands.SIZE < 2] = ""
        if (codes == "").all():
            raise CardlabError("the table has no row for any hand that can occur")
        return codes

    def _fill_ends(self, kind: str, codes: np.ndarray) -> None:
        listed = [total for total in TOTALS[kind] if (codes[_HANDS[kind, total]] != "").any()]
        if not listed:
            return
        (hit_to, stay_from), low, high = _OBVIOUS[kind], listed[0], listed[-1]
        always_hits = np.isin(codes[_HANDS[kind, low]], ("H", "D", "Dh")).all()
        always_stays = np.isin(codes[_HANDS[kind, high]], ("S", "Ds", "Rs")).all()
        for end, code, move, obvious in (
            (range(TOTALS[kind].start, low), "H", "hit", low <= hit_to + 1 or (kind == SOFT and always_hits)),
            (range(high + 1, 22), "S", "stay", high >= stay_from - 1 or always_stays),
        ):
            if end and obvious:
                codes[np.concatenate([_HANDS[kind, total] for total in end])] = code
                what = "table" if self.states else "chart"
                self.note(f"The {what} leaves out {kind} {_span(list(end))}, filled in as {move}.")

    def _check_states(self, codes: np.ndarray, reach: np.ndarray) -> None:
        states, seen = _states(self.parts)
        missing, ties = ([states[n] for n in np.unique(seen[(reach > 0) & (codes == code)])] for code in ("", TIE))
        chance = reach[codes == ""].sum()
        if missing and chance < _RARE and set(self.parts) & {"aces", _CARDS, *COUNTS}:
            self.note(
                f"{len(missing)} states have no row, such as {self._name(missing[0])}. They stay, as in a table "
                f"that starts at 0, and come up in {chance:.3%} of games."
            )
        elif missing:
            more = f", nor for {len(missing) - 1} more states that the strategy reaches" if len(missing) > 1 else ""
            raise CardlabError(f"the table has no values for {self._name(missing[0])}{more}")
        if ties:
            self.note(f"Hit and stay are tied in {len(ties)} states, such as {self._name(ties[0])}; ties stay.")

    def _name(self, state: Iterable[int]) -> str:
        names: dict[str, Any] = {"cards": lambda hand: " ".join(hands.cards_in(hand)), "dealer": CARD_NAMES.__getitem__}
        return ", ".join(f"{part} {names.get(part, int)(value)}" for part, value in zip(self.parts, state, strict=True))


@functools.lru_cache(maxsize=8)
def _states(parts: tuple[str, ...]) -> tuple[list[State], np.ndarray]:
    """The states that these parts make, and which of them each [hand, dealer's card] is."""
    hand, dealer = np.indices((len(hands.TOTAL), KINDS)).reshape(2, -1)
    columns = np.stack([dealer if part == "dealer" else OF_HAND[part][hand] for part in parts], -1).astype(int)
    states, seen = np.unique(columns, axis=0, return_inverse=True)
    return [tuple(state) for state in states.tolist()], seen.reshape(-1, KINDS)


def _shortest(code: str, high_soft: bool = False) -> str:
    """A plain D is double or else hit, except from soft 18."""
    return {TIE: "S", "Rh": "R", "Dh": "Dh" if high_soft else "D"}.get(code, code)


def _merge(choices: dict[Any, _Choice], key: Any, new: _Choice) -> str | None:
    """Add a choice. If an earlier one contradicts it, say where the two stand."""
    old = choices.setdefault(key, new)
    if new.code in (old.code, TIE):  # A tie beside a choice is an array's padding.
        return None
    base, extra = sorted((old, new), key=lambda choice: choice.partial)
    both = extra.code + ("h" if base.code in (*HITS, "N") else "p" if base.code in BY_TOTAL else "s")
    if extra.partial and extra.code in ("D", "R") and both in CODES:
        choices[key] = new._replace(code=both, partial=False)
    elif old.code != TIE and ((old.code in HITS) != (new.code in HITS) or {old.code, new.code} & BY_TOTAL):
        if old[1:] == new[1:]:
            return f"{new.where} disagrees with itself"
        return f"{old.where}{'' if old.source == new.source else f' of {old.source}'} and {new.where} disagree"
    elif old.code in ("H", "S", TIE):  # `Ds` in one row says more than `S` in another.
        choices[key] = new
    return None


def _span(totals: list[int]) -> str:
    """[4, 5, 6, 9] as `4-6, 9`."""
    groups = itertools.groupby(totals, lambda total: total - totals.index(total))
    runs = [list(run) for _, run in groups]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
