"""The references list the commands, flags, keys and choices that there are, and no others."""

import re

import pytest
import yaml

from cardlab.cli.parser import parse
from cardlab.core.settings import flatten
from tests.helpers import ROOT


def rows(page):
    """The text of each table row, under the first word of its first cell."""
    text = (ROOT / "docs" / "reference" / page).read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `([\w.]+)[^|]*\| (.*)", text, re.MULTILINE))


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text)) - {"--help", "--config-dir"}


@pytest.fixture
def help_of(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")

    def printed(*command):
        with pytest.raises(SystemExit):
            parse([*command, "--help"])
        return capsys.readouterr().out

    return printed


def test_every_command_is_listed_with_its_flags(help_of):
    listed = {name: flags(row.rpartition(" | ")[2]) for name, row in rows("commands.md").items() if name.islower()}
    names = re.findall(r"^    (\w+) ", help_of(), re.MULTILINE)
    assert listed == {name: flags(" ".join(re.findall(r"^  -.*?(?=  |$)", help_of(name), re.M))) for name in names}


def test_every_key_of_a_run_is_listed_with_its_default():
    config = yaml.safe_load((ROOT / "conf" / "config.yaml").read_text(encoding="utf-8"))
    defaults = flatten({key: value for key, value in config.items() if key not in ("defaults", "hydra", "modules")})
    listed = rows("configuration.md")
    assert {key: yaml.safe_load(listed[key].partition(" | ")[0]) for key in defaults} == defaults


@pytest.mark.parametrize("group", ["game", "agent", "reward", "experiment"])
def test_every_choice_of_a_group_is_listed(group):
    text = (ROOT / "docs" / "reference" / "configuration.md").read_text(encoding="utf-8")
    assert not [path.stem for path in (ROOT / "conf" / group).glob("*.yaml") if f"`{path.stem}`" not in text]
