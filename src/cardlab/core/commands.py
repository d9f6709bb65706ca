"""The subcommands of `cardlab`, to which each game adds its own. Nothing here is slow to import."""

import argparse
import decimal
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardlab.core.errors import shown

_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def between(low: float, high: float, kind: type = int) -> Callable[[str], Any]:
    """An argument that is a number in a range. 4000, 4e3, 4_000 and 4,000 are the same whole number."""

    def number(text: str) -> Any:
        try:
            value = decimal.Decimal(text.replace(",", "") if kind is int and _IN_THOUSANDS.fullmatch(text) else text)
            inside = decimal.Decimal(str(low)) <= value <= decimal.Decimal(str(high))
        except decimal.InvalidOperation:
            raise argparse.ArgumentTypeError(f"must be a number from {low:,} to {high:,}, not {shown(text)}") from None
        if not inside:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}, not {shown(text)}")
        if kind is int and value != int(value):
            raise argparse.ArgumentTypeError(f"must be a whole number, not {shown(text)}")
        return kind(value)

    return number


class Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def __getitem__(self, name: str) -> argparse.ArgumentParser:
        return self._parsers.choices[name]

    def add(
        self, handler: str, summary: str, epilog: str = "", *, json: bool = False, seed: bool = False
    ) -> argparse.ArgumentParser:
        """`handler` is the `module:function` that runs the command, which takes its name from the function."""
        sub = self._parsers.add_parser(handler.partition(":")[2], help=summary, description=summary, epilog=epilog)
        sub.set_defaults(handler=handler)
        if json:
            sub.add_argument("--json", action="store_true", help="print the result as JSON")
        if seed:
            sub.add_argument("--seed", type=between(0, 2**63 - 1), default=0, metavar="S", help="default: 0")
        sub.add_argument(
            "-cd",
            "--config-dir",
            type=Path,
            metavar="DIR",
            help="the folder that configures your own game, observation, network or reward",
        )
        return sub
