"""The bot protocol's server: one JSON object in, one out, and a bad line never stops it."""

import json
import math
import re
from typing import IO, Any

from cardlab.agents.base import Agent
from cardlab.core.errors import CardlabError, shown

MAX_LINE_BYTES = 1 << 16
MAX_DEPTH = 16

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def parse_line(line: bytes) -> Any:
    """JSON within the protocol's limits, which are checked before the parser sees it."""
    if len(line) > MAX_LINE_BYTES:
        raise CardlabError(f"the line is too long: the limit is {MAX_LINE_BYTES:,} bytes")
    try:
        text = line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CardlabError("the line is not UTF-8") from None
    depth = 0
    for token in _STRING_OR_BRACKET.findall(text):
        depth += (token in "[{") - (token in "]}")
        if depth > MAX_DEPTH:
            raise CardlabError(f"the line is nested too deeply: the limit is {MAX_DEPTH} levels")
    try:
        return json.loads(text, parse_constant=_finite, parse_float=_finite, object_pairs_hook=unique_keys)
    except ValueError as error:
        raise CardlabError(f"the line is not valid JSON: {error}") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{shown(text)} is not a finite number")
    return number


def unique_keys(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    content: dict[Any, Any] = {}
    for key, value in pairs:
        if key in content:
            raise CardlabError(f"{shown(key)} is given twice")
        content[key] = value
    return content


def answer(agent: Agent, line: bytes) -> dict[str, Any]:
    position = None
    try:
        position = parse_line(line)
        return agent.act(position)
    except CardlabError as error:
        echo = {"id": position["id"]} if isinstance(position, dict) and "id" in position else {}
        return {**echo, "error": str(error)}


def serve(agent: Agent, requests: IO[bytes], replies: IO[str]) -> None:
    while line := requests.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):  # Skip the rest of an over-long line without holding it.
            rest = requests.readline(MAX_LINE_BYTES) if len(line) > MAX_LINE_BYTES else b""
        print(json.dumps(answer(agent, line)), file=replies, flush=True)
