"""The `cardlab` command. A subcommand's module is imported only when it runs, so `--help` is instant."""

import os
import pkgutil
from collections.abc import Sequence

from cardlab.cli.parser import parse
from cardlab.core.exits import user_errors


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products here are too small to split.
    with user_errors():
        arguments = parse(argv)
        if arguments.config_dir and "overrides" not in arguments:  # Overrides name the modules that they need.
            pkgutil.resolve_name("cardlab.core.user_code:load")(arguments.config_dir)
        return pkgutil.resolve_name(arguments.handler)(arguments) or 0
