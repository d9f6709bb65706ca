"""Sorting a sweep's runs into groups, by the settings that differ between them."""

import json
from collections.abc import Sequence
from typing import Any

from cardlab.core.settings import flatten
from cardlab.runs import Run

_IGNORED = ("seed", "device", "evaluation.", "modules.", "agent.cuda_scale")
_FOLLOWS = {"reward_options.": "reward", "agent.": "agent.name"}  # keys that a choice of the other brings along


def by_rules(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """The runs that can be compared, under their game's name and rules. Agents meet only under the same rules."""
    tables: dict[str, dict[str, Run]] = {}
    for run in runs:
        game = run.agent.trained_on
        rules = [f"{key}={value}" for key, value in game.table_rules().items() if game.seats == 2]
        # A run repeated with the same seed is no new evidence.
        repeat = json.dumps([_settings(run), run.config["seed"]], sort_keys=True)
        tables.setdefault(" ".join([game.name, *rules]), {}).setdefault(repeat, run)
    return {rules: list(table.values()) for rules, table in tables.items()}


def _settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in flatten(run.config).items() if not key.startswith(_IGNORED)}


def differences(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """Each run's configuration, cut down to the keys that tell it from the others."""
    configs = [_settings(run) for run in runs]

    def kinds(*keys: str) -> int:
        return len({str([config.get(key) for key in keys]) for config in configs})

    def tells(key: str) -> bool:
        leader = next((lead for prefix, lead in _FOLLOWS.items() if key.startswith(prefix) and key != lead), None)
        return kinds(key, leader) > kinds(leader) if leader else kinds(key) > 1

    keys = list(filter(tells, dict.fromkeys(key for config in configs for key in config)))
    return [{key: config[key] for key in keys if key in config} for config in configs]
