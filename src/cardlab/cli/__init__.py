"""The `cardlab` command. A subcommand's module is imported only when it runs, so `--help` is instant."""

import contextlib
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence

from cardlab.cli.parser import parse
from cardlab.errors import CardlabError


@contextlib.contextmanager
def user_errors() -> Iterator[None]:
    """Turn a user's mistake or Ctrl-C into a message and an exit status."""
    try:
        yield
    except CardlabError as error:
        raise SystemExit(f"error: {error}") from None
    except KeyboardInterrupt as stop:
        print(f"\nInterrupted. {stop}".rstrip(), file=sys.stderr)
        raise SystemExit(130) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader has left; so do we, quietly.
        raise SystemExit(141) from None


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products here are too small to split.
    with user_errors():
        return pkgutil.resolve_name(f"cardlab.cli.{arguments.handler}")(arguments) or 0
