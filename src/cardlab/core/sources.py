"""Which source files a piece of work depends on, found by reading their imports."""

import ast
import functools
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

_PACKAGE = Path(__file__).parents[1]


def closure(modules: Iterable[str]) -> dict[str, Path]:
    """The files of these modules and of all that they import, libraries apart, by their relative paths."""
    found: dict[str, Path] = {}
    pending = [(module, root) for module in modules if (root := _root(module))]
    while pending:
        module, root = pending.pop()
        path = _file(module, root)
        if parent := module.rpartition(".")[0]:
            pending.append((parent, root))
        if path is None or (key := path.relative_to(root).as_posix()) in found:
            continue
        found[key] = path
        for name in imports(key, path.read_bytes()):
            if name.partition(".")[0] == module.partition(".")[0]:
                pending.append((name, root))
            elif not key.startswith(f"{_PACKAGE.name}/") and (home := _users_root(name)):
                pending.append((name, home))
    return dict(sorted(found.items()))


def needed(modules: Iterable[str], texts: Mapping[str, bytes]) -> dict[str, bytes]:
    """Those of the texts, by relative path, that these modules need.

    A package that only gathers its modules is not needed by them, so its other modules are not either.
    """
    found: dict[str, bytes] = {}

    def path_of(module: str) -> str | None:
        return next((path for path in paths_of(module) if path in texts), None)

    pending = [(module, True) for module in modules]
    while pending:
        module, used = pending.pop()
        if parent := module.rpartition(".")[0]:
            pending.append((parent, path_of(module) is None and used))  # What is no module is a name in its parent.
        if (path := path_of(module)) and path not in found and (used or not _only_gathers(texts[path])):
            found[path] = texts[path]
            pending += [(name, True) for name in imports(path, texts[path])]
    return dict(sorted(found.items()))


def importable(texts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The texts, and an empty `__init__.py` for each package that lacks one."""
    return {f"{parent}/__init__.py": b"" for path in texts for parent in PurePosixPath(path).parents[:-1]} | dict(texts)


def paths_of(module: str) -> tuple[str, str]:
    """The two relative paths that a module's file may have."""
    return f"{module.replace('.', '/')}/__init__.py", f"{module.replace('.', '/')}.py"


def read(path: Path) -> bytes:
    """A source file, with the same line ends on every system."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def matches(text: bytes | None, recorded: str) -> bool:
    """Whether a text from `read` has this hash, with either kind of line end."""
    return text is not None and recorded in (digest(text), digest(text.replace(b"\n", b"\r\n")))


def hashes(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: digest(path.read_bytes()) for name, path in files.items()}


def _root(module: str) -> Path | None:
    """The folder on the import path that a module is found in."""
    if module.partition(".")[0] == _PACKAGE.name:
        return _PACKAGE.parent
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file).parents[module.count(".") + (Path(file).stem == "__init__")]
    return next((Path(folder).absolute() for folder in sys.path if module and _file(module, Path(folder))), None)


def _users_root(module: str) -> Path | None:
    """The same, unless the module is cardlab's or a library's."""
    top = module.partition(".")[0]
    root = (
        None
        if top in (_PACKAGE.name, *sys.builtin_module_names)
        else _root(top) or _root(module) or _root(module.rpartition(".")[0])
    )
    if root is None or root.name in ("site-packages", "dist-packages"):
        return None
    return None if root.is_relative_to(sysconfig.get_path("stdlib")) else root


def _file(module: str, root: Path) -> Path | None:
    return next((root / path for path in paths_of(module) if (root / path).is_file()), None)


@functools.cache
def imports(path: str, text: bytes) -> list[str]:
    """The dotted names that a file imports. `from a import b` gives `a.b`, whether or not that is a module."""
    return list(_names(_statements(text), ".".join(path.split("/")[:-1])))


@functools.cache
def _only_gathers(text: bytes) -> bool:
    """Whether a file holds nothing but imports, a docstring, and names such as `__all__`."""
    return all(
        isinstance(node, ast.Import | ast.ImportFrom)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("__"))
        for node in _statements(text)
    )


def _statements(text: bytes) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (SyntaxError, ValueError):
        return []  # Importing it says what is wrong.


def _names(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, [parent, node.module]))
            yield from (f"{base}.{alias.name}" for alias in node.names if base)
        elif not isinstance(node, ast.expr) and getattr(getattr(node, "test", None), "id", None) != "TYPE_CHECKING":
            yield from _names(ast.iter_child_nodes(node), package)
