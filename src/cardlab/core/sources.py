"""Which source files a piece of work depends on, found by reading their imports."""

import ast
import functools
import hashlib
import site
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def closure(modules: Iterable[str]) -> dict[str, Path]:
    """The files of these modules and of all that they import from the same project, by their relative paths."""
    found: dict[str, Path] = {}
    pending = [(module, root) for module in modules if (root := _root(module))]
    while pending:
        module, root = pending.pop()
        path = _file(module, root) if module else None
        if path is None or (key := path.relative_to(root).as_posix()) in found:
            continue
        found[key] = path
        shared = root == _PACKAGE.parent or str(root) in site.getsitepackages()  # Its neighbours are other projects.
        package = ".".join(path.parent.relative_to(root).parts)
        pending.append((module.rpartition(".")[0], root))
        for name in _imports(path, path.stat().st_mtime_ns, package):
            if name.partition(".")[0] == module.partition(".")[0] or not shared:
                pending.append((name, root))
    return dict(sorted(found.items()))


def hashes(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}


def _root(module: str) -> Path | None:
    """The folder on the import path that a module is found in."""
    if module.partition(".")[0] == _PACKAGE.name:
        return _PACKAGE.parent
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file).parents[module.count(".") + (Path(file).stem == "__init__")]
    return next((Path(folder) for folder in sys.path if module and _file(module, Path(folder))), None)


def _file(module: str, root: Path) -> Path | None:
    base = root.joinpath(*module.split("."))
    return next((path for path in (base / "__init__.py", base.with_name(f"{base.name}.py")) if path.is_file()), None)


@functools.cache
def _imports(path: Path, modified: int, package: str) -> list[str]:
    try:
        return list(_names(ast.parse(path.read_bytes()).body, package))
    except SyntaxError:
        return []  # Importing it says what is wrong.


def _names(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, [parent, node.module]))
            yield from filter(None, [base, *(f"{base}.{alias.name}" for alias in node.names)])
        elif not isinstance(node, ast.expr) and getattr(getattr(node, "test", None), "id", None) != "TYPE_CHECKING":
            yield from _names(ast.iter_child_nodes(node), package)
