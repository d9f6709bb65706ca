"""`arena`."""

import json
import sys
from argparse import Namespace
from typing import Any

import cardlab
from cardlab.arena.text import describe_tournament
from cardlab.core.errors import CardlabError, printable, shown

BELOW_THE_BAR = 3


def arena(arguments: Namespace) -> int:
    rules = {key: value for key in arguments.rule_flags if (value := getattr(arguments, key)) is not None}
    rules |= dict(map(_rule, arguments.rule or ()))
    terms = {key: getattr(arguments, key) for key in ("deals", "seed", "game", "timeout")}
    if clash := rules.keys() & {*terms, "config_dir"}:
        raise CardlabError(f"--rule: {clash.pop()} is no option of a game's rules")
    results = cardlab.compare(*arguments.agents, **terms, **rules)
    if arguments.json:
        print(json.dumps(results, indent=1))
    elif results["matches"]:
        print(printable(describe_tournament(results)))
    for failure in results["failures"]:
        print(printable(f"error: {failure['error']}; the pairs it had finished are counted"), file=sys.stderr)
    if results["interrupted"]:
        raise KeyboardInterrupt("The results so far are above.")
    if results["failures"]:
        return 1
    return 0 if arguments.at_least is None else _gate(results, arguments.at_least)


def _rule(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise CardlabError(f"--rule takes KEY=VALUE, not {shown(text)}")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _gate(results: dict[str, Any], least: float) -> int:
    """The first agent passes if the low end of its interval reaches `least` against every other."""
    own = results["matches"][: len(results["agents"]) - 1]
    worst = min(own, key=lambda match: match["win_rate"]["low"])
    low = worst["win_rate"]["low"]
    if low < least:
        problem = f"{worst['agent']} is not shown to win {least:.1%} against {worst['opponent']}"
        print(printable(f"{problem}: the interval starts at {low:.1%}."), file=sys.stderr)
    return BELOW_THE_BAR * (low < least)
