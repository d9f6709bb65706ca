"""From Hydra overrides to checked configurations."""

import contextlib
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, cast

import hydra
import yaml
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cardlab.core import user_code
from cardlab.core.errors import CardlabError, suggest
from cardlab.core.settings import flatten
from cardlab.core.storage import read_yaml, write_atomic
from cardlab.workflow.config.overrides import is_for_the_launcher, quoted, read
from cardlab.workflow.config.schema import Config

REPLACEABLE = ("kuhn", "leduc")
_OVERLAYS = ("experiment", "observation", "network", "budget")  # the groups that lie over a game's recipe


class _UserFolders(SearchPathPlugin):
    before: ClassVar[list[Path]] = []  # Hydra takes a file from the first folder that has it.
    after: ClassVar[list[Path]] = []

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for add, folders in ((search_path.prepend, self.before), (search_path.append, self.after)):
            for folder in folders:
                add("user", f"file://{folder.resolve()}", SearchPathQuery("main"))


class _Composed(NamedTuple):
    values: dict[str, Any]  # not yet checked
    given: set[str]  # the dotted keys that an override or an overlay's file sets
    is_smoke_test: bool
    has_reward: bool  # whether anything but config.yaml chose the reward


def conf_folder() -> Path:
    """The checkout's conf/ if the package runs from one, else the copy in the wheel."""
    package = Path(__file__).resolve().parents[2]
    checkout = package.parents[1] / "conf"
    return checkout if package.parent.name == "src" and (checkout / "config.yaml").exists() else package / "conf"


@contextlib.contextmanager
def _hydra_session(config_dir: Path | None = None) -> Iterator[list[Path]]:
    """Hydra on the project's configuration and the user's own. Any other Hydra is set aside. Yields its folders."""
    user_code.files_in(config_dir)  # It refuses broken YAML by name, and makes the modules importable.
    if _UserFolders not in Plugins.instance().discover(SearchPathPlugin):
        Plugins.instance().register(_UserFolders)
    outer = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    with tempfile.TemporaryDirectory() as scratch:
        _UserFolders.before = _replacing_games(config_dir, Path(scratch)) if config_dir else []
        _UserFolders.after = [config_dir] if config_dir else []
        try:
            with hydra.initialize_config_dir(str(conf_folder()), version_base="1.3", job_name="cardlab"):
                yield [*_UserFolders.before, conf_folder(), *_UserFolders.after]
        finally:
            _UserFolders.before, _UserFolders.after, GlobalHydra.instance().hydra = [], [], outer


def _replacing_games(config_dir: Path, scratch: Path) -> list[Path]:
    """A folder with the user's own game in the place of a built-in one, which loses its recipes too."""
    replaced = [game for game in REPLACEABLE if (config_dir / "game" / f"{game}.yaml").is_file()]
    for game in replaced:
        recipes = (path.relative_to(conf_folder()) for path in conf_folder().glob(f"tuning/{game}_*.yaml"))
        for name in (Path("game", f"{game}.yaml"), *recipes):
            own = config_dir / name
            write_atomic(scratch / name, own.read_bytes() if own.is_file() else "# @package _global_\n")
    return [scratch] if replaced else []


def compose(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    """One run's configuration. A warm start and a smoke test change only keys that the user has not given."""
    values, given, is_smoke_test, has_reward = _compose(overrides, config_dir)
    config = Config(values, given=given, has_reward=has_reward)
    changes: dict[str, Any] = config.agent.for_a_warm_start() if config.is_warm_start else {}
    if is_smoke_test:
        changes |= config.agent.for_a_smoke_test()
    config.change_agent({key: value for key, value in changes.items() if f"agent.{key}" not in given})
    return config


def raw(overrides: Sequence[str], config_dir: Path | None = None) -> tuple[dict[str, Any], set[str]]:
    """The composed values, not yet checked, and the dotted keys that an override or an overlay's file sets."""
    return _compose(overrides, config_dir)[:2]


def _compose(overrides: Sequence[str], config_dir: Path | None) -> _Composed:
    overrides = [override for override in overrides if not is_for_the_launcher(override)]
    given = set(flatten(dict(map(read, overrides))))
    overrides = list(map(quoted, overrides))
    with _hydra_session(config_dir) as folders:
        _check_choices(overrides, folders)
        try:
            composed = hydra.compose("config", overrides, return_hydra_config=True)
            choices = composed.hydra.runtime.choices
            values = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
            content = cast(dict[str, Any], OmegaConf.to_container(values, resolve=True, throw_on_missing=True))
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise CardlabError(_explain(error, overrides)) from None
        except RecursionError:
            raise CardlabError("a value in a configuration file is nested too deeply") from None

        def set_by(*groups: str) -> dict[str, Any]:
            return _set_by([f"{group}/{choices[group]}" for group in groups if choices.get(group)], folders)

        overlays, game, learner = set_by(*_OVERLAYS), set_by("game"), set_by("agent")
        if "agent" in given and game.get("override /agent") != choices.get("agent"):
            # A game's file tunes the game's own learner. Another learner takes only those values that it has keys for.
            listed = (
                given | overlays.keys() | set_by("tuning").keys() | {f"agent.{key}" for key in learner} | {*learner}
            )
            for key in game.keys() - listed:
                if key.startswith("agent."):
                    content["agent"].pop(key.removeprefix("agent."), None)
    has_reward = any(key.removeprefix("override /").startswith("reward") for key in game | overlays)
    given |= {key for key in overlays if not key.startswith("override ")}
    return _Composed(content, given, choices.get("experiment") == "smoke", has_reward)


def _check_choices(overrides: Sequence[str], folders: Sequence[Path]) -> None:
    """Hydra fails with a traceback if a group's choice reads as a number, a flag or null."""
    for override in overrides:
        key, value = read(override)
        is_group = any((folder / key).is_dir() for folder in folders)
        if is_group and not isinstance(value, str | list | dict) and (value is not None or override[0] != "~"):
            raise CardlabError(
                f"{override}: {key} takes the name of a file in conf/{key}; leave it out for the default"
            )


def _set_by(files: Iterable[str], folders: Sequence[Path]) -> dict[str, Any]:
    """The dotted keys that these files set and their choices of groups, with those of the files that they extend."""
    found: dict[str, Any] = {}
    for name in files:
        paths = (folder / f"{name.removesuffix('.yaml')}.yaml" for folder in folders)
        content = next((read_yaml(path) for path in paths if path.is_file()), None) or {}
        defaults, group = content.pop("defaults", []), name.rpartition("/")[0]
        bases = [entry for entry in defaults if isinstance(entry, str) and entry != "_self_"]
        found |= _set_by((base[1:] if base[0] == "/" else f"{group}/{base}" for base in bases), folders)
        found |= {k: v for entry in defaults if isinstance(entry, dict) for k, v in entry.items() if "override " in k}
        found |= flatten(content)
    return found


def _explain(error: Exception, overrides: Sequence[str]) -> str:
    """Hydra's message in a line, without its advice to append unknown keys with `+`."""
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, choice = error.missing_cfg_file.rpartition("/")
        own = f" (one of your own needs the file {group}/{choice}.yaml in --config-dir)" * (group in ("game", "agent"))
        return f"unknown {group} {choice!r}; {suggest(choice, error.options)}{own}"
    if misplaced := re.match(r"In '(game/[^']+)': Could not override '\w+@game", message):
        return f"{misplaced[1]}.yaml lacks the first line `# @package _global_`"
    if unknown := re.match(r"Could not override '([^']+)'", message):
        groups = [override for override in overrides if re.match(r"(game|agent|reward|experiment)=", override)]
        known = flatten(cast(Any, OmegaConf.to_container(hydra.compose("config", groups))))
        context = f"game={known.get('game.name')} agent={known.get('agent.name')}"
        key = unknown[1]
        if key.startswith("reward."):
            return f"unknown key {key}; a reward's values are under reward_options: {key.replace('.', '_options.', 1)}"
        group = key.partition(".")[0]
        own = f" (a key of your own must be listed in the {group}'s file)" * (f"{group}.module" in known)
        return f"unknown key {key} for {context}; {suggest(key, [*known, 'experiment'])}{own}"
    return " ".join(message.splitlines()[:3])
