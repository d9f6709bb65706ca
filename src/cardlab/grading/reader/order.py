"""What a table's own cells leave unsaid: `--columns` or a legend says it, or else the usual order is assumed."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.grading.reader.grids import Grid, Row
from cardlab.grading.reader.words import MOVE_NAMES, MOVES, action, card, move_number

PARTS = ("total", "dealer", "soft", "hard", "aces", "any_ace", "cards", "kind", "action", "value", "skip")
GYMNASIUM = ("stay", "hit")
ACE_FIRST, ACE_LAST = CARD_NAMES, (*CARD_NAMES[1:], CARD_NAMES[0])

_CODE = r"[a-z]{1,2}|[a-z]/[a-z]|[0-9]"
_ENTRY = re.compile(rf"(?<![\w/'])({_CODE}) ?(?:=|:|->| - |\bmeans\b) ?(?=[a-z]{{3}})")


@dataclass(frozen=True)
class Order:
    note: Callable[[str], None]  # tells the user how something was read
    given: str  # `--columns`, of which the next five are the pieces
    names: tuple[str, ...]  # the moves and the parts of a state, in their order
    moves: tuple[str, ...]
    parts: tuple[str, ...]
    dealers: tuple[str, ...]
    totals: tuple[int, ...]
    legend: dict[str, str] = field(default_factory=dict)  # a file's own code, in lower case -> the usual one
    section: str = ""  # the kind of hand that the table's name gives it
    matlab: bool = False  # whether arrays count from 1
    # For each thing that was assumed, its usual values as words of `--columns`. The assumed value is the first.
    assumed: dict[str, list[Sequence[str]]] = field(default_factory=dict)

    @classmethod
    def parse(cls, columns: str | Sequence[str] | None, note: Callable[[str], None]) -> "Order":
        text = (columns if isinstance(columns, str) else ",".join(map(str, columns or ()))).lower()
        totals: Iterable[int] = ()
        if ends := re.search(r"\b(\d\d?)-(\d\d?)\b", text):
            first, last = map(int, ends.groups())
            totals = range(first, last + 1) or range(first, last - 1, -1)
        words = re.findall(r"[^,\s]+", text.replace(ends[0], "") if ends else text)
        dealers = tuple(word.upper() for word in words if card(word) is not None)
        names = tuple(MOVE_NAMES.get(action(word) or "", word) for word in words if card(word) is None)
        for name in names:
            if name not in (*MOVES, *PARTS):
                raise CardlabError(f"--columns: unknown name {shown(name)}; {suggest(name, (*MOVES, *PARTS))}")
            if name != "skip" and names.count(name) > 1:
                raise CardlabError(f"--columns names {name} twice")
        if dealers and len(set(map(card, dealers))) < KINDS:
            raise CardlabError("--columns must name all of the dealer's cards or none, such as A,2,3,4,5,6,7,8,9,10")
        moves, parts = tuple(name for name in names if name in MOVES), tuple(name for name in names if name in PARTS)
        if moves and not set(GYMNASIUM) <= set(moves):
            raise CardlabError("--columns must name both stay and hit")
        return cls(note, ",".join(text.replace(",", " ").split()), names, moves, parts, dealers, tuple(totals))

    def readings(self) -> Iterator[list[str]]:
        """Each usual reading as `--columns`: once with only its changes, and once in full. The assumed one is first."""
        for values in itertools.product(*self.assumed.values()):
            whole = dict(zip(self.assumed, values, strict=True))
            changes = {topic: value for topic, value in whole.items() if value != self.assumed[topic][0]}
            names = (itertools.chain(its.pop("parts", ()), [self.given], *its.values()) for its in (changes, whole))
            yield [",".join(filter(None, listed)) for listed in names]

    def under(self, section: str | None) -> "Order":
        return dataclasses.replace(self, section=section or self.section)

    def assume_parts(self, parts: Sequence[str], looks: Sequence[object]) -> None:
        """Parts that look alike may have changed places, and the ace's flag may mean something else."""
        look = dict(zip(parts, looks, strict=True))
        orders = [other for other in itertools.permutations(parts) if [look[part] for part in other] == list(looks)]
        flags = ("soft", "hard", "any_ace") if "soft" in parts else ("soft",)
        self.assumed["parts"] = [[flag if p == "soft" else p for p in other] for other in orders for flag in flags]

    def of_dealers(self, usual: tuple[str, ...]) -> tuple[str, ...]:
        """The dealer's cards, for a table that does not name them."""
        if not self.dealers:
            self.assumed["dealers"] = [usual, ACE_LAST if usual == ACE_FIRST else ACE_FIRST]
            self.note(f"The dealer's cards were read as {', '.join(usual)}.")
        return self.dealers or usual

    def of_values(self, count: int, assume: bool = True) -> tuple[str, ...]:
        """The moves that a state's `count` values belong to. `assume` allows Gymnasium's order."""
        if len(self.moves) == count:
            return self.moves
        if self.moves or count != 2 or not assume:
            raise CardlabError(
                f"it has no header that says which of a state's {count} values belongs to which move; "
                f"give their order, such as --columns {','.join(list(MOVES)[:count])}"
            )
        self.assumed["moves"] = [GYMNASIUM, GYMNASIUM[::-1]]
        self.note("The two moves were read in Gymnasium's order: stay (0), then hit (1).")
        return GYMNASIUM

    def of_cells(self, cells: Iterable[str]) -> dict[str, str | None]:
        """The code of each cell's move: by the legend, by its number, or by its word. None is no move."""
        numbers = {cell: move_number(cell) for cell in set(cells)}
        codes = {c: self.legend.get(c.lower() if n is None else str(n)) or action(c) for c, n in numbers.items()}
        unknown = {cell: number for cell, number in numbers.items() if number is not None and not codes[cell]}
        if not (used := sorted(set(unknown.values()))):
            return codes
        first = int(bool(self.moves) and used[0] > 0 and used[-1] == len(self.moves))  # MATLAB counts from 1.
        if used[-1] - first >= len(self.moves or GYMNASIUM) or any(map(str.isdigit, self.legend)):
            example = ",".join(list(MOVES)[: max(2, used[-1] + (0 in used))])
            raise CardlabError(
                f"nothing says which moves the numbers {', '.join(map(str, used))} stand for; add a line such as "
                f"1 = hit; 2 = stand, or name them, lowest first, such as --columns {example}"
            )
        moves = self.moves or self.of_values(len(GYMNASIUM))
        return codes | {cell: MOVES[moves[number - first]] for cell, number in unknown.items()}

    def with_legend(self, remarks: Grid) -> "Order":
        """The order, with the codes that a remark such as `ST = stand; S = split` gives a new meaning."""
        legend = dict(self.legend)
        for row in remarks:
            for code, meaning in legend_in(row.filled) or _entries(row):
                meant, usual = _meaning(meaning), action(code)
                if meant is None or (usual and usual[0] == meant):  # `Ds = double` leaves Ds as it is.
                    continue
                if legend.setdefault(code, meant) != meant:
                    raise CardlabError(f"{row.where}: the legend gives {code.upper()} two meanings")
                if meant != usual:
                    self.note(f"{code.upper()} was read as the legend has it: {meaning.strip(' ,;.|)')}.")
        numbered = tuple(MOVE_NAMES.get(legend[code], "") for code in sorted(legend) if code.isdigit())
        moves = numbered if set(GYMNASIUM) <= set(numbered) <= set(MOVES) else ()
        return dataclasses.replace(self, legend=legend, moves=self.moves or moves)


def legend_in(cells: list[str]) -> list[tuple[str, str]]:
    """The codes with their meanings, if the cells hold nothing else."""
    cells = [cell.lower() for cell in cells if cell != "="]
    pairs = list(zip(cells[::2], cells[1::2], strict=False))
    fits = all(re.fullmatch(_CODE, code) and len(meaning) > 2 and _meaning(meaning) for code, meaning in pairs)
    return pairs if fits and len(cells) % 2 == 0 else []


def _entries(row: Row) -> list[tuple[str, str]]:
    text = re.sub(r",? ?(=|:),? ?", r"\1", ", ".join(row.filled).lower()[:2000])
    text = re.sub(r"\b([a-z]{3,})[=:](\d)(?![\w.=:])", r"\2=\1", text)  # hit = 1
    _, *pieces = _ENTRY.split(text)
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def _meaning(text: str) -> str | None:
    clause = re.split(r"[;|.]", text)[0].strip(" ,")
    return action(clause) or action(clause.partition(",")[0])
