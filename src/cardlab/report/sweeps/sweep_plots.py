"""The picture of a comparison: how the groups rank, and how they got there."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from cardlab.core import catalogue
from cardlab.report import plots
from cardlab.report.curves import unit_of
from cardlab.report.sweeps.comparison import Comparison, Group

_OVER_TRAINING = {
    "exploitability": "exploitability",
    "winnings_vs_heuristic": "winnings against heuristic",
    "margin_vs_heuristic": "margin against heuristic",
    **{name: title for plugin in catalogue.plugins().values() for name, title in plugin.statistics.items()},
    "round_score": "own score",
}
_COLOURS = 10  # With more groups, a setting that is a number becomes an axis, and curves could not be told apart.
_LEAST_VALUES = 3  # on an axis


def overview(comparison: Comparison, narrow: bool = False) -> bytes:
    groups, is_crowded = comparison.groups, len(comparison.groups) > _COLOURS
    axis = _number_axis(groups) if is_crowded else None
    curves = [metric for metric in _OVER_TRAINING if metric in groups[0].runs[0].curves[-1] and not is_crowded]
    curves = curves[:1] if "exploitability" in curves else curves
    shape = (len(curves), 1) if narrow else (1, len(curves))
    heights = [3.8 if axis else 1.1 + (0.45 if narrow else 0.3) * len(groups)]
    heights += [1.9 * len(curves) if narrow else 2.6] * bool(curves)
    figure = Figure(figsize=(plots.PHONE_WIDTH if narrow else 10, sum(heights)), layout="constrained")
    rows = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    names = [name for name in comparison.measures if name in (*comparison.ranking, "champion")][: 1 if narrow else 2]
    for name, axes in zip(names, rows[0].subplots(1, len(names), sharey=not axis, squeeze=False)[0], strict=True):
        measure = comparison.measures[name]
        title = measure.title.capitalize()
        plots.style(axes, textwrap.fill(title, 20) if narrow else title)
        if axis:
            _lines(axes, groups, name, axis)
        else:
            _dots(axes, groups, name, 22 if narrow else 60)
        if measure.is_rate:
            (axes.yaxis if axis else axes.xaxis).set_major_formatter(PercentFormatter(1))
    if axis:
        corner = (0, -0.2) if narrow else (1, 1)
        for text in axes.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=corner).get_texts():
            text.set_parse_math(False)
    better = "Lower" if comparison.measures[names[0]].sign < 0 else "Higher"
    note = f"{better} is better. Dots are means, and lines are 95% intervals across seeds."
    note += "" if axis else " Grey ticks are single seeds."
    rows[0].supxlabel(textwrap.fill(note, 40) if narrow else note, fontsize=8)
    if curves:
        note = "How each group, in its colour above, changed as it trained. Bands span its seeds."
        rows[1].supxlabel(textwrap.fill(note, 45) if narrow else note, fontsize=8)
    for number, metric in enumerate(curves, 1):
        _over_training(rows[1].add_subplot(*shape, number), groups, metric)
    return plots.png(figure)


def _colour(index: int) -> Any:
    return colormaps["tab10"](index % _COLOURS)


def _number_axis(groups: Sequence[Group]) -> str | None:
    """The setting with the most values among those that are positive numbers."""
    values = {key: [group.settings.get(key) for group in groups] for key in groups[0].settings}
    numbers = {key: set(own) for key, own in values.items() if all(isinstance(v, int | float) and v > 0 for v in own)}
    varied = [key for key in numbers if len(numbers[key]) >= _LEAST_VALUES]
    return max(varied, key=lambda key: len(numbers[key]), default=None)


def _dots(axes: Axes, groups: Sequence[Group], measure: str, letters: int) -> None:
    for row, group in enumerate(groups):
        mean, low, high = np.array(group.estimate(measure), float)
        axes.plot(group.values[measure], [row] * len(group.runs), "|", color="#888")
        axes.plot([low, high], [row, row], color=_colour(row), linewidth=2)
        axes.plot(mean, row, "o", color=_colour(row))
    axes.set_yticks(range(len(groups)), [_wrapped(group.label, letters) for group in groups], parse_math=False)
    axes.set_ylim(len(groups) - 0.5, -0.5)


def _wrapped(label: str, letters: int) -> str:
    """A label in lines, with no setting split unless it is longer than a line."""
    lines = textwrap.wrap(label, letters, break_long_words=False, break_on_hyphens=False)
    return "\n".join(textwrap.fill(line, letters) for line in lines)


def _lines(axes: Axes, groups: Sequence[Group], measure: str, axis: str) -> None:
    lines: dict[str, list[Group]] = {}
    for group in sorted(groups, key=lambda group: group.settings[axis]):
        rest = {key: value for key, value in group.settings.items() if key != axis}
        lines.setdefault(Group(rest, [], {}).label, []).append(group)
    for index, (label, line) in enumerate(sorted(lines.items())):
        places = [group.settings[axis] for group in line]
        mean, low, high = np.array([group.estimate(measure) for group in line], float).T
        axes.errorbar(places, mean, [mean - low, high - mean], fmt="o-", ms=4, color=_colour(index), label=label)
    every = [group.settings[axis] for group in groups]
    if max(every) >= 30 * min(every):
        axes.set_xscale("log")
    means = [group.values[measure].mean() for group in groups]
    if max(means) >= 30 * min(means) > 0:
        axes.set_yscale("log")
    if min(every) >= 1000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel(axis, fontsize=8)


def _over_training(axes: Axes, groups: Sequence[Group], metric: str) -> None:
    plots.style(axes, _OVER_TRAINING[metric].capitalize())
    unit, *other_units = {unit_of(group.runs[0]) for group in groups}
    for index, group in enumerate(groups):
        whole = group.runs[0].curves[-1]["step"] if other_units else 1
        seen = [[(row["step"] / whole, row[metric]) for row in run.curves if metric in row] for run in group.runs]
        if all(seen):
            steps = [step for step, _ in seen[0]]
            values = np.array([np.interp(steps, *zip(*points, strict=True)) for points in seen])  # type: ignore[call-overload]
            axes.plot(steps, values.mean(axis=0), color=_colour(index))
            axes.fill_between(steps, values.min(axis=0), values.max(axis=0), color=_colour(index), alpha=0.15, lw=0)
    if metric == "exploitability" and axes.dataLim.y0 > 0:
        axes.set_yscale("log")
    axes.xaxis.set_major_formatter(PercentFormatter(1) if other_units else EngFormatter(sep=""))
    axes.set_xlabel("share of each group's training" if other_units else f"{unit} of training", fontsize=8)
