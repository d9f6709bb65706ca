"""Filling the templates of the report's frame and of each game's section."""

import functools
from typing import Any

import jinja2
from markupsafe import Markup, escape

from cardlab.arena.stats import formatting


def _estimate(text: str) -> Markup:
    """A figure such as `66.4% [65.5%, 67.3%]` for a table's cell. Its line can break only before the interval."""
    mean, _, interval = text.partition(" ")
    return Markup('{} <span class="interval">{}</span>').format(mean, interval) if interval else escape(mean)


@functools.cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": formatting.percent, "points": formatting.points, "formatted": format}
    environment.filters |= {"number": formatting.number, "estimate": _estimate}
    return environment


def fill(package: str, template: str, **values: Any) -> Markup:
    """A file of the package's templates/ folder, with every value escaped."""
    return Markup(_environment(package).get_template(template).render(**values))
