"""The arguments of the subcommands that all games share."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from cardlab import __version__
from cardlab.cli import grade
from cardlab.core import catalogue
from cardlab.core.catalogue import agent_help
from cardlab.core.commands import Commands, between
from cardlab.core.errors import printable

_OVERRIDES = (
    f"Keys: game ({', '.join(catalogue.PLUGINS)}), agent, reward, experiment, agent.games, agent.steps, seed, threads, "
    "device, out. --cfg job lists them all. Example: experiment=smoke seed=1"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)}\nSee `{self.prog} --help`.\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="cardlab", description="A reinforcement-learning lab for card games.")
    parser.add_argument("--version", action="version", version=f"cardlab {__version__}")
    commands = Commands(parser)
    _add_training(commands)
    _add_record(commands)
    _add_play(commands)
    grade.add(commands)
    for plugin in catalogue.plugins().values():
        plugin.commands(commands)

    # Flags may stand between the words of a list, as in `train experiment=smoke -m seed=0,1`.
    arguments, rest = parser.parse_known_args(argv)
    words = next((value for value in vars(arguments).values() if isinstance(value, list)), None)
    if rest and (words is None or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    if words is not None:
        words += rest
    return arguments


def _add_training(commands: Commands) -> None:
    train = commands.add("cardlab.cli.runs:train", "train an agent, then evaluate it", _OVERRIDES)
    train.add_argument("-m", "--multirun", action="store_true", help="sweep over values such as seed=0,1,2")
    train.add_argument(
        "--from",
        dest="record",
        metavar="RECORD",
        help="run a recorded configuration again: a run folder, a config.yaml, or a models:/ or runs:/ URI",
    )
    simulate = commands.add("cardlab.cli.runs:simulate", "play the baseline agents on the evaluation deals", _OVERRIDES)
    for sub in (train, simulate):
        sub.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
        sub.add_argument("-c", "--cfg", choices=["job"], help="print the configuration and stop")

    sub = commands.add("cardlab.cli.runs:evaluate", "evaluate an agent, without training", agent_help(), json=True)
    sub.add_argument("agent", metavar="AGENT")
    sub.add_argument("--deals", type=between(2, 1_000_000), metavar="N", help="default: the run's own, or 4000")
    sub.add_argument("--seed", type=between(0, 2**63 - 1), metavar="S", help="of the deals (default: the run's, or 0)")
    sub.add_argument("--game", metavar="NAME", help="for an agent that plays several")

    summary = "write one self-contained HTML page about runs, and about how agents play"
    sub = commands.add("cardlab.cli.runs:report", summary, agent_help())
    sub.add_argument("runs", nargs="+", metavar="RUN|AGENT", help="a run folder, a folder of them, or any agent")
    sub.add_argument(
        "--deals",
        type=between(2, 100_000),
        metavar="N",
        help="for how an agent plays (default: 4000; 20 with search or an outside bot)",
    )
    sub.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html")


def _add_record(commands: Commands) -> None:
    sub = commands.add("cardlab.cli.runs:log", "log finished runs to MLflow, or complete their logs")
    sub.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    sub.add_argument("--experiment", metavar="NAME", help="MLflow's experiment (default: the one it trained in)")

    summary = "register a run's model in MLflow, and move the alias to it if it beats the holder"
    sub = commands.add("cardlab.cli.registry:promote", summary, json=True)
    sub.add_argument("run", metavar="RUN", help="a run folder, or a models:/ or runs:/ URI")
    sub.add_argument("--name", metavar="MODEL", help="the registered model (default: cardlab-GAME)")
    sub.add_argument("--alias", default="best", help="default: best")
    sub.add_argument("--deals", type=between(2, 1_000_000), default=4000, metavar="N", help="default: 4000")

    sub = commands.add("cardlab.cli.registry:ui", "open MLflow's pages on this project's store")
    _add_server_flags(sub, 5000)


def _add_play(commands: Commands) -> None:
    summary = "play agents against each other on paired deals"
    sub = commands.add("cardlab.cli.arena:arena", summary, agent_help(), json=True, seed=True)
    sub.set_defaults(rule_flags=())  # A game may add flags for its rules.
    sub.add_argument("agents", nargs="+", metavar="AGENT")
    sub.add_argument(
        "--deals", type=between(1, 1_000_000), default=1000, metavar="N", help="each is played twice (default: 1000)"
    )
    sub.add_argument(
        "--at-least",
        type=between(0, 1, float),
        metavar="RATE",
        help="exit with status 3 unless the first agent is shown, with 95%% confidence, to win this share of the "
        "games, or of the points in a game for stakes; 0.5 is even",
    )
    sub.add_argument("--game", metavar="NAME", help="default: the agents' own")
    sub.add_argument("--rule", action="append", metavar="KEY=VALUE", help="an option of the game's rules")
    sub.add_argument(
        "--timeout",
        type=between(0.01, 86_400, float),
        default=30.0,
        metavar="SECONDS",
        help="for an outside bot's move (default: 30)",
    )

    sub = commands.add("cardlab.cli.bot:bot", "answer positions, one JSON object a line", agent_help(), seed=True)
    sub.add_argument("agent", metavar="AGENT")

    sub = commands.add("cardlab.cli.coach:advise", "rank the moves of a position", agent_help(), json=True, seed=True)
    sub.add_argument(
        "position",
        type=Path,
        metavar="POSITION",
        help="a position in JSON or YAML, a game's log, or - for standard input",
    )
    sub.add_argument("--agent", metavar="AGENT", help="the adviser (default: the game's strongest)")

    sub = commands.add("cardlab.cli.play:play", "open the table in a browser", agent_help())
    strongest = f"{catalogue.plugin(catalogue.default_game()).adviser}+search"
    sub.add_argument("--agent", default=strongest, metavar="AGENT", help=f"default: {strongest}")
    sub.add_argument("--games", type=Path, metavar="DIR", help="where games are saved (default: your data folder)")
    sub.add_argument(
        "--lan",
        nargs="?",
        const="",
        metavar="ADDRESS",
        help="serve the local network, at this address of the machine, to those who have the link or its QR code",
    )
    _add_server_flags(sub, 8765)


def _add_server_flags(sub: argparse.ArgumentParser, port: int) -> None:
    sub.add_argument(
        "--port", type=between(0, 65535), default=port, metavar="N", help=f"default: {port}; 0 takes any free port"
    )
    sub.add_argument("--no-browser", action="store_true", help="only print the address")
