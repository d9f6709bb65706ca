"""A sweep's runs, grouped by the settings that differ and compared across training seeds."""

import functools
import itertools
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardlab.agents.loading import load_agent
from cardlab.arena.duel import Duel
from cardlab.arena.evaluation import Evaluation
from cardlab.arena.intervals import Estimate, mean_interval
from cardlab.arena.seeds import field_pairings, field_win_rates, gap, separated
from cardlab.core import catalogue
from cardlab.core.progress import progress_bar
from cardlab.core.settings import flatten
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn
from cardlab.runs import Run

_IGNORED = ("seed", "device", "evaluation.", "modules.", "agent.cuda_scale")
_MOST_CROSSED = 8  # With more groups, only the gaps to the best are listed.
_MOST_NAMED = 6  # gaps in the conclusion
_WORDS = {
    "not separated": "These seeds cannot separate it from",
    "separated": "By the gap's own interval it is ahead of",
    "one seed": "With one seed in a group there is no interval, so luck may explain its lead over",
}
_FOLLOWS = {"reward_options.": "reward", "agent.": "agent.name"}  # keys that a choice of the other brings along


class Measure(NamedTuple):
    title: str
    form: str
    read: Callable[[Mapping[str, Any]], float] | None = None  # from a run's metrics
    sign: int = 1  # -1 if less is better
    bounds: tuple[float, float] = (-math.inf, math.inf)  # which no interval of it can pass

    def text(self, estimate: Estimate) -> str:
        mean, low, high = (None if value is None else format(value, self.form) for value in estimate)
        return f"{mean}" if low is None else f"{mean} [{low}, {high}]"

    def gap_text(self, estimate: Estimate) -> str:
        return self._replace(form="+" + self.form.lstrip("+")).text(estimate)


def _within(estimate: Estimate, least: float, most: float) -> Estimate:
    mean, low, high = estimate
    return estimate if low is None or high is None else Estimate(mean, max(low, least), min(high, most))


def _duel(name: str) -> Callable[[Mapping[str, Any]], float]:
    return lambda metrics: flatten(metrics["vs_heuristic"])[name]


_RATE, _COUNT = (0.0, 1.0), (0.0, math.inf)
MEASURES = {  # The first that the runs have is the one that ranks them.
    "field": Measure("win rate against the field", ".1%", bounds=_RATE),
    "champion": Measure("margin against the champion", "+.1f"),
    "regret": Measure("exact regret", ".5f", lambda metrics: metrics["regret"], -1, _COUNT),
    "winnings": Measure("winnings a game", "+.3f", lambda metrics: metrics["winnings"]["mean"]),
    "win_rate": Measure("win rate against heuristic", ".1%", _duel("win_rate.mean"), bounds=_RATE),
    "score": Measure("own score", ".1f", _duel("score")),
    "opponent_score": Measure("heuristic's score", ".1f", _duel("opponent_score")),
    **{
        name: Measure(title, ".1f", _duel(name), bounds=_COUNT)
        for entry in catalogue.GAMES.values()
        for name, title in entry.figures.items()
    },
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
        return _within(mean_interval(self.values[measure]), *MEASURES[measure].bounds)


class Gap(NamedTuple):
    """How far one group is ahead of another, in the measure that ranks them."""

    ahead: Group
    behind: Group
    estimate: Estimate
    champion: Estimate | None = None  # the same in points against the champion, where there is one

    @property
    def verdict(self) -> str:
        low = self.estimate.low
        return "one seed" if low is None else "separated" if low > 0 else "not separated"

    @property
    def seeds(self) -> list[int]:
        return [len(self.ahead.runs), len(self.behind.runs)]


@dataclass
class Comparison:
    rules: str
    groups: list[Group]  # the best first

    @property
    def measures(self) -> dict[str, Measure]:
        return {name: MEASURES[name] for name in self.groups[0].values}

    @functools.cached_property
    def gaps(self) -> list[Gap]:
        """Those of the best group come first."""
        (name, measure), groups = next(iter(self.measures.items())), self.groups
        pairs = (
            itertools.combinations(groups, 2) if len(groups) <= _MOST_CROSSED else ((groups[0], g) for g in groups[1:])
        )
        span = measure.bounds[1] - measure.bounds[0]

        def between(ahead: Group, behind: Group) -> Gap:
            estimate = gap(measure.sign * ahead.values[name], measure.sign * behind.values[name], len(groups))
            margins = [group.values["champion"] for group in (ahead, behind) if "champion" in group.values]
            points = gap(margins[0], margins[1], len(groups)) if margins else None
            return Gap(ahead, behind, _within(estimate, -span, span), points)

        return list(itertools.starmap(between, pairs))

    @property
    def conclusion(self) -> str:
        (name, measure), (best, *others) = next(iter(self.measures.items())), self.groups
        figure = f"{measure.title} {measure.text(best.estimate(name))}"
        if not others:
            return f"Across {len(best.runs)} seeds of one configuration: {figure}."
        text = f"The best mean is that of {best.label}: {figure}."
        for verdict, opening in _WORDS.items():
            gaps = [found for found in self.gaps[: len(others)] if found.verdict == verdict]
            named = [
                f"{found.behind.label} (gap {measure.gap_text(found.estimate)}, "
                f"{found.seeds[0]} and {found.seeds[1]} seeds)"
                for found in gaps[:_MOST_NAMED]
            ]
            more = f"; and {len(gaps) - len(named)} more" if len(gaps) > len(named) else ""
            text += f" {opening} {'; '.join(named)}{more}." if gaps else ""
        return text

    def content(self) -> dict[str, Any]:
        groups = {
            group.label: {
                "verdict": group.verdict,
                "seeds": len(group.runs),
                **{name: group.estimate(name)._asdict() for name in self.measures},
            }
            for group in self.groups
        }
        gaps = [
            {
                "ahead": g.ahead.label,
                "behind": g.behind.label,
                **g.estimate._asdict(),
                "seeds": g.seeds,
                "verdict": g.verdict,
                **({"champion": g.champion._asdict()} if g.champion else {}),
            }
            for g in self.gaps
        ]
        return {"conclusion": self.conclusion, "groups": groups, "gaps": gaps}


def compare_all(runs: Sequence[Run]) -> list[Comparison]:
    """One comparison for each game with several runs. Agents meet only under the same rules."""
    tables: dict[str, dict[str, Run]] = {}
    for run in runs:
        game = run.agent.trained_on
        rules = [f"{key}={value}" for key, value in game.table_rules().items() if game.seats == 2]
        # A run repeated with the same seed is no new evidence.
        repeat = json.dumps([_settings(run), run.config["seed"]], sort_keys=True)
        tables.setdefault(" ".join([game.name, *rules]), {}).setdefault(repeat, run)
    return [_compare(rules, list(table.values())) for rules, table in tables.items() if len(table) > 1]


def _compare(rules: str, runs: list[Run]) -> Comparison:
    differences = _differences([_settings(run) for run in runs])
    distinct = list({str(settings): settings for settings in differences}.values())
    values, game = {}, runs[0].agent.trained_on
    if game.seats == 2 and len(distinct) > 1:
        with progress_bar("the field", len(field_pairings(len(runs))), "pairings") as bar:
            values["field"] = field_win_rates(game, [run.agent for run in runs], bar.update)
        if judge := catalogue.entry(game.name).judge:
            values["champion"] = _margins(game, runs, judge)
    for name, measure in MEASURES.items():
        try:
            if measure.read and not (name == "winnings" and "regret" in values):
                values[name] = np.array([float(measure.read(run.metrics)) for run in runs])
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


def deals_for(run: Run) -> int:
    """As many as the run's own evaluation used, up to the default."""
    return min(run.metrics["vs_heuristic"]["pairs"], Evaluation.deals)


def _margins(game: Game, runs: list[Run], judge: str) -> np.ndarray:
    """Each training seed has deals of its own, so an interval across seeds covers the deals' luck too."""
    opponent, margins = load_agent(judge), []
    with progress_bar(judge, len(runs), "runs") as bar:
        for run in runs:
            deals = spawn(run.config["seed"], Purpose.ARENA, deals_for(run))
            margins.append(Duel(game, run.agent, opponent).play(deals).summary()["margin"]["mean"])
            bar.update()
    return np.array(margins)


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
