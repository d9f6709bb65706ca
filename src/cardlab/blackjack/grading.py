"""The exact value of a strategy, wherever it comes from."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents import files, loading
from cardlab.agents.base import Agent
from cardlab.blackjack import strategy as strategies
from cardlab.blackjack.charts import read_strategy
from cardlab.core import plugins
from cardlab.core.errors import CardlabError
from cardlab.games.blackjack import Blackjack


def grade(
    strategy: Any, *, sheet: str | None = None, config_dir: plugins.Folder = None, **rules: Any
) -> dict[str, Any]:
    """A blackjack strategy's exact value, regret and costliest cells: what `cardlab grade --json` prints.

    `strategy` is a file, an agent or a run, or a table: a data frame, or a dict or array indexed
    as Gymnasium's Blackjack-v1 observes. `rules` are the game's options, such as `decks=6`.
    """
    plugins.load(config_dir)
    game = Blackjack.from_options(rules, "")
    notes: list[str] = []
    if _is_agent(strategy):
        with loading.opened(strategy) as agent:
            agent.check(game)
            policy = strategies.policy_of(agent, game)
    elif isinstance(strategy, str | os.PathLike):
        policy, notes = read_strategy(Path(strategy).expanduser(), game.rules, sheet)
    else:
        with tempfile.TemporaryDirectory() as folder:
            _frame(strategy).to_csv(path := Path(folder, "table.csv"), index=False)
            policy, notes = read_strategy(path, game.rules)
    return strategies.grade(policy, game.rules) | {"rules": game.table_rules(), "notes": notes}


def _is_agent(strategy: Any) -> bool:
    if not isinstance(strategy, str | os.PathLike):
        return isinstance(strategy, Agent)
    name = os.fspath(strategy)
    named = name in loading.BASELINES or name.startswith(loading.MODEL_SCHEMES)
    return named or Path(name).name == files.FILE_NAME or Path(name, files.FILE_NAME).exists()


def _frame(table: Any) -> Any:
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return table.reset_index(drop=table.index.names == [None] and isinstance(table.index, pd.RangeIndex))
    if isinstance(table, np.ndarray) and table.ndim == 4:
        table = {state: table[state] for state in np.ndindex(table.shape[:3]) if 4 <= state[0] <= 21 and state[1]}
    try:
        rows = [(*state, *values) for state, values in table.items()] if isinstance(table, Mapping) else None
        return pd.DataFrame(rows or [()], columns=["total", "dealer", "usable_ace", "stay", "hit"])
    except (TypeError, ValueError):
        raise CardlabError(
            "a table must map (total, dealer's card, usable ace) to the values of stay and hit"
        ) from None
