"""Reading `key=value` overrides in Hydra's grammar, and expanding those of a sweep into its trials."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, RangeSweep, ValueType
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cardlab.core.errors import CardlabError, shown

MAX_TRIALS = 10_000
MAX_DEPTH = 20  # of brackets in a value; Hydra's parser is recursive

_NAMES = ("out", "agent.init", "agent.opponent", "tracking.experiment")  # keys whose values are taken as typed
_TOO_MANY = f"the sweep has more than the limit of {MAX_TRIALS:,} trials"


def read(override: str) -> tuple[str, Any]:
    """The key and the value of an override for a single run."""
    parsed = _parse(override)
    if not parsed.is_sweep_override():
        return parsed.key_or_group, parsed.value()
    if parsed.key_or_group in _NAMES:
        key, _, value = override.partition("=")
        raise CardlabError(
            f"{override} has a comma, which separates the values of a sweep; "
            f"write \"{key}='{value}'\" for one name, or add -m to run a sweep"
        )
    _choices(parsed)  # Advice to add -m would not help a sweep that cannot run.
    raise CardlabError(f"{override} lists several values; add -m to run a sweep")


def expand(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each trial of a sweep. The last one for a key counts."""
    choices: dict[str, list[str]] = {}
    for override in map(_parse, overrides):
        key = override.get_key_element()
        values = _choices(override) if override.is_sweep_override() else [override.get_value_element_as_str()]
        choices[key] = [key if override.value_type is None else f"{key}={_bare(key, value)}" for value in values]
    if math.prod(map(len, choices.values())) > MAX_TRIALS:
        raise CardlabError(_TOO_MANY)
    return [list(trial) for trial in itertools.product(*choices.values())]


def updated(values: Mapping[str, Any], changes: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A copy of nested `values` in which each dotted key has its new value. Interpolations stay text."""
    try:
        tree = OmegaConf.create(dict(values))
        for key, value in changes:
            OmegaConf.update(tree, key, value, merge=False)
    except (OmegaConfBaseException, TypeError, ValueError) as error:
        raise CardlabError(f"cannot apply the overrides: {str(error).splitlines()[0]}") from None
    return OmegaConf.to_container(tree)  # type: ignore[return-value]


def is_for_the_launcher(override: str) -> bool:
    return bool(re.match(r"[+~]*hydra[./]launcher\b", override))


def quoted(override: str) -> str:
    """Keep a name as typed: Hydra would read `1e3` as a number, and has no place for many characters."""
    key, _, value = override.partition("=")
    if key.lstrip("+") not in _NAMES or value in ("", "null") or value[0] in "'\"" or "${" in value:
        return override
    names = [value] if re.search(r"[^\x00-\x7f]|[()=&;!~#\[\]]", value) else value.split(",")  # or a sweep over names
    texts = (name if name == "null" else QuotedString(name, Quote.single).with_quotes() for name in names)
    return f"{key}={','.join(texts)}"


def _bare(key: str, value: str) -> str:
    """Without quotes that `quoted` would put back, since a run is named after its overrides."""
    return value[1:-1] if key in _NAMES and re.fullmatch(r"'[\w./:@+-]+'", value, re.ASCII) else value


def _parse(override: str) -> Override:
    key, _, value = override.partition("=")
    if re.match(r"[+~]*hydra[./]sweeper", key):
        raise CardlabError(
            f"{shown(key)}: cardlab plans its sweeps itself; list the values, as in -m seed=0,1, "
            "or tune with Optuna from Python, as examples/optuna/tune.py does"
        )
    if max(itertools.accumulate((c in "[{(") - (c in "]})") for c in value), default=0) > MAX_DEPTH:
        raise CardlabError(f"the value of {shown(key)} is nested too deeply; the limit is {MAX_DEPTH} levels")
    try:
        return OverridesParser.create().parse_overrides([quoted(override)])[0]
    except HydraException:
        advice = "write key=value, and quote a value with odd characters"
        if "range(" in value:
            advice = f"range() takes plain numbers, as in range(0,10), and a sweep has at most {MAX_TRIALS:,} trials"
        raise CardlabError(f"cannot read the override {override[:200]!r}; {advice}") from None


def _choices(sweep: Override) -> list[str]:
    """The values of one swept key. A range is counted first, since Hydra builds the whole of one to shuffle it."""
    if not sweep.is_discrete_sweep() or sweep.value_type == ValueType.GLOB_CHOICE_SWEEP:
        raise CardlabError(f"{sweep.input_line}: a sweep takes a list of values or a range()")
    if isinstance(numbers := sweep.value(), RangeSweep):
        if not numbers.step:
            raise CardlabError(f"{sweep.input_line}: the step of a range() cannot be 0")
        if len(list(itertools.islice(numbers.range(), MAX_TRIALS + 1))) > MAX_TRIALS:
            raise CardlabError(f"{sweep.input_line}: {_TOO_MANY}")
    if not (values := list(sweep.sweep_string_iterator())):
        raise CardlabError(f"{sweep.input_line} has no values")
    return values
