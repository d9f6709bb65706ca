"""One server and one headless Chromium for all the tests of the real page."""

import os
import shutil
import socket
import threading

import pytest
import uvicorn

import cardlab
from cardlab.lostcities.coach import advice
from cardlab.lostcities.search.agent import Effort
from cardlab.web.app import create_app
from tests.helpers import wait_for

CHROMIUM = os.environ.get("CARDLAB_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its address and its folder. The coach looks at few deals."""
    folder = tmp_path_factory.mktemp("games")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(advice, "_EFFORT", Effort(turns=1, batch=16, least_prior=0.0, last_moves=6))
        app = create_app(cardlab.load("heuristic"), folder)
    running = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        wait_for(lambda: running.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/", folder
        running.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH or in CARDLAB_CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, server):
    """A tab of its own on an empty folder. A script's error or a request to another host fails the test."""
    address, folder = server
    for path in folder.glob("*.json"):
        path.unlink()
    context, problems = browser.new_context(base_url=address, reduced_motion="reduce"), []
    context.set_default_timeout(60_000)
    # Chromium can miss a request that is made just after interception is switched on, so it stays on throughout.
    context.route("**/no-such-address", lambda route: route.abort())
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert not problems
