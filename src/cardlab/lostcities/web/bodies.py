"""What the table's page sends in its requests."""

from typing import Annotated, Any

from pydantic import Base64Bytes, ConfigDict, Field

from cardlab.web.app import RequestBody


class NewGame(RequestBody):
    model_config = ConfigDict(extra="forbid")

    level: str = "full"
    suits: int = 5
    rounds: int = 1


class Upload(RequestBody):
    """A file comes as base64, so that its encoding is read here as `cardlab review` reads it."""

    name: str
    content: Annotated[Base64Bytes, Field(strict=False)]
    mine: bool = False  # whether this table's player made its moves, and not a friend


class Log(RequestBody):
    log: str


class Question(RequestBody):
    """Any position of the bot protocol, and perhaps a move to try in it."""

    position: dict[str, Any]
    move: dict[str, str] | None = None


class Change(RequestBody):
    at: str  # the name of the position that the page shows


class Move(Change):
    move: dict[str, str]


class NewLog(Change):
    log: str


class PlayOn(Change):
    turns: int | None = None  # how many of the game's turns are kept; by default all
    level: str | None = None  # by default the game's own
    move: dict[str, str] | None = None  # the player's next move, if they have tried one there
