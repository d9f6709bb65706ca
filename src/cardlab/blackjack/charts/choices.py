"""What a strategy's files say, gathered in one place, and from that the whole strategy."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cardlab.blackjack.charts.labels import ACTIONS, BY_TOTAL, HARD, SOFT, Action, Label
from cardlab.blackjack.charts.sheets import Strategy
from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.games.blackjack.rules import HIT, STAY, Rules
from cardlab.games.blackjack.solver import solve

State = tuple[int, ...]

TIE = Action(STAY, code="=")  # Hit and stay have the same value.
COUNTS = [f"count {name}" for name in CARD_NAMES]
OF_HAND = {"total": hands.TOTAL, "aces": hands.ACES, "any_ace": hands.ACES > 0, "soft": hands.SOFT}
OF_HAND |= {"cards": np.arange(len(hands.TOTAL)), **dict(zip(COUNTS, hands.COUNTS.T, strict=True))}
# Where a chart may stop: every chart hits up to the first total, and stays from the second.
OBVIOUS = {HARD: (11, 17), SOFT: (12, 19)}

_TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}
_HANDS = {
    (kind, total): np.flatnonzero((total == hands.TOTAL) & ((kind == SOFT) == hands.SOFT) & (hands.SIZE >= 2))
    for kind, totals in _TOTALS.items()
    for total in totals
}
_CARDS = "cards"
_RARE = 0.05  # No learner meets every state that counts aces or cards. Those it missed may take this share of games.
_CASINO_NOTES = {
    "double": "There is no doubling here: D was read as hit (from soft 18 as stay), Dh as hit, and Ds as stay.",
    "surrender": "There is no surrender here: R and Rh were read as hit, and Rs as stay.",
    "split": "There is no splitting here: a pair that the chart splits is played by its total.",
}
_CHART_CODES = {TIE.code: "S", "Dh": "D", "Rh": "R", "Pd": "Ph", "Ps": "Ph"}


class Chart(NamedTuple):
    """A casino strategy. It has every hard and soft total, and any of the pairs."""

    cells: dict[tuple[str, int, int], str]  # (hard, soft or pair; total or card; dealer's card) -> H, Ds, Rp, ...
    notes: list[str]


class _Choice(NamedTuple):
    action: Action
    source: str
    where: str


@dataclass
class Choices:
    source: str = ""  # the name of the file that is being read
    cells: dict[tuple[str | None, int, int], _Choice] = field(default_factory=dict)  # a chart's, and rows for pairs
    parts: tuple[str, ...] = ()  # of a table's states
    states: dict[State, _Choice] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)  # a set that keeps its order

    def note(self, text: str) -> None:
        if text:
            self.notes[text] = None

    def add_cell(self, label: Label, dealer: int, action: Action, where: str) -> None:
        self.note(label.note)
        choice = _Choice(action, self.source, where)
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

    def add_state(self, parts: tuple[str, ...], state: State, action: Action, where: str) -> None:
        if self.states and parts != self.parts:
            raise CardlabError(f"{where}: a state here is {', '.join(parts)}, but earlier ones {', '.join(self.parts)}")
        self.parts = parts
        if clash := _merge(self.states, state, _Choice(action, self.source, where)):
            raise CardlabError(f"{clash} about {self._name(state)}")

    def strategy(self, rules: Rules) -> Strategy:
        """The choices in the game that has only hit and stay."""
        for choice in (*self.cells.values(), *self.states.values()):
            self.note(_CASINO_NOTES.get(choice.action.casino, ""))
        codes = self._codes()
        for (hand, dealer), action in self._two_cards().items():
            self.note("Rows for a pair or two named cards apply to just that hand, where they say hit or stay.")
            if action.move != BY_TOTAL:
                codes[hand, dealer] = action.code
        hits = np.isin(codes, [code for code, action in ACTIONS.items() if action.move == HIT])
        hits &= ~((codes == "D") & (hands.SOFT & (hands.TOTAL >= 18))[:, None])
        if self.states:  # A state that the strategy never meets needs no row.
            self._check_states(codes, solve(rules).reach(hits.astype(float)))
        return Strategy(hits.astype(float), list(self.notes))

    def chart(self) -> Chart:
        """The choices in the casino's game."""
        codes, cells = self._codes(), {}
        for ((kind, total), members), dealer in itertools.product(_HANDS.items(), range(KINDS)):
            name, said = f"{kind} {total} against {CARD_NAMES[dealer]}", set(codes[members, dealer].tolist()) - {""}
            said = said - {TIE.code} or said
            if not said:
                raise CardlabError(f"the table has no values for {name}")
            if len(said) > 1:
                raise CardlabError(f"the table plays {name} in several ways, and --casino grades a chart of totals")
            cells[kind, total, dealer] = self._chart_code(said.pop(), kind == SOFT and total >= 18)
        for (hand, dealer), action in self._two_cards().items():
            by_total = cells[SOFT if hands.SOFT[hand] else HARD, int(hands.TOTAL[hand]), dealer]
            code = by_total if action.code == "N" else self._chart_code(action.code)
            if hands.COUNTS[hand].max() == 2:
                cells["pair", int(hands.COUNTS[hand].argmax()), dealer] = code
            elif code != by_total:
                self.note(f"The row for {','.join(hands.cards_in(hand))} was left out: it is played by its total.")
        if self.states:
            self._check_states(codes, (codes != "") * 1.0)
        return Chart(cells, list(self.notes))

    def _chart_code(self, code: str, high_soft: bool = False) -> str:
        if code in ("Pd", "Ps"):
            self.note(f"{code} was read as Ph: split if doubling after it is allowed, or else hit.")
        if code == "Dh" and high_soft:
            self.note("From soft 18, a hand that may not double stays, also where the strategy says Dh.")
        return _CHART_CODES.get(code, code)

    def _two_cards(self) -> dict[tuple[int, int], Action]:
        return {(hand, dealer): choice.action for (kind, hand, dealer), choice in self.cells.items() if kind == _CARDS}

    def _codes(self) -> np.ndarray:
        """Each [hand, dealer's card]'s action, by its total or its state. It is empty where a table has none."""
        charted = any(kind != _CARDS for kind, _, _ in self.cells)
        if self.states and charted:
            raise CardlabError("a chart and a table of states cannot be graded together; give one of them")
        codes = self._by_state() if self.states else self._by_total()
        for kind, totals in _TOTALS.items():
            self._fill_ends(kind, codes)
            missing = [total for total in totals if (codes[_HANDS[kind, total]] == "").any()]
            if missing and not self.states:
                rows = f"rows for {kind} hands" if len(missing) == len(totals) else f"row for {kind} {span(missing)}"
                raise CardlabError(f"the chart has no {rows}")
        for kind, total in _HANDS:
            vague = {"R"} if kind == SOFT else {"D", "R"}
            for code in sorted(vague & set(codes[_HANDS[kind, total]].flat)) if total >= 17 + (kind == SOFT) else ():
                self.note(f"{kind.title()} {total} has {code}: or else hit. If it means or else stay, write {code}s.")
        return codes

    def _by_total(self) -> np.ndarray:
        codes = np.full((len(hands.TOTAL), KINDS), "", "U2")
        kinds = {kind for kind, _, _ in self.cells}
        alone = None in kinds and not kinds & _TOTALS.keys()
        if alone:
            self.note("The chart has no soft rows, so each total's row was used for soft hands too.")
        for (kind, total, dealer), choice in list(self.cells.items()):
            for meant in (HARD, SOFT)[: 1 + alone] if kind is None else ():
                self._add_cell((meant, total, dealer), choice)
        for (kind, total, dealer), choice in self.cells.items():
            if kind and (kind, total) in _HANDS:
                codes[_HANDS[kind, total], dealer] = choice.action.code
        return codes

    def _seen(self) -> np.ndarray:
        """The state of each [hand, dealer's card]."""
        hand, dealer = np.indices((len(hands.TOTAL), KINDS))
        return np.stack([dealer if part == "dealer" else OF_HAND[part][hand] for part in self.parts], -1).astype(int)

    def _by_state(self) -> np.ndarray:
        said = {state: choice.action.code for state, choice in self.states.items()}
        codes = np.array([[said.get(tuple(state), "") for state in row] for row in self._seen().tolist()], "U2")
        codes[hands.SIZE < 2] = ""
        if (codes == "").all():
            raise CardlabError("the table has no row for any hand that can occur")
        return codes

    def _fill_ends(self, kind: str, codes: np.ndarray) -> None:
        listed = [total for total in _TOTALS[kind] if (codes[_HANDS[kind, total]] != "").any()]
        if not listed:
            return
        (hit_to, stay_from), low, high = OBVIOUS[kind], listed[0], listed[-1]
        always_hits = np.isin(codes[_HANDS[kind, low]], ("H", "D", "Dh")).all()
        always_stays = np.isin(codes[_HANDS[kind, high]], ("S", "Ds", "Rs")).all()
        for end, code, move, obvious in (
            (range(_TOTALS[kind].start, low), "H", "hit", low <= hit_to + 1 or (kind == SOFT and always_hits)),
            (range(high + 1, 22), "S", "stay", high >= stay_from - 1 or always_stays),
        ):
            if end and obvious:
                codes[np.concatenate([_HANDS[kind, total] for total in end])] = code
                what = "table" if self.states else "chart"
                self.note(f"The {what} leaves out {kind} {span(list(end))}, filled in as {move}.")

    def _check_states(self, codes: np.ndarray, reach: np.ndarray) -> None:
        missing, ties = (np.unique(self._seen()[(reach > 0) & (codes == code)], axis=0) for code in ("", TIE.code))
        chance = reach[codes == ""].sum()
        if len(missing) and chance < _RARE and set(self.parts) & {"aces", _CARDS, *COUNTS}:
            self.note(
                f"{len(missing)} states have no row, such as {self._name(missing[0])}. They stay, as in a table "
                f"that starts at 0, and come up in {chance:.3%} of games."
            )
        elif len(missing):
            more = f", nor for {len(missing) - 1} more states that the strategy reaches" if len(missing) > 1 else ""
            raise CardlabError(f"the table has no values for {self._name(missing[0])}{more}")
        if len(ties):
            self.note(f"Hit and stay are tied in {len(ties)} states, such as {self._name(ties[0])}; ties stay.")

    def _name(self, state: Iterable[int]) -> str:
        names: dict[str, Any] = {"cards": lambda hand: " ".join(hands.cards_in(hand)), "dealer": CARD_NAMES.__getitem__}
        return ", ".join(f"{part} {names.get(part, int)(value)}" for part, value in zip(self.parts, state, strict=True))


def _merge(choices: dict[Any, _Choice], key: Any, new: _Choice) -> str | None:
    """Add a choice. If an earlier one contradicts it, say where the two stand."""
    old = choices.setdefault(key, new)
    if new.action in (old.action, TIE):  # A tie beside a choice is an array's padding.
        return None
    if old.action != TIE and (old.action.move != new.action.move or old.action.move == BY_TOTAL):
        if old[1:] == new[1:]:
            return f"{new.where} disagrees with itself"
        return f"{old.where}{'' if old.source == new.source else f' of {old.source}'} and {new.where} disagree"
    if not old.action.casino:  # `Ds` in one row says more than `S` in another.
        choices[key] = new
    return None


def span(totals: list[int]) -> str:
    """[4, 5, 6, 9] as `4-6, 9`."""
    runs = [
        [total for _, total in run] for _, run in itertools.groupby(enumerate(totals), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
