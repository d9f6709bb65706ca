"""How a command or a stage ends when something goes wrong: a line or two, and an exit status."""

import codecs
import contextlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

from cardlab.core.errors import explained, printable

_IN_ASCII = {"±": "+/-", "×": "x", "…": "...", "→": "->", "≥": ">=", "≤": "<=", "∞": "inf"}
_IN_ASCII |= dict.fromkeys("−–—·•", "-") | dict.fromkeys("‘’", "'") | dict.fromkeys("“”", '"')


@contextlib.contextmanager
def user_errors() -> Iterator[None]:
    """Turn a user's mistake, a full disk, too little memory or Ctrl-C into a message and an exit status."""
    codecs.register_error("cardlab.ascii", _spell_in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cardlab.ascii")
    try:
        with _terminable():
            try:
                yield
            finally:
                sys.stdout.flush()  # Otherwise a closed pipe is noticed only as Python exits.
    except KeyboardInterrupt as stop:
        print(printable(f"\nInterrupted. {stop}".rstrip()), file=sys.stderr)
        raise SystemExit(130) from None
    except BrokenPipeError:
        _drop_output()  # The reader has left; so do we, quietly.
        raise SystemExit(141) from None
    except Exception as error:
        if (cause := explained(error)) is None:
            raise
        if isinstance(error, OSError) and not error.filename:
            _drop_output()
        raise SystemExit(printable(f"error: {cause}")) from None


def _spell_in_ascii(error: UnicodeError) -> tuple[str, int]:
    """What to print for characters that the output's encoding lacks: a look-alike, or else an escape."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(character, ascii(character)[1:-1]) for character in lacking), error.end


def _drop_output() -> None:
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextlib.contextmanager
def _terminable() -> Iterator[None]:
    """Let SIGTERM unwind the stack, so that outside bots and servers are ended too."""

    def stop(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
