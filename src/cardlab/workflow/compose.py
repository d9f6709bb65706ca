"""From Hydra overrides to checked configurations."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, cast

import hydra
import yaml
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cardlab.core import plugins
from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.core.settings import flatten
from cardlab.core.storage import read_yaml
from cardlab.workflow.schema import Config

MAX_TRIALS = 10_000

_NAMES = ("out", "agent.init", "agent.opponent", "tracking.experiment")  # keys whose values are taken as typed


class _UserFolder(SearchPathPlugin):
    folder: ClassVar[Path | None] = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder:
            search_path.append("user", f"file://{self.folder.resolve()}", SearchPathQuery("main"))


def conf_folder() -> Path:
    """The checkout's conf/ if the package runs from one, else the copy in the wheel."""
    package = Path(__file__).resolve().parents[1]
    checkout = package.parents[1] / "conf"
    return checkout if package.parent.name == "src" and (checkout / "config.yaml").exists() else package / "conf"


@contextlib.contextmanager
def hydra_session(config_dir: Path | None = None) -> Iterator[Any]:
    """Hydra on the project's configuration, and on the user's own folder beside it. Any other Hydra is set aside."""
    plugins.files_in(config_dir)
    if _UserFolder not in Plugins.instance().discover(SearchPathPlugin):
        Plugins.instance().register(_UserFolder)
    outer, _UserFolder.folder = GlobalHydra.instance().hydra, config_dir
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_dir(str(conf_folder()), version_base="1.3", job_name="cardlab"):
            yield GlobalHydra.instance().hydra
    finally:
        _UserFolder.folder, GlobalHydra.instance().hydra = None, outer


def to_config(composed: DictConfig) -> Config:
    return Config(_values(composed))


def _values(composed: DictConfig) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True, throw_on_missing=True))


def compose(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    return Config(raw(overrides, config_dir))


def raw(overrides: Sequence[str], config_dir: Path | None = None) -> dict[str, Any]:
    """The composed values, not yet checked."""
    overrides = [_quoted(override) for override in overrides]
    with hydra_session(config_dir):
        try:
            return _values(hydra.compose("config", overrides))
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise CardlabError(explain(error, overrides)) from None


def game_of(experiment: str) -> str | None:
    """The game that an experiment is for, if it names one."""
    path = conf_folder() / "experiment" / f"{experiment}.yaml"
    defaults = read_yaml(path).get("defaults", []) if path.exists() else []
    return next((entry["override /game"] for entry in defaults if "override /game" in entry), None)


def expand(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each trial of a sweep. The last one for a key counts."""
    choices: dict[str, list[str]] = {}
    for override in map(_parse, overrides):
        key = override.get_key_element()
        if override.is_sweep_override():
            if not override.is_discrete_sweep():
                raise CardlabError(f"{override.input_line}: a sweep takes a list of values or a range()")
            values = itertools.islice(override.sweep_string_iterator(), MAX_TRIALS + 1)
        else:
            values = iter([override.get_value_element_as_str()])  # type: ignore[assignment]
        choices[key] = [f"{key}={_bare(key, value)}" for value in values]
    if math.prod(map(len, choices.values())) > MAX_TRIALS:
        raise CardlabError(f"the sweep has more than the limit of {MAX_TRIALS:,} trials")
    return [list(trial) for trial in itertools.product(*choices.values())]


def read_override(override: str) -> tuple[str, Any]:
    parsed = _parse(override)
    if parsed.is_sweep_override():
        raise CardlabError(f"{override} lists several values; add -m to run a sweep")
    return parsed.key_or_group, parsed.value()


def _parse(override: str) -> Override:
    try:
        return OverridesParser.create().parse_overrides([_quoted(override)])[0]
    except HydraException as error:
        raise CardlabError(explain(error, [])) from None


def _quoted(override: str) -> str:
    """Keep a name as typed: Hydra would read `1e3` as a number, and has no place for many characters."""
    key, _, value = override.partition("=")
    if re.match(r"[+~]*hydra[./]sweeper", key):
        raise CardlabError(f"{shown(key)}: cardlab plans its sweeps itself; list the values, as in -m seed=0,1")
    if key.lstrip("+") not in _NAMES or value in ("", "null") or value[0] in "'\"" or "${" in value:
        return override
    names = [value] if re.search(r"[^\x00-\x7f]|[()=&;!~#\[\]]", value) else value.split(",")  # or a sweep over names
    quoted = (name if name == "null" else QuotedString(name, Quote.single).with_quotes() for name in names)
    return f"{key}={','.join(quoted)}"


def _bare(key: str, value: str) -> str:
    """Without quotes that `_quoted` would put back, since a run is named after its overrides."""
    return value[1:-1] if key in _NAMES and re.fullmatch(r"'[\w./:@+-]+'", value, re.ASCII) else value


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
