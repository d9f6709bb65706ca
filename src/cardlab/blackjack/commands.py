"""`grade`."""

import json
from argparse import Namespace
from pathlib import Path

import cardlab
from cardlab.core.commands import Commands

_RULES = ("decks", "dealer_stands", "hits_soft_17", "natural")


def add(commands: Commands) -> None:
    summary = "give a blackjack strategy its exact value, regret and costliest cells"
    sub = commands.add(f"{__name__}:grade", summary, json=True)
    sub.add_argument("chart", type=Path, metavar="CHART", help="a chart or Q-table (CSV, TSV or xlsx), or an agent")
    sub.add_argument("--decks", type=_decks, default=1, metavar="N", help="1 to 8, or infinite (default: 1)")
    sub.add_argument("--dealer-stands", type=int, default=17, metavar="N", help="default: 17")
    sub.add_argument("--hits-soft-17", action="store_true")
    sub.add_argument("--natural", choices=["plain", "wins", "pays"], default="plain")
    sub.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read (default: all)")


def _decks(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def grade(arguments: Namespace) -> None:
    from tabulate import tabulate

    result = cardlab.grade(arguments.chart, sheet=arguments.sheet, **{key: getattr(arguments, key) for key in _RULES})
    if arguments.json:
        print(json.dumps(result, indent=1))
        return
    print("Exact value {exact_value:+.6f} a hand; optimal {optimal_value:+.6f}; regret {regret:.6f}".format(**result))
    print("Rules:", ", ".join(f"{key}={value}" for key, value in result["rules"].items()))
    if rows := [(cell["cell"], cell["cost"], cell["advice"]) for cell in result["costliest"]]:
        print("", tabulate(rows, ["costliest cells", "loss a hand", "better"], "plain", floatfmt=".7f"), sep="\n")
    if result["notes"]:
        print("", *(f"Note: {note}" for note in result["notes"]), sep="\n")
