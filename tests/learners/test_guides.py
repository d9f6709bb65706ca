"""The guides to extending cardlab: their files are saved, their Python is run, and their commands are tried."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.docs.pages import code, shell_lines
from tests.helpers import QUICK, ROOT

GUIDES = ROOT / "docs" / "guides"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [GUIDES / "extending.md", *sorted(GUIDES.glob("extending/*.md"))], ids=lambda p: p.stem
)
def test_the_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("examples").symlink_to(ROOT / "examples")
    for name, content in re.findall(
        r"`([\w/]+\.(?:py|yaml))`:\n\n```\w+\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    blocks, commands = code(page, "python"), [line for line in shell_lines(page) if line.startswith("cardlab ")]
    assert blocks or commands
    exec("\n".join(blocks), {})
    for _, *arguments in map(shlex.split, commands):
        status, _, err = cli(*arguments, *(QUICK if arguments[0] == "train" else ["--deals", 20]))
        assert status == 0, err
