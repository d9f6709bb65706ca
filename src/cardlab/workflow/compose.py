"""From Hydra overrides to checked configurations."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cardlab.core import plugins
from cardlab.core.errors import CardlabError, suggest
from cardlab.core.settings import flatten
from cardlab.core.storage import read_yaml
from cardlab.workflow.schema import Config


def conf_folder() -> Path:
    """The checkout's conf/ if the package runs from one, else the copy in the wheel."""
    package = Path(__file__).resolve().parents[1]
    checkout = package.parents[1] / "conf"
    return checkout if package.parent.name == "src" and (checkout / "config.yaml").exists() else package / "conf"


@contextlib.contextmanager
def hydra_session(config_dir: Path | None = None) -> Iterator[Hydra]:
    """Hydra on the project's configuration, and on the user's own folder beside it."""
    plugins.files_in(config_dir)
    with hydra.initialize_config_dir(str(conf_folder()), version_base="1.3", job_name="cardlab"):
        instance = cast(Hydra, GlobalHydra.instance().hydra)
        if config_dir:
            loader: Any = instance.config_loader
            loader.get_search_path().append("user", f"file://{config_dir.resolve()}", SearchPathQuery("main"))
            loader.repository.initialize_sources(loader.get_search_path())
        yield instance


def to_config(composed: DictConfig) -> Config:
    return Config(cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)))


def compose(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    overrides = [_quoted(override) for override in overrides]
    with hydra_session(config_dir):
        try:
            return to_config(hydra.compose("config", overrides))
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise CardlabError(explain(error, overrides)) from None


def game_of(experiment: str) -> str | None:
    """The game that an experiment is for, if it names one."""
    path = conf_folder() / "experiment" / f"{experiment}.yaml"
    defaults = read_yaml(path).get("defaults", []) if path.exists() else []
    return next((entry["override /game"] for entry in defaults if "override /game" in entry), None)


def expand(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each trial of a sweep."""
    try:
        parsed = OverridesParser.create().parse_overrides([_quoted(override) for override in overrides])
        return BasicSweeper.split_arguments(parsed, None)[0]
    except HydraException as error:
        raise CardlabError(explain(error, [])) from None


def _quoted(override: str) -> str:
    """Let a path hold letters and brackets that Hydra's grammar has no place for."""
    key, _, value = override.partition("=")
    if key in ("out", "agent.init", "agent.opponent") and re.search(r"[^\x00-\x7f]|[()=&;!~#]", value):
        return override if value[0] in "'\"" else f"{key}='" + value.replace("'", "\\'") + "'"
    return override


def explain(error: Exception, overrides: Sequence[str]) -> str:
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
    if sweep := re.match(r"Ambiguous value for argument '(.+)'", message):
        return f"{sweep[1]} lists several values; add -m to run a sweep"
    if override := getattr(error, "override", None):
        return f"cannot read the override {override!r}; write key=value, and quote a value with odd characters"
    return " ".join(message.splitlines()[:3])
