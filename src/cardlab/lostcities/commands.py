"""`review`, `export`, and the arena's flags for Lost Cities' rules."""

import json
from argparse import Namespace
from pathlib import Path

from cardlab.core.catalogue import agent_help
from cardlab.core.commands import Commands, between


def add(commands: Commands) -> None:
    sub = commands.add(f"{__name__}:review", "find the mistakes in a game", agent_help(), json=True, seed=True)
    sub.add_argument("game", type=Path, metavar="GAME", help="a saved game or a log, or - for standard input")
    sub.add_argument("--agent", metavar="AGENT", help="the adviser (default: champion)")

    sub = commands.add(f"{__name__}:export", "print a saved game as a log, which holds only what its player saw")
    sub.add_argument("game", type=Path, metavar="GAME")

    arena = commands["arena"]
    arena.add_argument("--suits", type=int, choices=[5, 6], help="Lost Cities' colours (default: 5)")
    arena.add_argument("--rounds", type=between(1, 9), help="3 is Lost Cities' full match (default: 1)")
    arena.set_defaults(rule_flags=("suits", "rounds"))


def review(arguments: Namespace) -> None:
    from cardlab.agents.loading import load_agent
    from cardlab.core.progress import progress_bar, say
    from cardlab.lostcities.coach import advice, words
    from cardlab.lostcities.coach.review import review as go_over
    from cardlab.lostcities.records.saved import load_record

    saved = load_record(arguments.game)
    for note in getattr(saved, "notes", ()):
        say(note)
    with (
        load_agent(arguments.agent or "champion", seed=arguments.seed) as agent,
        progress_bar("review", len(saved.moves), "turns") as bar,
    ):
        result = go_over(saved, advice.adviser(agent, arguments.seed), bar.update)
    print(json.dumps(result, indent=1) if arguments.json else words.describe_review(result))


def export(arguments: Namespace) -> None:
    from cardlab.lostcities.records.record import write_log
    from cardlab.lostcities.records.saved import load_record

    print(write_log(load_record(arguments.game)), end="")
