"""Plots as PNG data URIs. Unlike matplotlib's SVG, its PNG has the same bytes each time."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

COLOURS = ("#1f6f8b", "#d1701f", "#5a8f3c", "#8a5aa8", "#b23a48", "#6b6b6b")
PHONE_WIDTH = 3.8  # inches, at which a plot's text is as large on a phone as the page's


class Panel(NamedTuple):
    title: str
    lines: Mapping[str, str]  # metric -> legend
    scale: str = "linear"  # or log, or percent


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


def curves(rows: Sequence[Mapping[str, Any]], panels: Sequence[Panel], unit: str, narrow: bool = False) -> str | None:
    """A grid of learning curves, or one `narrow` column of them, without the panels that have no data."""
    panels = [panel for panel in panels if any(metric in row for row in rows for metric in panel.lines)]
    if not panels:
        return None
    columns = 1 if narrow else 3 if len(panels) != 4 else 2
    lines = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(PHONE_WIDTH, 1.9 * lines) if narrow else (10, 2.6 * lines), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(lines, min(columns, len(panels)), number)
        style(axes, panel.title)
        for colour, (metric, label) in zip(COLOURS, panel.lines.items(), strict=False):
            points = [(row["step"], row[metric]) for row in rows if metric in row]
            if points:
                axes.plot(*zip(*points, strict=True), color=colour, label=label, marker="." if len(points) < 30 else "")
        if panel.scale == "log" and axes.dataLim.y0 > 0:
            axes.set_yscale("log")
        if panel.scale == "percent":
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.set_ylim(bottom=0, top=max(axes.get_ylim()[1], 0.01))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xlabel(unit, fontsize=8)
        if len(axes.lines) > 1:
            axes.legend(fontsize=8, frameon=False)
    return data_uri(png(figure))
