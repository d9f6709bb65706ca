import pytest

import cardlab
from cardlab.lostcities.export.page import export_page


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """The address of the champion's page."""
    export_page(cardlab.load("champion"), path := tmp_path_factory.mktemp("page") / "lost cities.html")
    return path.as_uri()


@pytest.fixture
def visitor(browser):
    """Opens an address in a browser of its own. A script's error, or a request for more than a page, fails the test."""
    contexts, problems = [], []

    def visit(address, before="", **options):
        contexts.append(context := browser.new_context(reduced_motion="reduce", **options))
        context.set_default_timeout(60_000)
        context.add_init_script(before)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        context.on("console", lambda message: message.type == "error" and problems.append(message.text[:200]))
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems
