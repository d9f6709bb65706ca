"""A file's own key to its cells, such as `ST = stand; S = split`."""

import re

from cardlab.blackjack.charts import labels
from cardlab.blackjack.charts.labels import Action
from cardlab.blackjack.charts.order import Note
from cardlab.blackjack.charts.sheets import Grid, Row
from cardlab.core.errors import CardlabError

_CODE = r"[a-z]{1,2}|[a-z]/[a-z]|[0-5]"
_ENTRY = re.compile(rf"(?<![\w/'])({_CODE}) ?(?:=|:|->| - |\bmeans\b) ?(?=[a-z]{{3}})")

Legend = dict[str, Action]  # by the code, in lower case


def take(grid: Grid, note: Note) -> tuple[Legend, Grid]:
    """The codes that the file gives another meaning than the usual one, and its rows that are no legend."""
    legend: Legend = {}
    rows = []
    for row in grid:
        pairs = _in_cells(row)
        rows += [row] * (not pairs)
        for code, meaning in pairs or _in_text(row):
            meant, usual = _meaning(meaning), labels.action(code)
            if meant is None or (usual and usual.code[0] == meant.code):  # `Ds = double` leaves Ds as it is.
                continue
            if legend.setdefault(code, meant) != meant:
                raise CardlabError(f"{row.where}: the legend gives {code.upper()} two meanings")
            if meant != usual:
                note(f"{code.upper()} was read as the legend has it: {meaning.strip(' ,;.|)')}.")
    return legend, rows


def _meaning(text: str) -> Action | None:
    clause = re.split(r"[;|.]", text)[0].strip(" ,")
    return labels.action(clause) or labels.action(clause.partition(",")[0])


def _in_cells(row: Row) -> list[tuple[str, str]]:
    """A row that holds nothing but codes, each with its meaning in the next cell."""
    cells = [cell.lower() for cell in row.cells if cell not in ("", "=")]
    pairs = list(zip(cells[::2], cells[1::2], strict=False))
    fits = all(re.fullmatch(_CODE, code) and len(meaning) > 2 and _meaning(meaning) for code, meaning in pairs)
    return pairs if fits and len(cells) % 2 == 0 else []


def _in_text(row: Row) -> list[tuple[str, str]]:
    text = re.sub(r",? ?(=|:),? ?", r"\1", ", ".join(cell for cell in row.cells if cell).lower())[:2000]
    _, *pieces = _ENTRY.split(text)
    return list(zip(pieces[::2], pieces[1::2], strict=True))
