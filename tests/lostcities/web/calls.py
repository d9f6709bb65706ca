"""Calling the table's routes in this process."""

import base64
import json
from pathlib import Path

from fastapi.testclient import TestClient

import cardlab
from cardlab.web.app import create_app
from tests.helpers import DATA

SAVED = json.loads((DATA / "v1" / "game.json").read_text())


def connect():
    """A newly started server on the test's own folder of games."""
    app = create_app(cardlab.load("champion+search"), Path("games").resolve())
    return TestClient(app, base_url="http://127.0.0.1:8765")


def as_upload(content):
    """The request that loads a log, or a saved game's fields."""
    text = content if isinstance(content, str) else json.dumps(content)
    return {"name": "file", "content": base64.b64encode(text.encode()).decode()}


def upload(client, content):
    return client.post("/api/games/upload", json=as_upload(content))


def post(client, view, what, **body):
    return client.post(f"/api/games/{view['name']}/{what}", json={"at": view["at"], **body})


def log_of(client, view):
    return client.get(f"/api/games/{view['name']}/log").text
