"""A sweep's runs, grouped by the settings that differ and compared across training seeds."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardlab.arena.intervals import Estimate, mean_interval
from cardlab.arena.seeds import field_win_rates, separated
from cardlab.core.progress import progress_bar
from cardlab.core.settings import flatten
from cardlab.runs import Run

_IGNORED = ("seed", "device", "evaluation.")
_FOLLOWS = {"reward_options.": "reward", "agent.": "agent.name"}  # keys that a choice of the other brings along


class Measure(NamedTuple):
    title: str
    form: str
    read: Callable[[Mapping[str, Any]], float] | None = None  # from a run's metrics
    sign: int = 1  # -1 if less is better

    def text(self, estimate: Estimate) -> str:
        mean, low, high = (None if value is None else format(value, self.form) for value in estimate)
        return f"{mean}" if low is None else f"{mean} [{low}, {high}]"


def _duel(name: str) -> Callable[[Mapping[str, Any]], float]:
    return lambda metrics: flatten(metrics["vs_heuristic"])[name]


MEASURES = {  # The first that the runs have is the one that ranks them.
    "field": Measure("win rate in the round robin", ".1%"),
    "regret": Measure("exact regret", ".5f", lambda metrics: metrics["regret"], -1),
    "winnings": Measure("winnings a game", "+.3f", lambda metrics: metrics["winnings"]["mean"]),
    "win_rate": Measure("win rate against heuristic", ".1%", _duel("win_rate.mean")),
    "score": Measure("own score", ".1f", _duel("score")),
    "opponent_score": Measure("heuristic's score", ".1f", _duel("opponent_score")),
    "wagers": Measure("wagers a round", ".1f", _duel("wagers")),
    "expeditions": Measure("expeditions a round", ".1f", _duel("expeditions")),
}


@dataclass
class Group:
    settings: dict[str, Any]  # those that differ between groups
    runs: list[Run]  # one for each seed
    values: dict[str, np.ndarray]  # measure -> a value for each run
    verdict: str = ""

    @property
    def label(self) -> str:
        short = {key: "agent" if key == "agent.name" else key.rpartition(".")[2] for key in self.settings}
        return " ".join(f"{short[key]}={value}" for key, value in self.settings.items()) or "all runs"

    def estimate(self, measure: str) -> Estimate:
        return mean_interval(self.values[measure])


@dataclass
class Comparison:
    rules: str
    groups: list[Group]  # the best first

    @property
    def measures(self) -> dict[str, Measure]:
        return {name: MEASURES[name] for name in self.groups[0].values}

    @property
    def conclusion(self) -> str:
        (name, measure), (best, *others) = next(iter(self.measures.items())), self.groups
        figure = f"{measure.title} {measure.text(best.estimate(name))}"
        if not others:
            return f"Across {len(best.runs)} seeds of one configuration: {figure}."
        text = f"The best mean is that of {best.label}: {figure}."
        by_verdict = {v: [group.label for group in others if group.verdict == v] for v in ("not separated", "one seed")}
        if by_verdict["not separated"]:
            text += f" These seeds cannot separate it from {'; '.join(by_verdict['not separated'])}."
        if by_verdict["one seed"]:
            text += " With one seed in a group, a gap may be luck: train more seeds."
        return text if any(by_verdict.values()) else f"{text} It is clearly ahead of every other group."

    def content(self) -> dict[str, Any]:
        groups = {
            group.label: {
                "verdict": group.verdict,
                "seeds": len(group.runs),
                **{name: group.estimate(name)._asdict() for name in self.measures},
            }
            for group in self.groups
        }
        return {"conclusion": self.conclusion, "groups": groups}


def compare_all(runs: Sequence[Run]) -> list[Comparison]:
    """One comparison for each game with several runs. Agents meet only under the same rules."""
    tables: dict[str, dict[str, Run]] = {}
    for run in runs:
        game = run.agent.trained_on
        rules = [f"{key}={value}" for key, value in game.options().items() if game.seats == 2 and key != "observation"]
        # A run repeated with the same seed is no new evidence.
        repeat = json.dumps([_settings(run), run.config["seed"]], sort_keys=True)
        tables.setdefault(" ".join([game.name, *rules]), {}).setdefault(repeat, run)
    return [_compare(rules, list(table.values())) for rules, table in tables.items() if len(table) > 1]


def _compare(rules: str, runs: list[Run]) -> Comparison:
    differences = _differences([_settings(run) for run in runs])
    distinct = list({str(settings): settings for settings in differences}.values())
    values, game = {}, runs[0].agent.trained_on
    if game.seats == 2 and len(distinct) > 1:
        with progress_bar("round robin", math.comb(len(runs), 2), "pairings") as bar:
            values["field"] = field_win_rates(game, [run.agent for run in runs], bar.update)
    for name, measure in MEASURES.items():
        try:
            if measure.read and not (name == "winnings" and "regret" in values):
                values[name] = np.array([measure.read(run.metrics) for run in runs])
        except KeyError:
            continue  # another game's measure

    groups = []
    for settings in distinct:
        rows = [i for i, own in enumerate(differences) if own == settings]
        groups.append(Group(settings, [runs[i] for i in rows], {name: v[rows] for name, v in values.items()}))
    ranking = next(iter(values))
    groups.sort(key=lambda group: -MEASURES[ranking].sign * group.values[ranking].mean())
    groups[0].verdict = "best" if len(groups) > 1 else ""
    for group in groups[1:]:
        pair = groups[0].values[ranking], group.values[ranking]
        clear = "worse" if separated(*pair, len(groups)) else "not separated"
        group.verdict = clear if min(map(len, pair)) > 1 else "one seed"
    return Comparison(rules, groups)


def _settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in flatten(run.config).items() if not key.startswith(_IGNORED)}


def _differences(configs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each configuration, cut down to the keys that tell it from the others."""

    def kinds(*keys: str) -> int:
        return len({str([config.get(key) for key in keys]) for config in configs})

    def tells(key: str) -> bool:
        leader = next((lead for prefix, lead in _FOLLOWS.items() if key.startswith(prefix) and key != lead), None)
        return kinds(key, leader) > kinds(leader) if leader else kinds(key) > 1

    keys = list(filter(tells, dict.fromkeys(key for config in configs for key in config)))
    return [{key: config[key] for key in keys if key in config} for config in configs]
