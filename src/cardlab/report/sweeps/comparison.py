"""A sweep's runs, grouped by the settings that differ and compared across training seeds."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardlab.arena.stats.intervals import Estimate, mean_interval
from cardlab.arena.stats.seeds import gap
from cardlab.arena.stats.verdicts import Outcome, outcome, undeclared
from cardlab.report.measures import MEASURES, Measure, measure_runs
from cardlab.report.measures import deals_for as deals_for
from cardlab.report.sweeps import grouping
from cardlab.runs import Run

_MOST_CROSSED = 8  # With more groups, only the gaps to the first are listed.
_MOST_NAMED = 6  # gaps in the conclusion
_OPENINGS = {  # of the conclusion's sentence about the first group's gaps that have this verdict
    "not separated": "These seeds cannot separate it from",
    "separated": "It is shown to be ahead of",
    "one seed": "With one seed in a group there is no interval, so luck may explain its lead over",
    "seeds agree": "Seeds that all agree give no interval, so more are needed to compare it with",
    "no verdict": "The margin puts them in the other order, so there is no verdict against",
}
MEANINGS = {
    "best": "It is shown to be ahead of every other group.",
    "lead not shown": "It ranks first on average, but is not shown to be ahead of every other group.",
    "worse": "The first group is shown to be ahead of it.",
    "separated": "The gap's interval leaves out 0, so luck is an unlikely explanation.",
    "not separated": "Luck in training could explain the gap. More seeds might settle it.",
    "one seed": "A group has one seed, which gives no interval.",
    "seeds agree": "Within each of the two groups the seeds gave the same number, which gives no interval.",
    "no verdict": "The two measures that could be the game's payoff disagree, and the game does not say which counts.",
}


def _within(estimate: Estimate, least: float, most: float) -> Estimate:
    mean, low, high = estimate
    return estimate if low is None or high is None else Estimate(mean, max(low, least), min(high, most))


@dataclass
class Group:
    settings: dict[str, Any]  # those that differ between groups
    runs: list[Run]  # one for each seed
    values: dict[str, np.ndarray]  # measure -> a value for each run
    verdict: str = ""  # a key of MEANINGS, if there are other groups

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
    others: dict[str, Estimate]  # the same gap in a second measure of the payoff, or against the champion
    verdict: str  # a key of MEANINGS

    @property
    def seeds(self) -> list[int]:
        return [len(self.ahead.runs), len(self.behind.runs)]


@dataclass
class Comparison:
    rules: str
    groups: list[Group]  # in the order of their means
    ranking: list[str]  # the measures that a verdict rests on; the first orders the groups

    @property
    def measures(self) -> dict[str, Measure]:
        return {name: MEASURES[name] for name in self.groups[0].values}

    @functools.cached_property
    def gaps(self) -> list[Gap]:
        """Those of the first group come first."""
        pairs = itertools.combinations(self.groups, 2)
        count = None if len(self.groups) <= _MOST_CROSSED else len(self.groups) - 1
        return [self._gap(*pair) for pair in itertools.islice(pairs, count)]

    @property
    def meanings(self) -> dict[str, str]:
        """Of the verdicts that this comparison gives."""
        given = {group.verdict for group in self.groups} | {found.verdict for found in self.gaps}
        return {verdict: meaning for verdict, meaning in MEANINGS.items() if verdict in given}

    def _gap(self, ahead: Group, behind: Group) -> Gap:
        def lead(name: str) -> Estimate:
            sign, (least, most) = MEASURES[name].sign, MEASURES[name].bounds
            estimate = gap(sign * ahead.values[name], sign * behind.values[name], len(self.groups))
            return _within(estimate, least - most, most - least)

        leads = {name: lead(name) for name in self.measures if name in (*self.ranking, "champion")}
        found, first = outcome(*(leads[name] for name in self.ranking)), leads.pop(self.ranking[0])
        if first.low is None:
            verdict = "one seed" if min(len(ahead.runs), len(behind.runs)) < 2 else "seeds agree"
        else:
            verdict = {Outcome.AHEAD: "separated", Outcome.NO_VERDICT: "no verdict"}.get(found, "not separated")
        return Gap(ahead, behind, first, leads, verdict)

    @property
    def conclusion(self) -> str:
        measure, (first, *others) = MEASURES[self.ranking[0]], self.groups
        means = " and ".join(f"{MEASURES[n].title} {MEASURES[n].text(first.estimate(n))}" for n in self.ranking)
        terms = f"A seed stands for one training's luck. {measure.title.capitalize()}: {measure.meaning}"
        if not others:
            return f"Across {len(first.runs)} seeds of one configuration: {means}. {terms}"
        if first.verdict == "best":
            text = f"The best is {first.label}, with {means}."
        else:
            text = f"No setting is shown to be ahead of all others. First on average is {first.label}, with {means}."
        for verdict, opening in _OPENINGS.items():
            gaps = [found for found in self.gaps[: len(others)] if found.verdict == verdict]
            named = [
                f"{found.behind.label} (gap {measure.gap_text(found.estimate)}, "
                f"{found.seeds[0]} and {found.seeds[1]} seeds)"
                for found in gaps[:_MOST_NAMED]
            ]
            more = f"; and {len(gaps) - len(named)} more" if len(gaps) > len(named) else ""
            text += f" {opening} {'; '.join(named)}{more}." if gaps else ""
        if "no verdict" in self.meanings:
            text += f" {undeclared(first.runs[0].agent.trained_on)}"
        return f"{text} {terms}"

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
                **{name: estimate._asdict() for name, estimate in g.others.items()},
            }
            for g in self.gaps
        ]
        return {"conclusion": self.conclusion, "ranked_by": self.ranking[0], "groups": groups, "gaps": gaps}


def compare_all(runs: Sequence[Run]) -> list[Comparison]:
    """One comparison for each game, and each set of its rules, that has several runs."""
    return [_compare(rules, table) for rules, table in grouping.by_rules(runs).items() if len(table) > 1]


def _compare(rules: str, runs: list[Run]) -> Comparison:
    differences = grouping.differences(runs)
    distinct = list({str(settings): settings for settings in differences}.values())
    values, ranking = measure_runs(runs, head_to_head=len(distinct) > 1)
    groups = []
    for settings in distinct:
        rows = [i for i, own in enumerate(differences) if own == settings]
        groups.append(Group(settings, [runs[i] for i in rows], {name: v[rows] for name, v in values.items()}))
    groups.sort(key=lambda group: -MEASURES[ranking[0]].sign * group.values[ranking[0]].mean())

    comparison = Comparison(rules, groups, ranking)
    if leads := comparison.gaps[: len(groups) - 1]:
        groups[0].verdict = "best" if all(lead.verdict == "separated" for lead in leads) else "lead not shown"
    for lead in leads:
        lead.behind.verdict = "worse" if lead.verdict == "separated" else lead.verdict
    return comparison
