"""Positions as people type them, turned into the bot protocol's. Each game reads its own fields."""

import json
import re
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import yaml

from cardlab.agents.protocol import MAX_DEPTH, unique_keys
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError
from cardlab.core.text import decode, tidy

NOTHING = ("", "none", "null", "~", "-", "empty")

IDEA = "own idea"  # Under this key, which nobody can type, a game's reader passes on a move to be valued.

_TOO_DEEP = f"the position is nested too deeply: the limit is {MAX_DEPTH} levels"


@runtime_checkable
class ReadsFields(Protocol):
    def typed(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A position as a person typed it, in the bot protocol."""


@runtime_checkable
class ReadsLogs(Protocol):
    def log(self, text: str) -> dict[str, Any] | None:
        """The position at the end of a game that is written down, or None if the text is no such log."""


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, and refuses a repeated key, which YAML would let win in silence."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return unique_keys([(str(self.construct_object(k)), self.construct_object(v, deep)) for k, v in node.value])

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise CardlabError("a position cannot hold YAML aliases")
        return super().compose_node(parent, index)


def read(content: bytes) -> dict[str, Any]:
    """The position in a JSON or YAML file, or at the end of a game that is written down in it."""
    text = decode(content).translate(str.maketrans("“”‘’\xa0\t", "\"\"''  ", "\0"))
    for plugin in catalogue.plugins().values():
        if isinstance(plugin, ReadsLogs) and (position := plugin.log(text)):
            return position
    text = re.sub(r"(?m)^(```|//).*", "", text)  # a pasted code fence, or a comment in JSON
    try:
        try:
            fields = json.loads(text, object_pairs_hook=unique_keys)
        except json.JSONDecodeError:
            fields = yaml.load(text, _Loader)
    except RecursionError:
        raise CardlabError(_TOO_DEEP) from None
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, CardlabError):
            raise
        raise CardlabError(f"the position is neither JSON nor YAML: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(fields, dict):
        raise CardlabError("a position needs fields such as `hand: G5 G9 Rx ...`, one on each line")
    return normalise(fields)


def normalise(fields: Mapping[str, Any]) -> dict[str, Any]:
    plain = unique_keys([(re.sub(r"[ -]", "_", tidy(str(key)).lower()), _plain(v)) for key, v in fields.items()])
    position = {key: value for key, value in plain.items() if tidy(str(value)).lower() not in NOTHING}
    marked = (name for name, plugin in catalogue.plugins().items() if position.keys() & plugin.telling_fields)
    typed = str(position.get("game", next(marked, catalogue.default_game())))
    game = next((name for name in catalogue.PLUGINS if _letters(name) == _letters(typed)), typed)
    plugin = catalogue.plugins().get(game)
    return (plugin.typed if isinstance(plugin, ReadsFields) else _whole_numbers)(position | {"game": game})


def whole_number(value: Any) -> Any:
    """As an integer if it is written as one, and otherwise as it is."""
    text = tidy(str(value))
    return int(float(text)) if re.fullmatch(r"[+-]?[0-9]{1,9}(\.0*)?", text) else value


def _whole_numbers(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: whole_number(value) for key, value in fields.items()}


def _letters(name: str) -> str:
    return re.sub(r"[ _-]", "", tidy(name).lower())


def _plain(value: Any, depth: int = 1) -> Any:
    if depth > MAX_DEPTH:
        raise CardlabError(_TOO_DEEP)
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    return [_plain(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value
