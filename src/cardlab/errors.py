"""The errors that are shown to users as a message, without a traceback."""

import difflib
import reprlib
from collections.abc import Iterable


class CardlabError(ValueError):
    """Bad input or a failure outside the program. The message names the cause."""


class TrainingError(CardlabError):
    """Training went wrong, and stopped before it could spoil a checkpoint."""


def shown(value: object) -> str:
    """A user's value, quoted and cut to a length that fits a message."""
    return reprlib.repr(value)


def suggest(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them."""
    names = list(known)
    near = difflib.get_close_matches(str(word)[:100], names, n=1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}"
