"""The table's FastAPI app."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cardlab.agents.base import Agent
from cardlab.coach.advice import judge
from cardlab.errors import CardlabError
from cardlab.loading import load_agent
from cardlab.web import blackjack, lostcities
from cardlab.web.guard import Guard
from cardlab.web.levels import levels


def create_app(agent: Agent, folder: Path) -> FastAPI:
    """`agent` takes the tab of its own game. The champion is always the coach. Games are saved in `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CardlabError(f"cannot save games in {folder}: {error.strerror}; give another --games folder") from None
    champion = load_agent("champion+search")
    plays_blackjack = agent.game_name == "blackjack" or agent.name == "optimal"

    app = FastAPI(title="cardlab", docs_url=None, redoc_url=None, openapi_url=None)  # Those pages load outside assets.
    app.add_middleware(Guard)
    app.include_router(lostcities.routes(folder, levels(champion if plays_blackjack else agent), judge(champion)))
    app.include_router(blackjack.routes(folder, agent if plays_blackjack else None))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for kind in (CardlabError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(_: Request, error: Any) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    return JSONResponse(
        {"error": str(error) if isinstance(error, CardlabError) else "the request must be a JSON object"}, 400
    )
