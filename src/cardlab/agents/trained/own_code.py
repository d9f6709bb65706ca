"""The user's modules that an agent needs in order to play: its game, observation and network, and their imports.

An agent file holds their hashes. Their text is kept in the run folder for MLflow, and is never run from there.
"""

import contextlib
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardlab.agents.trained.design import Design
from cardlab.core import settings, sources, storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game

FOLDER = "code"  # in a run folder
MODEL_FILE = "code.json"  # beside the agent file of an MLflow model
_MAX_SOURCE_BYTES = 1 << 26


@dataclass(frozen=True)
class OwnCode:
    imports: tuple[str, ...]  # the modules that define and register what the agent needs
    hashes: dict[str, str]  # of those and of all that they import, by relative path
    fingerprint: tuple[float, ...] | None = None  # see `TrainedAgent.fingerprint`
    in_agent_file: bool = True  # Before release 0.3, only the files beside an agent recorded its code.

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"([\w-]+/)*[\w-]+\.py", path) for path in self.hashes):
            raise CardlabError("its record of code names a file that is no module")

    @classmethod
    def now(cls, modules: Sequence[str], fingerprint: Sequence[float] | None = None) -> "OwnCode":
        hashes = {path: sources.digest(source) for path, source in user_code.source_of(modules).items()}
        return cls(tuple(modules), hashes, tuple(fingerprint) if fingerprint else None)

    @classmethod
    def from_meta(cls, stored: Any) -> "OwnCode":
        return settings.parse(cls, stored, "code.")

    def meta(self) -> dict[str, Any]:
        return {"imports": self.imports, "hashes": self.hashes, "fingerprint": self.fingerprint}

    def check(self, modules: Sequence[str]) -> None:
        """Refuse unless these modules, as this process has imported them, are the recorded ones."""
        imported = user_code.source_of(modules)
        if changed := [path for path, digest in self.hashes.items() if not sources.matches(imported.get(path), digest)]:
            names = ", ".join([path for path in changed if path in imported] or changed)
            raise CardlabError(
                f"{names} has changed since the agent was trained; restore the earlier code, which its run folder "
                f"keeps in {f'{FOLDER}/' if self.in_agent_file else 'provenance.json'}, or train again"
            )


def modules_of(game: Game, design: Design | None) -> list[str]:
    """The user's modules that define or register this game, its observation and the network."""
    keys = [("game", game.name), ("observation", game.name, str(game.options().get(game.observed_by)))]
    return user_code.modules_of([*keys, *([("network", design.name)] if design else [])])


def recorded_beside(agent_file: Path, modules: Sequence[str]) -> OwnCode:
    """For an agent file without a record of its own: what its run folder or its MLflow model recorded."""
    hashes, texts, named = _beside(agent_file)
    imported = user_code.source_of(modules)
    for imports in (modules, named):  # The configuration may have named another module than the one imported now.
        if paths := sources.needed(imports, imported | texts).keys() & hashes.keys():
            return OwnCode(tuple(imports), {path: hashes[path] for path in sorted(paths)}, in_agent_file=False)
    return OwnCode(tuple(modules), {}, in_agent_file=False)


def _beside(agent_file: Path) -> tuple[dict[str, str], dict[str, bytes], list[str]]:
    """The hashes and texts of the user's modules, rewards included, and the modules that the configuration named."""
    folder = agent_file.parent.parent if agent_file.parent.name == "snapshots" else agent_file.parent
    if folder == agent_file.parent and agent_file.name != "agent.npz":
        return {}, {}, []
    if (folder / MODEL_FILE).is_file():
        code = _mapping(storage.read_json(folder / MODEL_FILE))
        texts = {path: text for path, text in _encoded(code.get("files")).items() if not path.startswith("cardlab/")}
        hashes = {path: sources.digest(text) for path, text in texts.items()} | _mapping(code.get("withheld"))
        return hashes, texts, list(map(str, code.get("imports") or ()))
    if not all((folder / name).is_file() for name in ("provenance.json", "config.yaml")):
        return {}, {}, []
    record = _mapping(storage.read_json(folder / "provenance.json"))
    results = {name: folder / name for name in ("config.yaml", "agent.npz", "curves.json") if (folder / name).exists()}
    if len(results) == 3 and record.get("results") not in (
        None,
        sources.digest(repr(sources.hashes(results)).encode()),
    ):
        return {}, {}, []  # DVC has put another training's results beside the record.
    named = user_code.named_modules(_mapping(storage.read_yaml(folder / "config.yaml")))
    return _mapping(record.get("inputs")), _encoded(record.get("modules")), list(map(str, named.values()))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _encoded(texts: Any) -> dict[str, bytes]:
    return {path: str(text).encode(errors="surrogateescape") for path, text in _mapping(texts).items()}


def shareable(code: OwnCode, agent_file: Path) -> dict[str, bytes]:
    """The text of the recorded modules, wherever it is still to be had, without the helpers that git ignores."""
    imported, beside, ignored = user_code.source_of(code.imports), _beside(agent_file)[1], _ignored(code)
    found = {}
    for path, digest in code.hashes.items():
        kept = agent_file.parent / FOLDER / path
        texts = (
            imported.get(path),
            beside.get(path),
            storage.read_bytes(kept, _MAX_SOURCE_BYTES) if kept.is_file() else None,
        )
        if path not in ignored and (text := next((t for t in texts if sources.matches(t, digest)), None)) is not None:
            found[path] = text
    return found


def _ignored(code: OwnCode) -> set[str]:
    """The helper modules that git ignores, as it usually does a file of secrets."""
    files = sources.closure(code.imports)
    own = {path for module in code.imports for path in sources.paths_of(module)} & files.keys()
    # A module that is no longer imported is asked about where it would lie.
    root = next((files[path].parents[path.count("/")] for path in sorted(own)), Path.cwd())
    ignored = {path for path in {*code.hashes, *own} if _git_ignores(files.get(path, root / path))}
    return set() if own <= ignored else ignored - own  # In a folder that is ignored whole, no file is singled out.


def _git_ignores(file: Path) -> bool:
    with contextlib.suppress(OSError):  # There may be no git.
        command = ["git", "check-ignore", "--quiet", "--", file.name]
        return subprocess.run(command, cwd=file.parent, capture_output=True, check=False).returncode == 0
    return False


def keep(agent: Any, folder: Path) -> None:
    """Copy the modules of an agent that has just been trained into its run folder."""
    code = OwnCode.now(modules_of(agent.trained_on, agent.design))
    if code.hashes:
        for path, text in sources.importable(shareable(code, folder / "agent.npz")).items():
            storage.write_atomic(folder / FOLDER / path, text)
