"""The manual's pages, parsed as GitHub shows them."""

import functools
import re
import shlex

from markdown_it import MarkdownIt

from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@functools.cache
def tokens(page):
    """A page's blocks, each followed by the spans inside it."""
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def links(page):
    for token in tokens(page):
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href") or token.attrs["src"]
        elif token.type.startswith("html"):
            yield from re.findall(r'(?:src|href)="([^"]+)"', token.content)


def anchors(page):
    """GitHub puts a heading in lower case, drops its punctuation, and numbers the repeats."""
    found, parsed = [], tokens(page)
    for index, token in enumerate(parsed):
        if token.type == "heading_open":
            text = "".join(span.content for span in parsed[index + 1].children)
            found.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return {f"{slug}-{n}" if (n := found[:place].count(slug)) else slug for place, slug in enumerate(found)}


def code(page, language):
    """The text of a page's fenced blocks in one language."""
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def shell_lines(page):
    """The lines of a page's indented and `sh` blocks. A backslash joins two lines."""
    for token in tokens(page):
        if token.type == "code_block" or (token.type == "fence" and token.info == "sh"):
            yield from filter(None, token.content.replace("\\\n", "").splitlines())


def commands(page):
    """The arguments of each `cardlab` command on a page. In a sentence, a bare `cardlab train` only names one."""
    spans = [token.content for token in tokens(page) if token.type == "code_inline" and token.content.count(" ") > 1]
    for line in (*shell_lines(page), *spans):
        if found := re.match(r"(?:\w+=\S+ |.*\| )*cardlab ([^|>]+)", line):
            words = shlex.split(found[1], comments=True)
            if line not in spans or not words[-1].startswith("--"):  # `cardlab arena --at-least` names a flag.
                yield words
