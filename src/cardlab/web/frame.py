"""The page's HTML: a frame, and each game's tab in it."""

import importlib.resources
from collections.abc import Mapping
from typing import Any

import jinja2

from cardlab.core import catalogue


def frame(packages: Mapping[str, str], **settings: Any) -> str:
    """`packages` has each game's web package. A game without a tab of its own is shown inside another's.

    The templates see `settings`. With `served=False` they leave out whatever needs a server.
    """
    settings = {"served": True} | settings
    tabs = [
        (name, catalogue.plugin(name).title, _template(package, "tab.html").make_module(settings))
        for name, package in packages.items()
        if (importlib.resources.files(package) / "templates" / "tab.html").is_file()
    ]
    return _template(__package__, "index.html").render(tabs=tabs, **settings)


def _template(package: str, name: str) -> jinja2.Template:
    return jinja2.Environment(loader=jinja2.PackageLoader(package)).get_template(name)
