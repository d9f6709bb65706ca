"""Settings are frozen dataclasses that state their own ranges; `parse` checks user input against them."""

import dataclasses
import functools
import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from cardlab.core.errors import CardlabError, shown, suggest

T = TypeVar("T")


def bounded(default: Any, **bounds: float) -> Any:
    """A dataclass field within bounds, named as in pydantic: `ge`, `gt`, `le`, `lt`."""
    return dataclasses.field(default=default, metadata=bounds)


def parse(kind: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    """Build the dataclass `kind`, or name the first key that is unknown, mistyped or out of range."""
    from pydantic import ValidationError

    if not isinstance(values, Mapping):
        raise CardlabError(f"{prefix.rstrip('.') or 'settings'} must be a mapping, not {shown(values)}")
    types = {field.name: field.type for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for key, value in values.items():
        if key not in types:
            raise CardlabError(f"unknown key {prefix}{key}; {suggest(key, types)}")
        if isinstance(value, bool) and "bool" not in str(types[key]):  # Pydantic takes true for Literal[1].
            raise CardlabError(f"{prefix}{key} must be a value other than true or false")
    # People write budgets as 1e6. JSON mode is strict about types, yet takes lists for tuples.
    whole = {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in values.items()}
    try:
        return _adapter(cast(type, kind)).validate_json(json.dumps(whole, default=_plain), strict=True)
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise CardlabError(problem["msg"].removeprefix("Value error, ")) from None
        key = str(problem["loc"][0])
        if key not in values:
            raise CardlabError(f"{prefix}{key} is missing") from None
        reason = re.sub(r"^\w+ should", "must", problem["msg"])
        raise CardlabError(f"{prefix}{key} {reason}, not {shown(values[key])}") from None


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"agent": {"steps": 1}} as {"agent.steps": 1}."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


@functools.cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
