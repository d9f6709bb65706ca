"""The table's FastAPI app: a frame, with a tab for each game whose plugin serves a page."""

import mimetypes
from pathlib import Path
from typing import Annotated, Any, Protocol, runtime_checkable

from fastapi import APIRouter, Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator
from starlette.exceptions import HTTPException

from cardlab import games
from cardlab.agents.base import Agent
from cardlab.agents.protocol import MAX_DEPTH
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError, printable, shown
from cardlab.web.frame import frame
from cardlab.web.guard import Guard

# Windows lets any program change what these mean, and a browser refuses a script sent as plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def _plain(value: Any, depth: int = 0) -> Any:
    """Refuse what JSON's parser lets through but no route can handle: deep nesting, and half of a character."""
    if depth > MAX_DEPTH:
        raise CardlabError(f"the request is nested too deeply: the limit is {MAX_DEPTH} levels")
    if isinstance(value, str) and value.encode(errors="ignore").decode() != value:
        raise CardlabError(f"{shown(value)} is not Unicode text: it holds half of a surrogate pair")
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _plain(part, depth + 1)
    return value


Json = Annotated[dict[str, Any], AfterValidator(_plain), Body()]
"""The body of a request whose fields the route reads for itself."""


class RequestBody(BaseModel):
    """The base of the models by which FastAPI checks a request's fields."""

    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _check_plain(cls, body: Any) -> Any:
        return _plain(body)


@runtime_checkable
class ServesPage(Protocol):
    web_package: str  # holds static/, and templates/tab.html if the game has a tab of its own

    def page(self, folder: Path, agent: Agent | None) -> APIRouter:
        """The game's routes. It keeps its files in `folder`, and `agent` is the one that the user named."""


def create_app(agent: Agent, folder: Path) -> FastAPI:
    """`agent` takes the first tab whose game it plays. Games are saved in `folder`."""
    pages = {name: plugin for name, plugin in catalogue.plugins().items() if isinstance(plugin, ServesPage)}
    home = next((name for name in pages if agent.plays(games.find(name)())), None)
    if home is None:
        raise CardlabError(f"{agent.name} plays none of the table's games, which are {', '.join(pages)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CardlabError(f"cannot save games in {folder}: {error.strerror}; give another --games folder") from None
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)

    app = FastAPI(title="cardlab", docs_url=None, redoc_url=None, openapi_url=None)  # Those pages load outside assets.
    app.add_middleware(Guard)
    for name, plugin in pages.items():
        app.include_router(plugin.page(folder, agent if name == home else None))
    packages = {name: plugin.web_package for name, plugin in pages.items()}
    index = frame(packages)
    for path in ("/", "/index.html"):
        app.add_api_route(path, lambda: HTMLResponse(index), methods=["GET", "HEAD"])
    app.mount("/", StaticFiles(packages=[(package, "static") for package in (__package__, *packages.values())]))
    for kind in (CardlabError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(_: Request, error: Any) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": printable(error.detail)}, error.status_code)
    cause = str(error) if isinstance(error, CardlabError) else _describe(error.errors()[0])
    return JSONResponse({"error": printable(cause)}, 400)


def _describe(problem: dict[str, Any]) -> str:
    """One of pydantic's findings as a sentence that names the field."""
    if isinstance(own := problem.get("ctx", {}).get("error"), CardlabError):
        return str(own)
    field = ".".join(map(str, problem["loc"][1:]))[:100]
    if not field or problem["type"] == "json_invalid":
        return "the request must be a JSON object"
    return f"{field}: {problem['msg'][0].lower()}{problem['msg'][1:]}"
