"""`review`, `export`, and the arena's flags for Lost Cities' rules."""

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cardlab.core.catalogue import agent_help, built_in_agents
from cardlab.core.commands import Commands, between
from cardlab.core.errors import CardlabError, printable

if TYPE_CHECKING:
    from cardlab.lostcities.records.saved import AnyGame


def add(commands: Commands) -> None:
    sub = commands.add(
        f"{__name__}:review",
        "find the mistakes in a game, or your progress over several",
        agent_help(),
        json=True,
        seed=True,
    )
    sub.add_argument(
        "games", nargs="+", type=Path, metavar="GAME", help="saved games or logs, oldest first; - is standard input"
    )
    sub.add_argument("--agent", metavar="AGENT", help="the adviser (default: champion)")

    sub = commands.add(f"{__name__}:export", "print a saved game as a log, or write the table as one HTML file")
    sub.add_argument("source", metavar="GAME|AGENT", help="a saved game or, with --html, champion or a run folder")
    sub.add_argument("--html", type=Path, metavar="FILE", help="write a page on which anyone can play AGENT")

    arena = commands["arena"]
    arena.add_argument("--suits", type=int, choices=[5, 6], help="Lost Cities' colours (default: 5)")
    arena.add_argument("--rounds", type=between(1, 9), help="3 is Lost Cities' full match (default: 1)")
    arena.set_defaults(rule_flags=("suits", "rounds"))


def review(arguments: Namespace) -> None:
    from cardlab.agents.loading import load_agent
    from cardlab.core.progress import progress_bar
    from cardlab.lostcities.coach import advice, progress, progress_words, words
    from cardlab.lostcities.coach.review import review as go_over

    records = _read_games(arguments.games)
    with (
        load_agent(arguments.agent or "champion", seed=arguments.seed) as agent,
        progress_bar("review", sum(len(record.moves) for record in records), "turns") as bar,
    ):
        coach = advice.adviser(agent, arguments.seed)
        reviews = [go_over(record, coach, bar.update) for record in records]
    if len(reviews) == 1:
        result, text = reviews[0], words.describe_review(reviews[0])
    else:
        games = [
            progress.Played(str(path), record.level, found["score"], found["finished"], progress.Scorecard.of(found))
            for path, record, found in zip(arguments.games, records, reviews, strict=True)
        ]
        result = progress.progress(games, coach.policy.name == "champion")
        text = progress_words.describe_progress(result)
    print(json.dumps(result, indent=1) if arguments.json else printable(text))


def _read_games(paths: list[Path]) -> list["AnyGame"]:
    """All of them are checked before the first is reviewed, which takes seconds."""
    from cardlab.core.progress import say
    from cardlab.lostcities.records.record import check_start
    from cardlab.lostcities.records.saved import load_record

    records = [load_record(path) for path in paths]
    for path, record in zip(paths, records, strict=True):
        try:
            check_start(record)
        except CardlabError as error:
            raise CardlabError(f"{path}: {error}") from None
        for note in getattr(record, "notes", ()):
            say(f"{path}: {note}" if len(paths) > 1 else note)
    return records


def export(arguments: Namespace) -> None:
    from cardlab.agents.loading import load_agent
    from cardlab.lostcities.records.record import write_log
    from cardlab.lostcities.records.saved import load_record

    source = Path(arguments.source)
    if arguments.html:
        from cardlab.lostcities.export.page import export_page

        with load_agent(arguments.source) as agent:
            size = export_page(agent, arguments.html)
        print(printable(f"The table is in {arguments.html} ({size / 1e6:.2f} MB). Open it in a browser."))
    elif source.is_dir() or source.suffix == ".npz" or (arguments.source in built_in_agents() and not source.exists()):
        raise CardlabError(f"{source} is not a saved game; to export an agent, add --html FILE")
    else:
        print(write_log(load_record(source)), end="")
