"""From Hydra overrides to checked configurations."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, cast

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
from cardlab.core.storage import read_yaml
from cardlab.workflow.config.overrides import is_for_the_launcher, quoted, read
from cardlab.workflow.config.schema import Config

_OVERLAYS = ("experiment", "observation", "network", "budget")  # the groups that lie over a game's recipe


class _UserFolder(SearchPathPlugin):
    folder: ClassVar[Path | None] = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder:
            search_path.append("user", f"file://{self.folder.resolve()}", SearchPathQuery("main"))


def conf_folder() -> Path:
    """The checkout's conf/ if the package runs from one, else the copy in the wheel."""
    package = Path(__file__).resolve().parents[2]
    checkout = package.parents[1] / "conf"
    return checkout if package.parent.name == "src" and (checkout / "config.yaml").exists() else package / "conf"


@contextlib.contextmanager
def _hydra_session(config_dir: Path | None = None) -> Iterator[None]:
    """Hydra on the project's configuration, and on the user's own folder beside it. Any other Hydra is set aside."""
    user_code.files_in(config_dir)
    if _UserFolder not in Plugins.instance().discover(SearchPathPlugin):
        Plugins.instance().register(_UserFolder)
    outer, _UserFolder.folder = GlobalHydra.instance().hydra, config_dir
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_dir(str(conf_folder()), version_base="1.3", job_name="cardlab"):
            yield
    finally:
        _UserFolder.folder, GlobalHydra.instance().hydra = None, outer


def compose(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    """One run's configuration. A warm start gets gentler values for the keys that the user has not given."""
    values, given = raw(overrides, config_dir)
    config = Config(values, given=given)
    if config.is_warm_start:
        gentle = config.agent.for_a_warm_start()
        config.change_agent({key: value for key, value in gentle.items() if f"agent.{key}" not in given})
    return config


def raw(overrides: Sequence[str], config_dir: Path | None = None) -> tuple[dict[str, Any], set[str]]:
    """The composed values, not yet checked, and the dotted keys that an override or an overlay's file sets."""
    overrides = [override for override in overrides if not is_for_the_launcher(override)]
    given = set(flatten(dict(map(read, overrides))))
    overrides = list(map(quoted, overrides))
    with _hydra_session(config_dir):
        try:
            composed = hydra.compose("config", overrides, return_hydra_config=True)
            choices = composed.hydra.runtime.choices
            files = [f"{group}/{choices[group]}" for group in _OVERLAYS if choices.get(group)]
            values = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
            content = cast(dict[str, Any], OmegaConf.to_container(values, resolve=True, throw_on_missing=True))
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise CardlabError(_explain(error, overrides)) from None
        except RecursionError:
            raise CardlabError("a value in a configuration file is nested too deeply") from None
    return content, given | _keys_in(files, [conf_folder(), *filter(None, [config_dir])])


def _keys_in(files: Iterable[str], folders: Sequence[Path]) -> set[str]:
    """The dotted keys that these configuration files set, with those of the files that they extend."""
    keys: set[str] = set()
    for name in files:
        paths = (folder / f"{name.removesuffix('.yaml')}.yaml" for folder in folders)
        content = next((read_yaml(path) for path in paths if path.is_file()), None) or {}
        bases = [entry for entry in content.pop("defaults", []) if isinstance(entry, str) and entry != "_self_"]
        group = name.rpartition("/")[0]
        keys |= {*flatten(content), *_keys_in((b[1:] if b[0] == "/" else f"{group}/{b}" for b in bases), folders)}
    return keys


def game_of(experiment: str) -> str | None:
    """The game that an experiment is for, if it names one."""
    path = conf_folder() / "experiment" / f"{experiment}.yaml"
    defaults = read_yaml(path).get("defaults", []) if path.exists() else []
    return next((entry["override /game"] for entry in defaults if "override /game" in entry), None)


def _explain(error: Exception, overrides: Sequence[str]) -> str:
    """Hydra's message in a line, without its advice to append unknown keys with `+`."""
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, choice = error.missing_cfg_file.rpartition("/")
        return f"unknown {group} {choice!r}; {suggest(choice, error.options)}"
    if unknown := re.match(r"Could not override '([^']+)'", message):
        groups = [override for override in overrides if re.match(r"(game|agent|reward|experiment)=", override)]
        known = flatten(cast(Any, OmegaConf.to_container(hydra.compose("config", groups))))
        context = f"game={known['game.name']} agent={known['agent.name']}"
        key = unknown[1]
        if key.startswith("reward."):
            return f"unknown key {key}; a reward's values are under reward_options: {key.replace('.', '_options.', 1)}"
        return f"unknown key {key} for {context}; {suggest(key, [*known, 'experiment'])}"
    return " ".join(message.splitlines()[:3])
