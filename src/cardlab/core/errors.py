"""The errors that are shown to users as a message, without a traceback."""

import difflib
import reprlib
import traceback
import unicodedata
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
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}" if names else "none is known"


def printable(text: str) -> str:
    """Text for a terminal, with any escape code in a user's name for something spelled out."""
    return "".join(c if c == "\n" or unicodedata.category(c) not in ("Cc", "Cs") else ascii(c)[1:-1] for c in text)


def explained(error: BaseException) -> CardlabError | None:
    """The message for a failure that is no fault of the program's, or None."""
    if isinstance(error, CardlabError):
        return error
    first_line = next(iter(str(error).splitlines()), "")[:200]
    # torch has a class for a full GPU, but on the CPU it raises a plain RuntimeError.
    if (
        isinstance(error, MemoryError)
        or type(error).__name__ == "OutOfMemoryError"
        or "t allocate memory" in first_line
    ):
        return CardlabError(f"out of memory: {first_line.rpartition('Allocator: ')[2] or 'an allocation failed'}")
    if isinstance(error, OSError) and error.strerror:
        place = error.filename or _cache_file(error)
        return CardlabError(f"{place}: {error.strerror}" if place else error.strerror)
    return None


def _cache_file(error: OSError) -> str | None:
    """A failed write names no file. If Numba was saving a kernel, its frames know which."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    saving = (frame.f_locals for frame in frames if frame.f_globals.get("__name__") == "numba.core.caching")
    return next(
        (f"the kernel cache {own['self'].cache_path}" for own in saving if hasattr(own.get("self"), "cache_path")), None
    )
