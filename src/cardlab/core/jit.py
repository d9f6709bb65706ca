"""Numba, with the project's options and a cache that cannot go stale.

Numba notices an edit only in a kernel's own file, not in the helpers it inlines. So each
kernel is cached in a folder named after a hash of its module and of all it imports from this
package, apart from the plumbing in core/. The folder is in the user's cache, which also serves a read-only install.
"""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.extending import register_jitable

from cardlab.core import sources
from cardlab.core.progress import say

F = TypeVar("F", bound=Callable[..., Any])

# Kernels only fill arrays they are given, so they run without Numba's allocator and its reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_PLUMBING = ("cardlab/__init__.py", "cardlab/core/")  # No kernel contains code or constants from these.

if vars(numba.config)["DISABLE_JIT"]:
    # Numba widens small integers and lets unsigned ones wrap. NumPy's scalars do neither, and would play other games.
    vars(numba.config)["DISABLE_JIT"] = False
    say("note: NUMBA_DISABLE_JIT is set aside, since cardlab's engines give the right results only when compiled.")


class _Locator(UserProvidedCacheLocator):
    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        """Numba's own name hashes the file's absolute path, so each clone and queued experiment would compile again."""
        return Path(py_file).parent.name


class _Storage(CompileResultCacheImpl):
    _locator_classes = [_Locator, *CompileResultCacheImpl._locator_classes]  # noqa: RUF012 - as Numba declares it


class _Cache(FunctionCache):
    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """A file that a crash left empty or cut short is forgotten, and its kernel is compiled again."""
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file may raise anything.
            self.flush()
            return None


def kernel(function: F, *, also: str = "", fastmath: bool = False) -> F:
    """Compile a function that Python calls. It releases the GIL.

    `also` names a further module whose code the kernel contains.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": fastmath, "no_cfunc_wrapper": True, **_OPTIONS}
    compiled = numba.njit(**options)(function)
    config: Any = numba.config
    previous = config.CACHE_DIR
    home = Path(previous or os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    config.CACHE_DIR = str(home / "cardlab" / "kernels" / _fingerprint(function.__module__, also))
    try:
        compiled._cache = _Cache(function)  # What `enable_caching` does; Numba has no public way to choose the class.
    except RuntimeError:
        pass  # Nowhere is writable: compile on each start.
    finally:
        config.CACHE_DIR = previous
    return cast(F, compiled)


class Portable:
    """A kernel that runs where its arrays are: on the CPU for NumPy's, and on a GPU for those of `learn/gpu/`.

    Its outer loop must be `for i in each(games)`, with rounds that do not depend on each other, since a
    GPU gives each round a thread of its own. Its first argument is an array with a row for each game.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        self.function, self.on_cpu = function, kernel(function)
        self.cache_folder: str | None = cast(Any, self.on_cpu).stats.cache_path
        PORTABLE.append(self)

    def __call__(self, games: Any, *others: Any) -> None:
        if isinstance(games, np.ndarray):
            self.on_cpu(games, *others)
        else:
            games.launch(self, games, *others)


PORTABLE: list[Portable] = []  # all that have been imported
each = range  # When a portable kernel is compiled for a GPU, this name stands for the thread's own round.


def portable(function: F) -> F:
    return cast(F, Portable(function))


def vectorised_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered, so that they use SIMD."""
    return kernel(function, fastmath=True)


def inline(function: F) -> F:
    """A helper that is compiled into the kernels that call it. From Python it is a plain function."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


@functools.cache
def _fingerprint(*modules: str) -> str:
    files = {name: path for name, path in sources.closure(modules).items() if not name.startswith(_PLUMBING)}
    return hashlib.sha256(repr(sources.hashes(files | {"options": Path(__file__)})).encode()).hexdigest()[:16]
