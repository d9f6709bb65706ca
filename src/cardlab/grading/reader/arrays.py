"""An array as a table of states. Its shape says what each axis is, or else `--columns` does."""

import itertools
from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.blackjack.hands import CARD_NAMES, KINDS
from cardlab.grading.reader.grids import MAX_ROWS, Grid, grid_of
from cardlab.grading.reader.order import ACE_FIRST, ACE_LAST, Order
from cardlab.grading.reader.words import MOVES, action

_MOVE, _AXES = "action", "total,dealer,soft,stay,hit"
_FIRST_TOTAL = {10: 12, 11: 11, 18: 4, 20: 2, 21: 1} | dict.fromkeys(range(22, 34), 0)  # by the axis's length


def grid(array: np.ndarray, order: Order) -> Grid:
    """The array under a header, with a row for each state."""
    array = array.squeeze()
    if array.dtype.kind not in "biufU" or not 0 < array.size <= MAX_ROWS or not array.ndim:
        raise CardlabError(f"an array of {array.dtype} with the shape {array.shape} holds no strategy")
    chosen = array.dtype.kind == "U" or bool(np.isin(array[array == array], range(len(MOVES) + 1)).all())
    axes = _given_axes(array.ndim, order) if order.parts else _axes(array.shape, chosen, order)
    if not order.parts:
        order.assume_parts(axes, array.shape)
    moves: tuple[str, ...] = (_MOVE,)
    if _MOVE in axes:
        array = np.moveaxis(array, axes.index(_MOVE), -1)
        moves = order.of_values(array.shape[-1], assume="dealer" in axes and not order.matlab)
    else:
        array = array[..., None]
    parts = [axis for axis in axes if axis != _MOVE]
    keys = [_keys(part, np.moveaxis(array, axis, 0), order) for axis, part in enumerate(parts)]
    order.note(f"The array's axes were read as {', '.join(axes)}, with totals from {keys[parts.index('total')][0]}.")

    rows = []
    for place in itertools.product(*(range(size) for size in array.shape[:-1])):
        state = {part: key[index] for part, key, index in zip(parts, keys, place, strict=True)}
        soft = state.get("soft") == 1 or state.get("hard") == 0
        filled = (array[place] == array[place]).any()  # not NaN
        if None not in state.values() and (12 if soft else 4) <= state["total"] <= 21 and filled:
            rows.append((f"entry {list(place)}", state, array[place].tolist()))
    low = [values for _, state, values in rows if state["total"] < 12]
    if _MOVE in axes and array.any() and not np.any(low):  # The learner hit these without asking its table.
        rows = [row for row in rows if row[1]["total"] >= 12]
    header = ("the header", [*parts, *moves])
    return grid_of([header, *((where, [*state.values(), *values]) for where, state, values in rows)])


def is_bare(matrix: np.ndarray) -> bool:
    """Whether a matrix holds only moves or their values, and no column of whole numbers as high as totals are."""
    if matrix.dtype.kind not in "biuf" or not matrix.size:
        return matrix.dtype.kind == "U" and all(map(action, set(matrix.ravel().tolist())))
    return not ((matrix == np.floor(matrix * 1.0)).all(axis=0) & (matrix.max(axis=0) > 11)).any()


def _given_axes(count: int, order: Order) -> list[str]:
    axes = list(dict.fromkeys(_MOVE if name in MOVES else name for name in order.names))
    if len(axes) != count:  # The moves have the last axis, or else none, since the entries are moves.
        axes = [axis for axis in axes if axis != _MOVE] if len(axes) > count else list(dict.fromkeys([*axes, _MOVE]))
    if len(axes) != count or not {"total"} <= {*axes} <= {"total", "dealer", "soft", "hard", "aces", "any_ace", _MOVE}:
        raise CardlabError(f"--columns must name the array's {count} axes, such as {_AXES}")
    return axes


def _axes(shape: tuple[int, ...], chosen: bool, order: Order) -> list[str]:
    """Long axes are the total and the dealer's card, and short ones the ace and then the move."""
    long = [axis for axis, size in enumerate(shape) if size >= KINDS]
    short = [axis for axis, size in enumerate(shape) if size < KINDS]
    if any(shape[axis] > max(_FIRST_TOTAL) for axis in long):
        raise CardlabError(f"its shape is {shape}, so a row's number is an index and no total; reshape it to {_AXES}")
    sizes = sorted(shape[axis] for axis in long)
    unclear = len(sizes) == 2 and sizes[1] <= KINDS + 3 and sizes != [KINDS, KINDS]
    if len(long) not in (1, 2) or len(short) > 2 or unclear:
        raise CardlabError(f"its shape {shape} does not say what each axis is; name them, such as --columns {_AXES}")
    if chosen and len(shape) == len(long) == 2 and 22 < sizes[1] < 30:  # Hard rows, soft rows and pairs make so many.
        raise CardlabError(f"its {sizes[1]} rows have no labels; start each row with its hand, such as 16 or A7")
    if not chosen and len(long) == 2 and (not short or (len(short) == 1 and not order.moves)):
        advice = "; if its short axis is the move, give --columns stay,hit" if short else ""
        raise CardlabError(f"its shape {shape} has one value for each state, which does not say what to do{advice}")
    axes = dict(zip(sorted(long, key=lambda axis: -shape[axis]), ("total", "dealer"), strict=False))
    if short and (not chosen or len(short) == 2 or len(long) == 1):
        axes[short.pop()] = _MOVE
    axes |= {axis: "soft" if shape[axis] == 2 else "aces" for axis in short}
    return [axes[axis] for axis in range(len(shape))]


def _keys(part: str, array: np.ndarray, order: Order) -> list[Any]:
    """What each index along the array's first axis stands for. None is padding."""
    size, letters, matlab = len(array), array.dtype.kind == "U", order.matlab
    if part == "total" and size == len(order.totals):
        return list(order.totals)
    if part == "total" and size in _FIRST_TOTAL and not order.totals:
        first = max(_FIRST_TOTAL[size], matlab)
        last = first + size - 1
        others = [f"{last}-{first}"] * letters + ["0-20"] * (size == 21 and not matlab)
        if others:
            order.assumed["totals"] = [[totals] for totals in (f"{first}-{last}", *others)]
        return list(range(first, last + 1))
    if part == "dealer" and size == len(order.dealers):
        return list(order.dealers)
    if part == "dealer" and size == KINDS + 3:
        return [*CARD_NAMES, *"JQK"]
    if part == "dealer" and size == KINDS + 1 and matlab:
        return [*CARD_NAMES, "11"]
    if part == "dealer" and size == KINDS + 2:  # The index is the card's value, and the ace's is either 1 or 11.
        return [None, *ACE_FIRST, None] if array[1].any() else [None, None, *ACE_LAST]
    if part == "dealer" and size in (KINDS, KINDS + 1) and len(order.dealers) <= KINDS:
        cards = order.of_dealers(ACE_LAST if letters and size == KINDS else ACE_FIRST)  # Charts print the ace last.
        padding = [None] * (size - KINDS)
        return [*cards, *padding] if not letters and array[0].any() and not array[-1].any() else [*padding, *cards]
    if part == "aces" or (part not in ("total", "dealer") and size == 2):
        return list(range(size))
    raise CardlabError(f"an axis of {size} entries does not show which {part} each is; save the states in columns")
