"""`arena`."""

import json
import sys
from argparse import Namespace
from typing import Any

import cardlab
from cardlab.arena.stats.formatting import percent
from cardlab.arena.stats.verdicts import Outcome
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
    """The first agent passes if its share of the payoff is shown to reach `least` against every other."""
    own = results["matches"][: len(results["agents"]) - 1]
    problems = [problem for match in own if (problem := _shortfall(match, least))]
    for problem in problems:
        print(printable(problem), file=sys.stderr)
    return BELOW_THE_BAR if problems else 0


def _shortfall(match: dict[str, Any], least: float) -> str | None:
    """Why a match misses the bar. A game that does not say its payoff has two shares, and both must reach it."""
    if match["verdict"] == Outcome.NO_VERDICT:
        return match["explanation"]
    for measure, share in match["shares"].items():
        if (share["low"] or 0) < least:
            stakes = "games" if measure == "win_rate" else "points"
            return (
                f"{match['agent']} is not shown to win {least:.1%} of the {stakes} "
                f"against {match['opponent']}: it wins {percent(share)} of them."
            )
    return None
