"""A report explains itself to a reader who has not read the manual."""

import dataclasses
import html
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab.arena.stats.formatting import percent
from cardlab.arena.stats.intervals import Estimate
from cardlab.core import catalogue
from cardlab.games.lostcities import LostCities, Rules
from cardlab.report import background, duels, habits, plots, render, sections
from cardlab.runs import Run
from tests.helpers import DATA, QUICK, ROOT
from tests.lostcities.conftest import CHROMIUM

# Each term, and words that explain it in the same paragraph or an earlier one.
TERMS = {
    "interval": "the range in which the true figure",
    "regret": "That gap is its regret|less the agent wins than perfect play",
    "heuristic": "rules of thumb|fixed strategy",
    "champion": "strongest trained agent",
    "margin": "score less the opponent's",
    "paired": "played twice with the seats swapped",
    "stall": "turn limit",
    "wager": "multiplies its gain or loss",
    "soft": "counts 11",
    "PPO": "proximal policy optimisation",
    "Q-value": "what the agent expects to win",
    "states": "situation that the agent can tell apart",
}


def blocks(page):
    """The page's text in reading order, without the settings. A heading goes with the block under it."""
    body = re.sub(r"<style>.*?</style>|<table class=\"config\">.*?</table>", "", page, flags=re.DOTALL)
    parts = re.split(r"</(?:p|li|tr|figcaption)>", body)
    return [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split()) for part in parts]


def text(page):
    return " ".join(blocks(page))


def conclusions(page):
    return text(page[page.index('<section class="conclusions">') :].split("</section>")[0])


@pytest.fixture(scope="module")
def stored():
    return {game: Run.load(DATA / "v1" / game) for game in ("blackjack", "lostcities")}


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "nim"
    return cardlab.train("game=nim", *QUICK, f"out={folder}", config_dir=ROOT / "examples/nim/conf")


@pytest.fixture(scope="module")
def pages(stored, nim, tmp_path_factory):
    casino = cardlab.train("game=casino", *QUICK, f"out={tmp_path_factory.mktemp('runs') / 'casino'}")
    runs = stored | {"casino": casino, "nim": nim}
    agents = [cardlab.load(name) for name in ("heuristic", "champion")]
    return {name: render([run]) for name, run in runs.items()} | {"agents": render([], agents=agents, deals=100)}


EVERY_PAGE = pytest.mark.parametrize("name", ["blackjack", "casino", "lostcities", "nim", "agents"])


@EVERY_PAGE
def test_a_term_is_explained_where_it_first_appears(pages, name):
    parts = blocks(pages[name])
    for term, meaning in TERMS.items():
        if found := [number for number, part in enumerate(parts) if term in part]:
            assert re.search(meaning, " ".join(parts[: found[0] + 1])), parts[found[0]]
    assert "The rules." in text(pages[name]) and not re.search("the post|assignment", text(pages[name]))


@EVERY_PAGE
def test_nothing_is_empty_or_self_evident(pages, name):
    page, words = pages[name], text(pages[name])
    assert not re.search(r"\[([^,\]]+), \1\]|agent against itself|heuristic against heuristic|stalls", words)
    assert not re.search(r"<(p|ul|li|h\d|figcaption)[^>]*>\s*</\1>", page)
    for heading in re.findall(r"<h2>(.*?)</h2>", page):
        assert len(set(parts := text(heading).casefold().split())) == len(parts)


@pytest.mark.parametrize("name", ["blackjack", "casino", "lostcities", "nim"])
def test_every_curve_has_a_sentence_of_its_own(pages, name):
    captions = re.findall(r"<figure><img [^>]*><figcaption>(.+?\.)</figcaption>", pages[name])
    assert len(set(captions)) == pages[name].count("<figure>") >= 3 and "as training went on" not in pages[name]


def test_a_curve_that_shows_nothing_is_not_drawn():
    panel = plots.Panel("Stalls", {"stalls": ""})
    drawn = [
        bool(plots.curve([{"step": step, "stalls": value} for step, value in enumerate(values)], panel, "turns"))
        for values in ([], [0.5], [0, 0, 0], [0, 0.5])
    ]
    assert drawn == [False, False, False, True]


def test_exact_values_have_their_unit_and_rules(pages):
    said = conclusions(pages["blackjack"])
    assert "loses 0.044692 bets a hand on average, where perfect play loses 0.042462" in said
    assert "regret: 0.002230 bets a hand, or one bet in 448 hands. It plays worse than the textbook chart" in said
    assert "one deck, shuffled for every hand" in text(pages["blackjack"])
    assert "bets a round" in conclusions(pages["casino"]) and "A natural pays 3:2" in text(pages["casino"])


def test_each_game_has_its_own_yardstick(pages, stored):
    match = cardlab.compare(stored["lostcities"].agent, "champion", deals=100)["matches"][0]
    said = conclusions(pages["lostcities"])
    assert re.search(rf"loses to the champion \(.*?\): it wins {re.escape(percent(match['win_rate']))} of 200", said)
    assert "for the agent" in said and "for champion" in said
    assert not any("champion" in text(pages[name]) for name in ("blackjack", "casino", "nim"))
    assert background.champion(LostCities(Rules(suits=6))).name == "champion"


def test_a_users_game_is_described_by_its_docstring_and_has_no_margin_that_repeats_its_results(pages):
    words = text(pages["nim"])
    assert "one to three sticks" in conclusions(pages["nim"]) and "sticks=20" in words and "margin" not in words


def test_a_game_for_stakes_is_judged_by_its_margin(nim, monkeypatch):
    """The agent wins most games, and loses money."""
    duel = nim.metrics["vs_heuristic"] | {
        "win_rate": Estimate(0.62, 0.58, 0.66)._asdict(),
        "margin": Estimate(-0.3, -0.36, -0.24)._asdict(),
        "score": -0.15,
    }
    monkeypatch.setattr(type(nim.agent.trained_on), "payoff", "margin")
    section = sections.build(dataclasses.replace(nim, metrics=nim.metrics | {"vs_heuristic": duel}))
    assert re.search(
        r"loses to .* margin is -0.30 \[-0.36, -0.24\] .* score less the opponent's", section["conclusion"]
    )
    assert section["curves"][0]["title"] == "Margin" and "decided by the margin" in section["results"][0]


def test_a_game_for_one_without_a_section_is_set_beside_its_heuristic(stored, monkeypatch):
    bare = catalogue.Plugin()
    bare.title = "Blackjack"
    monkeypatch.setitem(catalogue.PLUGINS, "blackjack", bare)
    page = render([stored["blackjack"]])
    assert re.search(r"wins -0.010 \[.*? a game.* heuristic player, a fixed strategy", conclusions(page))
    assert "random -0.490 [" in text(page)


def test_stalls_are_shown_and_explained_if_there_are_any(stored):
    run = stored["lostcities"]
    table = duels.table(run.agent.trained_on, {"a against b": run.metrics["vs_random"] | {"stalled_rounds": 7}})
    assert 'data-name="stalls">7<' in table and "stopped at the turn limit" in table


def test_two_agents_get_a_conclusion(pages):
    said = conclusions(pages["agents"])
    assert re.search(r"The stronger is champion\. From the side of heuristic, it wins [1-4]\d\.\d%", said)
    assert 1 <= said.count("for heuristic,") <= 3


def test_an_agent_does_not_differ_from_its_copy():
    said = conclusions(render([], agents=[cardlab.load("heuristic")] * 2, deals=30))
    assert "heuristic and heuristic (2)" in said and "Neither is shown to be stronger" in said
    assert "None of their habits differs" in said


def test_luck_alone_seldom_makes_a_habit_differ():
    dice, topics = np.random.default_rng(0), [habits.Topic(str(number), "") for number in range(40)]

    def style(shift):
        means = dice.normal(size=40) + np.eye(40)[7] * shift
        figures = [habits.Figure(".3f", Estimate(mean, mean - 1.96, mean + 1.96), 4000, 4000) for mean in means]
        return habits.Style("", None, 4000, {t: {t.title: f} for t, f in zip(topics, figures, strict=True)})

    assert sum(bool(habits.differences(style(0), style(0))) for _ in range(200)) < 20
    assert habits.differences(style(0), style(12))[0][0] == "7"


def test_a_comparison_of_states_says_why_a_richer_one_can_score_worse(stored):
    run = stored["blackjack"]
    runs = [
        dataclasses.replace(
            run, folder=Path(f"{state}{seed}"), config=run.config | {"seed": seed, "game": {"state": state}}
        )
        for state in ("total", "cards")
        for seed in range(3)
    ]
    words = text(page := render(runs))
    assert re.search(TERMS["regret"], conclusions(page))
    assert "can play better, yet it may score worse" in words and "The dealer draws to 17" in words


def test_the_report_is_self_contained_repeatable_and_escapes_names(cli):
    name = "<img src=x onerror=alert(1)>"
    shutil.copytree(DATA / "v1" / "blackjack", name)
    for out in ("a.html", "b.html"):
        assert cli("report", name, DATA / "v1" / "lostcities", "--out", out, "--deals", 10)[0] == 0
    page = Path("a.html").read_text()
    assert page == Path("b.html").read_text() and name not in page and "&lt;img src=x" in page
    markup = re.sub(r"base64,[^\"]*", "", page)
    links = re.findall(r'(?:src|srcset|href)="([^"]*)"', markup)
    assert len(links) > 6 and all(link.startswith(("data:", "#")) for link in links)
    assert not re.search(r"<script|url\(|@import|://", markup)
    assert page.count("<img") == len(re.findall('<img [^>]*src="data:image/png', page)) > 10
    assert page.index("Conclusions") < page.index("0.002230") < page.index("Learning curves")
    assert "One game, move by move" in page and "What each difference costs" in page
    assert "no such run folder" in cli("report", "nowhere")[2]


CUT_OFF = """() => [...document.querySelectorAll('table, td, img')]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1).length"""
BAR_STARTS = "() => [...new Set([...document.querySelectorAll('.bar')].map(e => e.getBoundingClientRect().left))]"


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH or in CARDLAB_CHROMIUM")
def test_tables_are_whole_and_bars_line_up(pages):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"]).new_page()
        for width in (1100, 390):
            tab.set_viewport_size({"width": width, "height": 800})
            for name, page in pages.items():
                tab.set_content(page.replace("<details>", "<details open>"))
                assert tab.evaluate(CUT_OFF) == 0, (name, width)
        tab.set_content(pages["agents"])
        assert len(tab.evaluate(BAR_STARTS)) == 1
