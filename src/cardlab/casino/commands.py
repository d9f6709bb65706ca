"""`chart`."""

import csv
import json
import sys
from argparse import Namespace

from cardlab.core.commands import Commands

_RULES = ("decks", "hits_soft_17", "double_after_split", "max_hands", "surrender", "blackjack_pays")


def add(commands: Commands) -> None:
    summary = "print the best chart for a casino's blackjack rules, as CSV that `grade --casino` reads"
    sub = commands.add(f"{__name__}:chart", summary, json=True)
    sub.add_argument("--decks", metavar="N", help="1 to 8, or infinite (default: 6)")
    sub.add_argument("--hits-soft-17", action="store_true")
    sub.add_argument("--no-double-after-split", dest="double_after_split", action="store_false")
    sub.add_argument("--max-hands", metavar="N", help="1 to 4 (default: 4)")
    sub.add_argument("--surrender", action="store_true")
    sub.add_argument("--blackjack-pays", metavar="X", help="such as 1.2 or 6:5 (default: 1.5)")


def chart(arguments: Namespace) -> None:
    from cardlab.casino.advice import read_options
    from cardlab.casino.fitting import best_chart
    from cardlab.casino.strategy import exact_values
    from cardlab.core.progress import say
    from cardlab.games.blackjack.hands import CARD_NAMES
    from cardlab.games.casino import Casino, charts
    from cardlab.games.casino.solver import certain

    given = {key: value for key in _RULES if (value := getattr(arguments, key)) is not None}
    game = Casino.from_options(read_options(given), "")
    cells = best_chart(game.rules)
    worth = exact_values(certain(charts.moves_of(cells, game.rules)), game.rules)
    rows = {
        charts.row_name(row): {CARD_NAMES[dealer]: cells[*row, dealer] for dealer in charts.DEALER_ORDER}
        for row in (*charts.TOTAL_ROWS, *charts.PAIR_ROWS)
    }
    if arguments.json:
        print(json.dumps({**worth, "rules": game.table_rules(), "chart": rows}, indent=1))
        return
    header = ["hand", *(CARD_NAMES[dealer] for dealer in charts.DEALER_ORDER)]
    csv.writer(sys.stdout, lineterminator="\n").writerows([header, *([name, *r.values()] for name, r in rows.items())])
    say("Rules: " + ", ".join(f"{key}={value}" for key, value in game.table_rules().items()))
    say("This chart is worth {exact_value:+.6f} a round; play by exact cards, {optimal_value:+.6f}.".format(**worth))
    say("H hit, S stay, P split; D and Ds double, or else hit or stay; R, Rs and Rp surrender, or else as H, S or P.")
