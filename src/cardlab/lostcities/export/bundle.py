"""Putting a page's scripts and styles into its HTML.

Each script stays the module that it is. An import map gives its text as a `data:` address, so the browser links the
modules itself and asks for nothing.
"""

import importlib.resources
import json
import posixpath
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

_ROOT = "cardlab/"  # A module with a `data:` address has no folder, so its imports become names under this one.
_IMPORT = re.compile(r"""(?<=from ")\.[^"]+|(?<=import\(`)\.[^`]+""")
_UNQUOTED = " !$&'()*+,/:;=>?@[]^`{|}"


def bundle(html: str, packages: Sequence[str], scripts: Sequence[str]) -> str:
    """`html` with the files that it links, and with `scripts` and all that they import. Those run in their order.

    A file comes from the static/ folder of the first of `packages` that has it.
    """

    def read(path: str) -> str:
        files = (importlib.resources.files(package) / "static" / path for package in packages)
        return next(file for file in files if file.is_file()).read_text("utf-8")

    modules: dict[str, str] = {}

    def add(path: str) -> str:
        """The module's name. A path that a script puts together as it runs must be among `scripts`."""
        name, folder = _ROOT + path, posixpath.dirname(path)
        if name not in modules and "${" not in path:
            modules[name] = ""
            source = _IMPORT.sub(lambda found: add(posixpath.normpath(posixpath.join(folder, found[0]))), read(path))
            modules[name] = _address("text/javascript", source)
        return name

    imports = "".join(f'import "{add(script)}";' for script in scripts)
    loader = (
        f'<script type="importmap">{embedded({"imports": modules})}</script><script type="module">{imports}</script>'
    )
    html = re.sub(r'<link rel="stylesheet" href="(.+?)">', lambda link: f"<style>{read(link[1])}</style>", html)
    html = re.sub(r'(?<=<link rel="icon" href=")[^"]+', lambda link: _address("image/svg+xml", read(link[0])), html)
    return re.sub(r'<script type="module" src=".+?"></script>', lambda _: loader, html)


def embedded(content: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")


def _address(kind: str, text: str) -> str:
    return f"data:{kind};charset=utf-8,{quote(text, _UNQUOTED)}"
