"""Every subcommand's arguments."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from cardlab import __version__

_AGENT = (
    "AGENT is a run folder, an agent.npz, an MLflow models:/ URI, or a built-in name: random, heuristic, "
    "champion (Lost Cities), optimal (blackjack). AGENT+search adds search; 'cmd:PROGRAM ARGS' is an outside bot."
)
_OVERRIDES = (
    "Keys: game (blackjack, lostcities), agent (qlearning, ppo), reward, experiment (smoke, assignment, post, "
    "exploit), agent.games, agent.steps, seed, threads, device, out. --cfg job lists them all. "
    "Example: game=lostcities reward=end_diff seed=1"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\nSee `{self.prog} --help`.\n")


def _between(low: float, high: float, kind: type = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}, not {text}")
        return kind(text)

    return number


def _decks(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="cardlab", description="A reinforcement-learning lab for blackjack and Lost Cities.")
    parser.add_argument("--version", action="version", version=f"cardlab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        handler: str, summary: str, epilog: str = "", json: bool = False, seed: bool = False
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(handler.partition(":")[2], help=summary, description=summary, epilog=epilog)
        sub.set_defaults(handler=handler)
        if json:
            sub.add_argument("--json", action="store_true", help="print the result as JSON")
        if seed:
            sub.add_argument("--seed", type=_between(0, 2**63 - 1), default=0, metavar="S", help="default: 0")
        return sub

    train = command("runs:train", "train an agent, then evaluate it", _OVERRIDES)
    train.add_argument("-m", "--multirun", action="store_true", help="sweep over values such as seed=0,1,2")
    for sub in (train, command("runs:simulate", "play the baseline agents on the evaluation deals", _OVERRIDES)):
        sub.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
        sub.add_argument(
            "-cd", "--config-dir", type=Path, metavar="DIR", help="a folder of your own configuration files"
        )
        sub.add_argument("-c", "--cfg", choices=["job"], help="print the configuration and stop")

    sub = command("runs:report", "write one self-contained HTML page about runs")
    sub.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run folder, or a folder of them")
    sub.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html")

    sub = command("runs:log", "log finished runs to MLflow, or complete their logs")
    sub.add_argument("runs", nargs="+", type=Path, metavar="RUN")

    sub = command(
        "arena:arena", "play Lost Cities agents against each other on paired deals", _AGENT, json=True, seed=True
    )
    sub.add_argument("agents", nargs="+", metavar="AGENT")
    sub.add_argument(
        "--deals", type=_between(1, 1_000_000), default=1000, metavar="N", help="each is played twice (default: 1000)"
    )
    sub.add_argument("--suits", type=int, choices=[5, 6], default=5)
    sub.add_argument("--rounds", type=_between(1, 9), default=1, help="3 is the full match (default: 1)")
    sub.add_argument(
        "--timeout",
        type=_between(0.01, 86_400, float),
        default=30.0,
        metavar="SECONDS",
        help="for an outside bot's move (default: 30)",
    )

    sub = command("bot:bot", "answer positions, one JSON object a line", _AGENT, seed=True)
    sub.add_argument("agent", metavar="AGENT")

    advise = command("coach:advise", "rank the moves of a position", _AGENT, json=True, seed=True)
    advise.add_argument("position", type=Path, metavar="POSITION", help="a JSON or YAML file, or - for standard input")
    review = command("coach:review", "find the mistakes in a saved game", _AGENT, json=True, seed=True)
    review.add_argument("game", type=Path, metavar="GAME")
    for sub in (advise, review):
        sub.add_argument("--agent", metavar="AGENT", help="the judge (default: champion)")

    sub = command("play:play", "open the table in a browser", _AGENT)
    sub.add_argument("--agent", default="champion+search", metavar="AGENT", help="default: champion+search")
    sub.add_argument(
        "--port", type=_between(0, 65535), default=8765, metavar="N", help="default: 8765; 0 takes any free port"
    )
    sub.add_argument("--games", type=Path, metavar="DIR", help="where games are saved (default: your data folder)")
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = command("grade:grade", "give a blackjack strategy its exact value, regret and costliest cells", json=True)
    sub.add_argument("chart", type=Path, metavar="CHART", help="a chart or Q-table: CSV, TSV or xlsx")
    sub.add_argument("--decks", type=_decks, default=1, metavar="N", help="1 to 8, or infinite (default: 1)")
    sub.add_argument("--dealer-stands", type=int, default=17, metavar="N", help="default: 17")
    sub.add_argument("--hits-soft-17", action="store_true")
    sub.add_argument("--natural", choices=["plain", "wins", "pays"], default="plain")
    sub.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read (default: all)")

    # Flags may stand between the words of a list, as in `train game=lostcities -m seed=0,1`.
    arguments, rest = parser.parse_known_args(argv)
    words = next((value for value in vars(arguments).values() if isinstance(value, list)), None)
    if rest and (words is None or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    if words is not None:
        words += rest
    return arguments
