"""`grade`."""

import json
from argparse import ArgumentTypeError, Namespace
from fractions import Fraction

import cardlab
from cardlab.core.commands import Commands
from cardlab.core.errors import printable

_OPTIONS = (
    *("casino", "sheet", "columns", "decks", "hits_soft_17", "dealer_stands", "natural"),
    *("double_after_split", "max_hands", "surrender", "blackjack_pays"),
)


def add(commands: Commands) -> None:
    summary = "give a blackjack strategy its exact value, regret and costliest cells"
    sub = commands.add(f"{__name__}:grade", summary, json=True)
    forms = "CSV, TSV, Markdown, xlsx, JSON, YAML, .npy, .npz or .mat"
    sub.add_argument("chart", nargs="+", metavar="FILE", help=f"a chart or Q-table ({forms}), its parts, or an agent")
    sub.add_argument("--sheet", metavar="NAME", help="the sheet, variable or key to read (default: all sheets)")
    sub.add_argument("--columns", metavar="NAMES", help="what a table leaves unnamed, in order, such as stay,hit")
    sub.add_argument("--decks", type=_decks, metavar="N", help="1 to 8, or infinite (default: 1, or 6 with --casino)")
    sub.add_argument("--hits-soft-17", action="store_true", default=None)

    plain = sub.add_argument_group("the game of hit and stay")
    plain.add_argument("--dealer-stands", type=int, metavar="N", help="default: 17")
    plain.add_argument("--natural", choices=["plain", "wins", "pays"], help="default: plain")

    casino = sub.add_argument_group("the casino's game")
    casino.add_argument("--casino", action="store_true", help="grade with doubles and splits")
    casino.add_argument("--no-double-after-split", dest="double_after_split", action="store_false", default=None)
    casino.add_argument("--max-hands", type=int, metavar="N", help="to split up to, from 1 to 4 (default: 4)")
    casino.add_argument("--surrender", action="store_true", default=None)
    casino.add_argument("--blackjack-pays", type=_odds, metavar="X", help="such as 1.2 or 6:5 (default: 1.5)")


def _decks(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _odds(text: str) -> float:
    try:
        return float(Fraction(text.replace(":", "/")))
    except (ValueError, ArithmeticError):
        raise ArgumentTypeError(f"write a number such as 1.2 or 6:5, not {text}") from None


def grade(arguments: Namespace) -> None:
    from tabulate import tabulate

    given = {key: value for key in _OPTIONS if (value := getattr(arguments, key, None)) is not None}
    result = cardlab.grade(arguments.chart, **given)
    if arguments.json:
        print(json.dumps(result, indent=1))
        return
    print("Exact value {exact_value:+.6f} a hand; optimal {optimal_value:+.6f}; regret {regret:.6f}".format(**result))
    print("Rules:", ", ".join(f"{key}={value}" for key, value in result["rules"].items()))
    if rows := [(cell["cell"], cell["cost"], cell["advice"]) for cell in result["costliest"]]:
        print("", tabulate(rows, ["costliest cells", "loss a hand", "better"], "plain", floatfmt=".7f"), sep="\n")
    if result["notes"]:
        print("", *(f"Note: {printable(note)}" for note in result["notes"]), sep="\n")
