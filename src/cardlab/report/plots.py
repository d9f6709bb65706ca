"""Plots as PNG data URIs. Unlike matplotlib's SVG, its PNG has the same bytes each time."""

import base64
import io
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

COLOURS = ("#1f6f8b", "#d1701f", "#5a8f3c", "#8a5aa8", "#b23a48", "#6b6b6b")
PHONE_WIDTH = 3.8  # inches, at which a plot's text is as large on a phone as the page's


class Panel(NamedTuple):
    title: str
    lines: Mapping[str, str]  # metric -> legend
    scale: str = "linear"  # or log, or percent
    caption: str = ""  # a sentence or two that say what the plot shows


def png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return image.getvalue()


def data_uri(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()


def style(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.25)


def curve(rows: Sequence[Mapping[str, Any]], panel: Panel, unit: str) -> str | None:
    """One learning curve, or None if it would show nothing: no line of two points, or only zeros."""
    lines = {metric: [(row["step"], row[metric]) for row in rows if metric in row] for metric in panel.lines}
    if not any(len(points) > 1 and any(value for _, value in points) for points in lines.values()):
        return None
    figure = Figure(figsize=(PHONE_WIDTH, 2.1), layout="constrained")
    axes = figure.subplots()
    style(axes, panel.title)
    for colour, (metric, points) in zip(itertools.cycle(COLOURS), lines.items()):
        if points:
            marker = "." if len(points) < 30 else ""
            axes.plot(*zip(*points, strict=True), color=colour, label=panel.lines[metric], marker=marker)
    if panel.scale == "log" and axes.dataLim.y0 > 0 and axes.dataLim.y1 > 10 * axes.dataLim.y0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: np.format_float_positional(value, precision=12, trim="-"))
    if panel.scale == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylim(bottom=0, top=max(axes.get_ylim()[1], 0.01))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel(f"{unit} of training", fontsize=8)
    if any(panel.lines.values()):
        axes.legend(fontsize=8, frameon=False)
    return data_uri(png(figure))
