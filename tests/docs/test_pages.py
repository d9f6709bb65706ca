"""Every link of the manual leads somewhere, and every command in it is one that cardlab takes."""

import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest

from cardlab.cli.parser import parse
from cardlab.workflow.config import compose, overrides
from cardlab.workflow.sweeps import launchers
from tests.docs.pages import PAGES, anchors, commands, links, name_of
from tests.helpers import ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def broken_links(page):
    for link in links(page):
        address = urlsplit(link)
        target = (page.parent / unquote(address.path)).resolve() if address.path else page
        if not address.scheme and (
            not target.exists() or (address.fragment and unquote(address.fragment) not in anchors(target))
        ):
            yield link


def refusal(words):
    """Why cardlab would not take these arguments, or None. A synopsis has [optional parts], and N or S for a number."""
    bare = (word if "=" in word else word.strip("[]") for word in words)
    try:
        arguments = parse(["2" if re.fullmatch("[NS]", word) else word for word in bare])
        # A record, and a folder that the reader makes, have no files here to be checked against.
        if "overrides" in arguments and not arguments.config_dir and not getattr(arguments, "record", None):
            launchers.choose(list(filter(overrides.is_for_the_launcher, arguments.overrides)))
            own = [word for word in arguments.overrides if not overrides.is_for_the_launcher(word)]
            compose.compose(overrides.expand(own)[-1] if getattr(arguments, "multirun", False) else own)
    except SystemExit as stop:
        return "its arguments do not parse" if stop.code else None
    except ValueError as error:
        return str(error)
    return None


@each_page
def test_links_and_anchors_resolve(page):
    assert not list(broken_links(page))


@each_page
def test_commands_parse_and_their_overrides_compose(page):
    assert not {shlex.join(words): reason for words in commands(page) if (reason := refusal(words))}


def test_the_readme_lists_every_page():
    listed = {(ROOT / urlsplit(link).path).resolve() for link in links(ROOT / "README.md")}
    assert not [name_of(page) for page in PAGES if page not in listed and page.name != "README.md"]


def test_the_checks_find_faults(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# A `title`, here\n\n[good](#a-title-here) [bad](#title) ![gone](gone.png) `cardlab arena a b --dealz 2`\n\n"
        "    cardlab train agent.gmaes=5  # a remark\n    cardlab train -m seed=0,1 \\\n      hydra/launcher=joblib\n"
    )
    assert list(broken_links(page)) == ["#title", "gone.png"]
    assert [bool(refusal(words)) for words in commands(page)] == [True, False, True]
