"""Filling the templates of the report's frame and of each game's section."""

import functools
from typing import Any

import jinja2
from markupsafe import Markup

from cardlab.arena import text


@functools.cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": text.percent, "points": text.points, "formatted": format}
    return environment


def fill(package: str, template: str, **values: Any) -> Markup:
    """A file of the package's templates/ folder, with every value escaped."""
    return Markup(_environment(package).get_template(template).render(**values))
