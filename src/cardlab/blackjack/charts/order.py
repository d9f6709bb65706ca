"""`--columns`: the order of whatever a table leaves unnamed, and what is assumed without it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from cardlab.blackjack.charts import labels
from cardlab.blackjack.charts.sheets import card
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.blackjack.hands import KINDS

MOVES = {"stay": "S", "hit": "H", "double": "D", "split": "P", "surrender": "R"}
PARTS = ("total", "dealer", "soft", "hard", "aces", "any_ace", "cards", "kind", "action", "value", "skip")
GYMNASIUM = ("stay", "hit")
OTHER_ORDER = "give --columns hit,stay"

Note = Callable[[str], None]


def move_named(text: str) -> str | None:
    """`Stand` or `S` as `stay`."""
    action = labels.action(text)
    return next((move for move, code in MOVES.items() if action and action.code == code), None)


def code_in(text: str) -> int | None:
    """The number, if a cell may be one that stands for a move."""
    match = re.fullmatch(r"([0-5])([.,]0+)?|(false)|(true)", text.lower())
    return int(match[1] or bool(match[4])) if match else None


@dataclass(frozen=True)
class Order:
    names: tuple[str, ...] = ()  # moves and parts of a state, as they were given
    dealers: tuple[str, ...] = ()

    @classmethod
    def parse(cls, columns: str | Sequence[str] | None) -> "Order":
        text = columns if isinstance(columns, str) else ",".join(map(str, columns or ()))
        words = re.findall(r"[^,\s]+", text.lower())
        dealers = tuple(word for word in words if card(word) is not None)
        names = tuple(move_named(word) or word for word in words if word not in dealers)
        for name in names:
            if name not in (*MOVES, *PARTS):
                raise CardlabError(f"--columns: unknown name {shown(name)}; {suggest(name, (*MOVES, *PARTS))}")
            if name != "skip" and names.count(name) > 1:
                raise CardlabError(f"--columns names {name} twice")
        if dealers and len(set(map(card, dealers))) < KINDS:
            raise CardlabError("--columns must name all of the dealer's cards or none, such as A,2,3,4,5,6,7,8,9,10")
        order = cls(names, dealers)
        if order.moves and not set(GYMNASIUM) <= set(order.moves):
            raise CardlabError("--columns must name both stay and hit")
        return order

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name in MOVES)

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in MOVES)

    def of_values(self, count: int, note: Note, assume: bool = True) -> tuple[str, ...]:
        """The moves that a state's `count` values belong to. `assume` allows Gymnasium's order."""
        if len(self.moves) == count:
            return self.moves
        if self.moves or count != 2 or not assume:
            example = ",".join(list(MOVES)[:count])
            raise CardlabError(
                f"it has no header that says which of a state's {count} values belongs to which move; "
                f"give their order, such as --columns {example}"
            )
        note(f"Each state's two values were read in Gymnasium's order: stay, then hit. If not so, {OTHER_ORDER}.")
        return GYMNASIUM

    def of_codes(self, cells: Iterable[str], note: Note) -> dict[str, str]:
        """The move that each cell with a number in it stands for."""
        codes = {cell: code for cell in set(cells) if (code := code_in(cell)) is not None}
        used, moves = set(codes.values()), self.moves or GYMNASIUM
        if not used:
            return {}
        first = int(bool(self.moves) and 0 not in used and max(used) == len(moves))  # MATLAB counts from 1.
        if max(used) - first >= len(moves):
            example = ",".join(list(MOVES)[: max(2, max(used) + (0 in used))])
            raise CardlabError(
                f"its moves are the numbers {', '.join(map(str, sorted(used)))}; "
                f"say what they stand for, lowest first, such as --columns {example}"
            )
        meanings = ", ".join(f"{code} as {move}" for code, move in enumerate(moves, first))
        note(f"Moves were read by number: {meanings}" + ("." if self.moves else f". If not so, {OTHER_ORDER}."))
        return {cell: moves[code - first] for cell, code in codes.items()}
