"""The exact value of a strategy, wherever it comes from."""

import os
import zipfile
from pathlib import Path
from typing import Any

from cardlab.agents import loading
from cardlab.agents.base import Agent
from cardlab.agents.trained import files
from cardlab.blackjack import strategy as strategies
from cardlab.casino import strategy as casino_strategy
from cardlab.core import catalogue, user_code
from cardlab.core.errors import CardlabError, shown
from cardlab.games.blackjack import Blackjack
from cardlab.grading.reader.reading import Columns, read_chart, read_strategy

CASINO = "casino"
CASINO_RULES = ("double_after_split", "max_hands", "surrender", "blackjack_pays")
PLAIN_RULES = ("dealer_stands", "natural")


def grade(
    strategy: Any,
    *,
    game: str | None = None,
    casino: bool = False,
    sheet: str | None = None,
    columns: Columns = None,
    config_dir: user_code.Folder = None,
    **rules: Any,
) -> dict[str, Any]:
    """A blackjack strategy's exact value, regret and costliest cells: what `cardlab grade --json` prints.

    `strategy` is a path, several paths, an agent, a run, or a table: a dict, an array or a data frame.
    `rules` are the game's options, such as `decks=6`; a trained agent's own are the default.
    `game="casino"`, or `casino=True`, allows double, split and surrender. `columns` names what a table
    leaves unnamed, as in "stay,hit", and `sheet` picks one of a file's tables.
    """
    if game not in (None, CASINO, Blackjack.name):
        raise CardlabError(f"only blackjack and casino strategies have an exact value, not those of {shown(game)}")
    if casino and game == Blackjack.name:
        raise CardlabError('game="blackjack" and casino=True name two games; give one of them')
    casino = casino or game == CASINO
    user_code.load(config_dir)
    if (name := _agent_in(strategy)) is None:
        _check(rules, casino)
        if casino:
            return casino_strategy.grade(read_chart(strategy, sheet, columns), rules)
        plain = Blackjack.from_options(rules, "")
        return _result(*read_strategy(strategy, plain.rules, sheet, columns), plain)
    with loading.opened(name) as agent:
        casino = casino or (game is None and agent.game_name == CASINO)
        _check(rules, casino)
        if agent.game_name == (CASINO if casino else Blackjack.name) and hasattr(agent, "trained_on"):
            rules = agent.trained_on.table_rules() | rules
        if casino:
            return casino_strategy.grade(agent, rules)
        agent.check(plain := Blackjack.from_options(rules, ""))
        return _result(strategies.policy_of(agent, plain), [], plain)


def _result(policy: Any, notes: list[str], game: Blackjack) -> dict[str, Any]:
    return strategies.grade(policy, game.rules) | {"rules": game.table_rules(), "notes": notes}


def _check(rules: dict[str, Any], casino: bool) -> None:
    for rule in PLAIN_RULES if casino else CASINO_RULES:
        if rule in rules:
            flag = f"--{'no-' * (rule == 'double_after_split')}{rule.replace('_', '-')}"
            raise CardlabError(
                f"{flag} is no rule of the casino's game; leave it out, or --casino"
                if casino
                else f"{flag} is a rule of the casino's game; add --casino (in Python, casino=True)"
            )


def _agent_in(strategy: Any) -> loading.AgentLike | None:
    """The agent, or its name, unless the strategy is a table."""
    listed = strategy if isinstance(strategy, list | tuple) else [strategy]
    agents = [item for item in listed if _is_agent(item)]
    if agents and len(listed) > 1:
        raise CardlabError("an agent is graded alone; several files must be the parts of one chart or table")
    return agents[0] if agents else None


def _is_agent(strategy: Any) -> bool:
    if not isinstance(strategy, str | os.PathLike):
        return isinstance(strategy, Agent)
    name = os.fspath(strategy)
    if name in loading.BASELINES or catalogue.games_of(name) or name.startswith(loading.MODEL_SCHEMES):
        return True
    path = Path(name).expanduser()
    try:
        with zipfile.ZipFile(path / files.FILE_NAME if path.is_dir() else path) as archive:
            return "meta.npy" in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return path.name == files.FILE_NAME or os.path.exists(path / files.FILE_NAME)  # noqa: PTH110 - never raises
