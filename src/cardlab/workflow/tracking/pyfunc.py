"""The code of a logged MLflow model. MLflow stores this file beside the agent, and runs it on loading.

A model plays with the code that it carries. Python holds one module of each name, so the agent
plays in a process of its own, unless the installed cardlab is that code and all of it.
This file must load where cardlab is not installed.
"""

import contextlib
import hashlib
import importlib.util
import inspect
import json
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PyFuncModel, PythonModel
from pandas.api.types import is_list_like

try:
    from cardlab import CardlabError
except ImportError:
    CardlabError = ValueError  # type: ignore[assignment,misc]

# What the user's modules print must not get among the replies.
_CHILD = """
import json, os, sys
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.path[:], agent, imports = json.loads(sys.stdin.readline())
from cardlab.agents.player import serve
serve(agent, imports, sys.stdin, replies)
"""


class Refusal(CardlabError, MlflowException):
    """Python callers catch the first, and MLflow's server answers the second with its message."""

    def __init__(self, message: str) -> None:
        MlflowException.__init__(self, message, error_code=1000)  # INVALID_PARAMETER_VALUE


class Player(PythonModel):
    """Answers positions of the bot protocol: a list or data frame of them, as objects or JSON text."""

    _skip_type_hint_validation = True  # MLflow makes an input schema of annotations, and positions fit none.

    def load_context(self, context: Any) -> None:
        code = json.loads(Path(context.artifacts["code"]).read_bytes())
        own = {path: text.encode(errors="surrogateescape") for path, text in code["files"].items()}
        cardlab = {path: own.pop(path) for path in list(own) if path.startswith("cardlab/")}
        spec = importlib.util.find_spec("cardlab")
        installed = bool(spec and spec.origin and _holds(Path(spec.origin).parents[1], cardlab))
        # What a script or notebook defines cannot be carried. It is used where it is, if it still plays as it did.
        if (spec and "__main__" in code["imports"]) or (installed and not code["imports"]):
            from cardlab.agents import player

            agent = player.open_agent(context.artifacts["agent"])
            self._ask = lambda position: player.reply(agent, position)
        else:
            own |= {path: _find(path, digest) for path, digest in code["withheld"].items()}
            self._ask = _Process(context.artifacts["agent"], code["imports"], own, {} if installed else cardlab).ask

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        answers = []
        for position in _positions(_as_given(self, model_input)):
            try:
                text = position if isinstance(position, str) else json.dumps(position, default=_plain)
            except (TypeError, ValueError, RecursionError) as error:
                raise Refusal(f"the position is not valid JSON: {error}") from None
            answers.append(_checked(self._ask(text)))
        return answers


class _Process:
    """The agent, in a Python that finds the model's code before any other."""

    def __init__(self, agent: str, imports: list[str], own: dict[str, bytes], cardlab: dict[str, bytes]) -> None:
        folder = self._folder = tempfile.TemporaryDirectory(prefix="cardlab-model-")
        # Where the user's modules lie unchanged, they are used in place, beside any data that they read.
        homes = [str(place) for place in _places() if own and _holds(place, own)][:1]
        files = cardlab if homes else cardlab | own
        packages = {f"{parent}/__init__.py": b"" for path in files for parent in Path(path).parents[:-1]}
        for path, content in (packages | files | {"agent.npz": Path(agent).read_bytes()}).items():
            Path(folder.name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder.name, path).write_bytes(content)
        self._start = [[folder.name, *homes, *map(str, _places())], str(Path(folder.name, "agent.npz")), imports]
        # Numba caches by a file's path, so kernels of the unpacked cardlab would be of no use later.
        self._settings = {"NUMBA_CACHE_DIR": folder.name} if cardlab else {}
        self._lock, self._owner = threading.Lock(), 0
        self._open()

    def _open(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | self._settings,
            text=True,
            start_new_session=True,  # Ctrl-C is for the caller. The child ends when its input closes.
        )
        self._close = weakref.finalize(self, _end, self._child, os.getpid())
        _checked(self._exchange(self._start))

    def ask(self, position: str) -> dict[str, Any]:
        with self._lock:
            if self._owner != os.getpid():  # The child was lost, or belongs to the process that this one forked from.
                self._open()
            return self._exchange(position)

    def _exchange(self, request: Any) -> dict[str, Any]:
        assert self._child.stdin and self._child.stdout
        self._owner = 0  # After an interruption, the next request must not get this one's reply.
        try:
            with contextlib.suppress(BrokenPipeError):
                print(json.dumps(request), file=self._child.stdin, flush=True)
            if not (reply := self._child.stdout.readline()):
                raise MlflowException("the model's own code failed; its error is on standard error")
        except BaseException:
            self._close()
            raise
        self._owner = os.getpid()
        return json.loads(reply)


def _end(child: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError), child:
            child.kill()


def _places() -> list[Path]:
    return [Path(place).absolute() for place in (*sys.path, "")]


def _read(file: Path) -> bytes | None:
    return file.read_bytes().replace(b"\r\n", b"\n") if file.is_file() else None


def _holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    return all(_read(folder / path) == content for path, content in files.items())


def _find(path: str, digest: str) -> bytes:
    """A module of which the model has only the hash."""
    for place in _places():
        if (content := _read(place / path)) is not None and hashlib.sha256(content).hexdigest() == digest:
            return content
    raise Refusal(f"the model needs {path} as it was in training, and does not carry it; put that file on PYTHONPATH")


def _checked(answer: dict[str, Any]) -> dict[str, Any]:
    if "error" in answer:
        raise Refusal(answer["error"])
    return answer


def _as_given(model: Player, enforced: Any) -> Any:
    """The caller's input.

    MLflow drops each field that the signature lacks before it calls a model, and has no setting against that.
    A misspelt field would then change the answer. So the input is read from the call of `PyFuncModel.predict`.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code is not PyFuncModel.predict.__code__:
        frame = frame.f_back
    # A model of the user's may call this one directly, and then the outer call's input is not this one's.
    if frame and frame.f_locals["self"].unwrap_python_model() is model:
        return frame.f_locals["data"]
    return enforced


def _positions(data: Any) -> list[Any]:
    if isinstance(data, pd.DataFrame):
        return [_position(row) for row in data.to_dict("records")]
    if not isinstance(data, Mapping):
        return list(data) if is_list_like(data) else [data]
    # MLflow's server turns `instances` into a list for each field.
    if "game" in data and all(is_list_like(column) and len(column) == len(data["game"]) for column in data.values()):
        return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    return [data]


def _position(row: dict[Any, Any]) -> Any:
    """A data frame's row, without the NaN that fills its gaps and the floats and arrays that it makes."""
    plain = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in row.items()}
    present = {key: value for key, value in plain.items() if value is not None and value == value}
    if present.keys() == {0}:
        return present[0]
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in present.items()
    }


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


set_model(Player())
