"""`grade`."""

import dataclasses
import json
from argparse import Namespace

from cardlab.coach import strategy
from cardlab.coach.charts import read_strategy
from cardlab.games.blackjack.rules import Rules
from cardlab.settings import parse

_RULES = ("decks", "dealer_stands", "hits_soft_17", "natural")


def grade(arguments: Namespace) -> None:
    rules = parse(Rules, {key: getattr(arguments, key) for key in _RULES}, "--")
    policy, notes = read_strategy(arguments.chart, rules, arguments.sheet)
    result = strategy.grade(policy, rules)
    used = {key: value for key, value in dataclasses.asdict(rules).items() if key in _RULES}
    if arguments.json:
        print(json.dumps(result | {"rules": used, "notes": notes}, indent=1))
        return
    print("Exact value {exact_value:+.6f} a hand; optimal {optimal_value:+.6f}; regret {regret:.6f}".format(**result))
    print("Rules:", ", ".join(f"{key}={value}" for key, value in used.items()))
    if result["costliest"]:
        print(f"\n{'costliest cells':<22}{'loss a hand':>12}  better")
        for cell in result["costliest"]:
            print(f"{cell['cell']:<22}{cell['cost']:>12.7f}  {cell['advice']}")
    if notes:
        print("", *(f"Note: {note}" for note in notes), sep="\n")
