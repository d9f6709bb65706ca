"""What a strategy's files say, gathered in one place, and from that the whole strategy."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.games.blackjack.rules import Rules
from cardlab.games.blackjack.solver import solve
from cardlab.grading.reader.labels import Label
from cardlab.grading.reader.words import BY_TOTAL, CODES, HARD, HITS, SOFT

State = tuple[tuple[str, int], ...]  # its parts, each with its value
Strategy = tuple[np.ndarray, list[str]]  # a policy as the solver takes it, and notes on how it was read

TIE = "="  # Hit and stay have the same value.
COUNTS = [f"count {name}" for name in CARD_NAMES]
OF_HAND = {"total": hands.TOTAL, "soft": hands.SOFT, "aces": hands.ACES, "any_ace": hands.ACES > 0}
OF_HAND |= {"cards": np.arange(len(hands.TOTAL)), **dict(zip(COUNTS, hands.COUNTS.T, strict=True))}
TOTALS = {HARD: range(4, 22), SOFT: range(12, 22)}

_HANDS = {
    (kind, total): np.flatnonzero((total == hands.TOTAL) & ((kind == SOFT) == hands.SOFT) & (hands.SIZE >= 2))
    for kind, totals in TOTALS.items()
    for total in totals
}
_OBVIOUS = {HARD: (11, 17), SOFT: (12, 19)}  # Every chart hits up to the first total, and stays from the second.
_RARE = 0.05  # No learner meets every state that counts aces or cards. Those it missed may take this share of games.


class Chart(NamedTuple):
    """A casino strategy. It has every hard and soft total, and any of the pairs."""

    cells: dict[tuple[str, int, int], str]  # (kind of row, its total or cards, dealer's card) -> H, Ds, Rp, ...
    notes: list[str]


class Choice(NamedTuple):
    label: Label
    rest: State  # the parts of the state that the label does not give
    code: str
    source: str
    where: str
    charted: bool  # whether it is a chart's cell
    partial: bool  # whether another row may say what to do where this move is not allowed


@dataclass
class Choices:
    casino: bool = False
    source: str = ""  # the name of the file that is being read
    shape: str = ""  # what that file was taken for
    made: list[Choice] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)  # a set that keeps its order

    def explain(self, problem: str) -> str:
        """A refusal's message, with the file's name and how the file was understood so far."""
        labels = dict.fromkeys(choice.label for choice in self.made if self.shape == "a chart")
        totals = {kind: {t for its in labels if (its.kind or HARD) == kind for t in its.totals} for kind in TOTALS}
        rows = [f"{kind} {_span(found)}" for kind in TOTALS if (found := totals[kind].intersection(TOTALS[kind]))]
        rows += dict.fromkeys(",".join(hands.cards_in(hand)) for label in labels for hand in label.hands)
        shape = f"{self.shape} with rows for {'; '.join(rows)}" if rows else self.shape
        name = "" if self.source in problem[: len(self.source) + 20] else f"{self.source}: "
        return name + problem + (shape and f"\nIt was read as {shape}.")

    def note(self, text: str) -> None:
        self.notes |= {text: None} if text else {}

    def strategy(self, rules: Rules) -> Strategy:
        """The choices in the game that has only hit and stay."""
        if any(choice.code[0] in "DRP" for choice in self.made):
            self.note("Without --casino there is no doubling, surrender or splitting, so second choices were played.")
        codes = self._codes.copy()
        for (hand, dealer), code in self._two_cards.items():
            if code not in BY_TOTAL:
                codes[hand, dealer] = code
        policy = np.isin(codes, list(HITS)).astype(float)
        self._check_states(codes, solve(rules).reach(policy))  # A state that the strategy never meets needs no row.
        return policy, list(self.notes)

    def chart(self) -> Chart:
        """The choices in the casino's game."""
        cells = {}
        for ((kind, total), members), dealer in itertools.product(_HANDS.items(), range(KINDS)):
            name = f"{kind} {total} against {CARD_NAMES[dealer]}"
            said = set(self._codes[members, dealer].tolist()) - {""}
            if not (said := said - {TIE} or said):
                raise CardlabError(f"the table has no values for {name}")
            if len(said) > 1:
                raise CardlabError(f"the table plays {name} in several ways, and --casino grades a chart of totals")
            cells[kind, total, dealer] = said.pop()
        for (hand, dealer), code in self._two_cards.items():
            by_total = cells[SOFT if hands.SOFT[hand] else HARD, int(hands.TOTAL[hand]), dealer]
            row = ("pair", int(hands.COUNTS[hand].argmax())) if hands.COUNTS[hand].max() == 2 else ("cards", hand)
            cells[*row, dealer] = by_total if code == "N" else code
        self._check_states(self._codes, self._codes != "")
        return Chart({cell: {TIE: "S", "Rh": "R"}.get(code, code) for cell, code in cells.items()}, list(self.notes))

    def share_right(self, rules: Rules) -> float:
        """In how many of a chart's cells from 12 up the better of hit and stay is chosen. A tie chooses neither."""
        firsts = [members[0] for (_, total), members in _HANDS.items() if total >= 12]
        codes, hits = self._codes[firsts], solve(rules).optimal_policy[firsts] > 0
        return float(np.mean((np.isin(codes, list(HITS)) == hits) & (codes != TIE)))

    @functools.cached_property
    def _parts(self) -> tuple[str, ...]:
        """What a state is made of. Once any label tells soft from hard, a bare total is hard."""
        by_total = [choice for choice in self.made if choice.label.totals]
        forms = {tuple(dict(choice.rest)): choice.where for choice in by_total}
        if not self.made:
            raise CardlabError("no moves stand under the dealer's cards; a chart's cells are moves, such as H and S")
        if len(forms) != 1:
            listed = ", but ".join(f"{where} has {', '.join(('total', *rest))}" for rest, where in forms.items())
            raise CardlabError(f"its states differ: {listed}" if forms else "it has no rows for totals, such as 16")
        has_totals = any(choice.label.totals != (0,) for choice in by_total)
        has_kinds = any(choice.label.kind for choice in by_total)
        if by_total[0].charted and not has_kinds:
            self.note("The chart has no soft rows, so each total's row was used for soft hands too.")
        return (*["total"] * has_totals, *["soft"] * has_kinds, *next(iter(forms)))

    @functools.cached_property
    def _two_cards(self) -> dict[tuple[int, int], str]:
        """The moves for single hands, such as pairs, against each card of the dealer's."""
        merged: dict[State, Choice] = {}
        for choice in self.made:
            dealers = [value for part, value in choice.rest if part == "dealer"] or range(KINDS)
            for hand, dealer in itertools.product(choice.label.hands, dealers):
                self._merge(merged, (("cards", hand), ("dealer", dealer)), choice)
        return {(hand, dealer): choice.code for ((_, hand), (_, dealer)), choice in merged.items()}

    @functools.cached_property
    def _codes(self) -> np.ndarray:
        """Each [hand, dealer's card]'s move, by its state. It is empty where a table has none."""
        merged: dict[State, Choice] = {}
        for choice in self.made:
            for total in choice.label.totals:
                own = (("total", total), ("soft", int(choice.label.kind == SOFT)))
                self._merge(merged, (*(part for part in own if part[0] in self._parts), *choice.rest), choice)
        states, seen = _states(self._parts)
        codes = np.array([merged[state].code if state in merged else "" for state in states], "U2")[seen]
        codes[hands.SIZE < 2] = ""
        if (codes == "").all():
            raise CardlabError("it has no row for any hand that can occur")
        for kind in TOTALS:
            self._fill_ends(kind, codes)
        codes[(codes == "D") & (hands.SOFT & (hands.TOTAL >= 18))[:, None]] = "Ds"
        if (codes[hands.TOTAL >= 17] == "R").any():
            self.note("R on a total of 17 or more was read as surrender, or else hit. Rs is surrender, or else stay.")
        return codes

    def _merge(self, merged: dict[State, Choice], state: State, new: Choice) -> None:
        """Add a choice, unless an earlier one contradicts it."""
        old = merged.setdefault(state, new)
        if new.code in (old.code, TIE):  # A tie beside a choice is an array's padding.
            return
        base, extra = sorted((old, new), key=lambda choice: choice.partial and choice.code in ("D", "R"))
        both = extra.code + ("h" if base.code in (*HITS, "N") else "p" if base.code in BY_TOTAL else "s")
        # A wide row may say H where a narrow one says D. The same row in two charts must say the same.
        same_row = self.casino and new.charted and old.label == new.label
        differ = same_row or (old.code in HITS) != (new.code in HITS) or {old.code, new.code} & BY_TOTAL
        if extra.partial and extra.code in ("D", "R") and both in CODES:
            merged[state] = new._replace(code=both, partial=False)
        elif any(choice.partial and choice.code == "N" for choice in (old, new)):
            merged[state] = new if old.code == "N" else old
        elif differ and old.code != TIE:
            self.source, first = new.source, old.where + f" of {old.source}" * (old.source != new.source)
            clash = f"{first} disagrees with itself" if first == new.where else f"{first} and {new.where} disagree"
            bare = not (old.label.kind or new.label.kind)
            hint = "; if one is for soft hands or other rules, give it a heading or a file" * (new.charted and bare)
            raise CardlabError(f"{clash} about {_name(part for part in state if part[0] != 'soft' or not bare)}{hint}")
        elif old.code in ("H", "S", TIE):  # `Ds` in one row says more than `S` in another.
            merged[state] = new

    def _fill_ends(self, kind: str, codes: np.ndarray) -> None:
        """Fill in the totals that a strategy leaves out as obvious. A chart must have all the others."""
        form = "chart" if all(choice.charted for choice in self.made) else "table"
        if listed := [total for total in TOTALS[kind] if (codes[_HANDS[kind, total]] != "").any()]:
            (hit_to, stay_from), low, high = _OBVIOUS[kind], listed[0], listed[-1]
            always_hits = np.isin(codes[_HANDS[kind, low]], ("H", "D", "Dh")).all()
            always_stays = np.isin(codes[_HANDS[kind, high]], ("S", "Ds", "Rs")).all()
            for end, code, move, obvious in (
                (range(TOTALS[kind].start, low), "H", "hit", low <= hit_to + 1 or (kind == SOFT and always_hits)),
                (range(high + 1, 22), "S", "stay", high >= stay_from - 1 or always_stays),
            ):
                if end and obvious:
                    codes[np.concatenate([_HANDS[kind, total] for total in end])] = code
                    self.note(f"The {form} leaves out {kind} {_span(end)}, filled in as {move}.")
        if form == "chart" and (missing := [t for t in TOTALS[kind] if (codes[_HANDS[kind, t]] == "").any()]):
            gaps = (codes[_HANDS[kind, missing[0]]] == "").any(axis=0)
            rows = f"row for {kind} {_span(missing)}" if listed else f"rows for {kind} hands"
            cell = f"{kind} {missing[0]} against {CARD_NAMES[gaps.argmax()]} is empty; write H or S"
            raise CardlabError(f"the chart has no {rows}" if gaps.all() else cell)

    def _check_states(self, codes: np.ndarray, reach: np.ndarray) -> None:
        states, seen = _states(self._parts)
        missing, ties = ([states[n] for n in np.unique(seen[(reach > 0) & (codes == code)])] for code in ("", TIE))
        chance = reach[codes == ""].sum()
        if missing and chance < _RARE and set(self._parts) & {"aces", "cards", *COUNTS}:
            self.note(
                f"{len(missing)} states have no row, such as {_name(missing[0])}. They stay, as in a table "
                f"that starts at 0, and come up in {chance:.3%} of games."
            )
        elif missing:
            more = f", nor for {len(missing) - 1} more states that the strategy reaches" if len(missing) > 1 else ""
            raise CardlabError(f"the table has no values for {_name(missing[0])}{more}")
        if ties:
            self.note(f"Hit and stay are tied in {len(ties)} states, such as {_name(ties[0])}; ties stay.")


@functools.lru_cache(maxsize=8)
def _states(parts: tuple[str, ...]) -> tuple[list[State], np.ndarray]:
    """The states that these parts make, and which of them each [hand, dealer's card] is."""
    hand, dealer = np.indices((len(hands.TOTAL), KINDS)).reshape(2, -1)
    columns = np.stack([dealer if part == "dealer" else OF_HAND[part][hand] for part in parts], -1).astype(int)
    states, seen = np.unique(columns, axis=0, return_inverse=True)
    return [tuple(zip(parts, state, strict=True)) for state in states.tolist()], seen.reshape(-1, KINDS)


def _name(state: Iterable[tuple[str, int]]) -> str:
    """Such as `hard 16 against 10`, or `total 12, aces 1`."""
    parts: dict[str, Any] = dict(state)
    against = f" against {CARD_NAMES[parts.pop('dealer')]}" if "dealer" in parts else ""
    if "soft" in parts:
        parts = {SOFT if parts.pop("soft") else HARD: parts.pop("total")} | parts
    if "cards" in parts:
        parts["cards"] = " ".join(hands.cards_in(parts["cards"]))
    return ", ".join(f"{part} {value}" for part, value in parts.items()) + against


def _span(totals: Iterable[int]) -> str:
    """[4, 5, 6, 9] as `4-6, 9`."""
    groups = itertools.groupby(enumerate(sorted(totals)), lambda at: at[1] - at[0])
    runs = [[total for _, total in run] for _, run in groups]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
