"""A round of each table in Firefox, which is driven over its own protocol, Marionette."""

import base64
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.helpers import wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="no Firefox on PATH")]

PREFERENCES = {
    "marionette.port": 0,
    "ui.prefersReducedMotion": 1,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "toolkit.telemetry.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
}


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self._read()  # its greeting
        self.ask("NewSession", timeouts={"implicit": 60_000})

    def _read(self):
        size = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(size)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._read()
        assert not error, error["message"]
        return result.get("value")

    def find(self, selector):
        """It waits for the element."""
        [element] = self.ask("FindElement", using="css selector", value=selector).values()
        return element

    def click(self, *selectors):
        for selector in selectors:
            self.ask("ElementClick", id=self.find(selector))

    def read(self, selector, name):
        return self.ask("ExecuteScript", script=f"return document.querySelector(arguments[0]).{name}", args=[selector])

    def photograph(self, title):
        if folder := os.environ.get("CARDLAB_SCREENSHOTS"):
            Path(folder, f"firefox-{title}.png").write_bytes(base64.b64decode(self.ask("TakeScreenshot", full=False)))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            port = profile / "MarionetteActivePort"
            wait_for(lambda: port.exists() and port.read_text(), process)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def play_a_round(firefox, address, title):
    """Always the first card, on its expedition if it may go there. A reload comes in the middle."""
    firefox.ask("Navigate", url=address)
    firefox.click("#new[open] #start")
    for move in range(100):
        firefox.find("[data-state=mine], [data-state=done]")
        turn = firefox.read("#lostcities", "dataset.turn")
        if firefox.read("#lostcities", "dataset.state") == "done":
            break
        if move == 12:
            firefox.ask("Refresh")
            firefox.click(f"[data-state=mine][data-turn='{turn}'] #hint")
            firefox.find("#advice")
            firefox.photograph(title)
        firefox.click("#hand-0")
        firefox.click(".pile.legal" if firefox.read("#hand-0", "matches('.dead')") else ".lane.legal", "#deck.legal")
        firefox.find(f"#lostcities:not([data-turn='{turn}'])")
    firefox.find("#summary[open] #open-review")
    assert move > 20 and firefox.read("#error", "hidden")


def test_a_round_at_the_served_table(firefox, server):
    play_a_round(firefox, server[0], "served")


def test_a_round_in_the_file_and_its_link(firefox, exported):
    play_a_round(firefox, exported, "file")
    score = firefox.read("#summary h2", "textContent").partition(", ")[2].rstrip(".")
    assert firefox.read(".unsaved", "hidden")
    firefox.click("#summary .share")
    firefox.find("#share-link")
    firefox.ask("Navigate", url=firefox.read("#share-link", "value"))
    firefox.find("#shared-game")
    assert score in firefox.read("#shared-game", "textContent")
