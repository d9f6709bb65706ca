"""What the page says about one run. A game's plugin may add a section of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from cardlab.arena.stats.formatting import points
from cardlab.arena.stats.intervals import Estimate
from cardlab.arena.stats.verdicts import verdict
from cardlab.core import catalogue
from cardlab.report import background, curves, duels, measures
from cardlab.report.background import Background
from cardlab.report.plots import Panel
from cardlab.report.templating import fill
from cardlab.runs import Run


class Section(NamedTuple):
    """A game's own part. `results` stands before the curves and `appendix` after; `templating.fill` makes both.

    In a game for two, `conclusion` follows the verdicts on the agent's matches.
    """

    conclusion: str
    panels: Sequence[Panel] = ()
    results: str = ""
    appendix: str = ""
    agent: str = ""  # what there is to say of the agent besides how it learned


@runtime_checkable
class AddsSection(Protocol):
    def section(self, run: Run) -> Section: ...


def build(run: Run, deals: int | None = None) -> dict[str, Any]:
    """`deals` is for the match against the champion, in a game that has one."""
    game, learner = run.agent.trained_on, run.config["agent"]["name"]
    about, plugin = background.of(game), catalogue.plugin(game.name)
    own = plugin.section(run) if isinstance(plugin, AddsSection) else Section("")
    shared = (
        _two_seats(run, about, deals) if game.seats == 2 else _one_seat(run, about, isinstance(plugin, AddsSection))
    )
    unit = curves.unit_of(run, about.episode)
    title, name = plugin.title, run.folder.resolve().name
    start = run.config["agent"].get("init")
    return {
        "game": game,
        "title": title,
        "name": "" if name.casefold() in (game.name.casefold(), title.casefold()) else name,
        "rules": about.rules,
        "learner": (run.settings and run.settings.description) or f"the method {learner}",
        "budget": f"{run.curves[-1]['step']:,} {unit}" if run.curves else f"no {unit}",
        "agent": " ".join(filter(None, (start and f"It began as a copy of {start}.", shared.agent, own.agent))),
        "conclusion": f"{shared.conclusion} {own.conclusion}".strip(),
        "results": [shared.results, own.results],
        "curves": curves.draw(run, [*shared.panels, *own.panels], unit),
        "diagnostics": curves.draw(run, curves.DIAGNOSTICS, unit),
        "appendix": own.appendix,
        "config": run.config,
    }


def _one_seat(run: Run, about: Background, is_described: bool) -> Section:
    """A game with a section of its own gives the conclusion and the results there."""
    panels = curves.alone(about.episode)
    if is_described:
        return Section("", panels)
    metrics, episode = run.metrics, about.episode
    conclusion = (
        f"The agent wins {points(metrics['winnings'], 3)} a {episode}, on average over {metrics['games']:,} "
        f"{episode}s. On the same deals the heuristic player, {about.player('heuristic')}, wins "
        f"{points(metrics['baselines']['heuristic']['winnings'], 3)}."
    )
    rows = {"the agent": metrics, **metrics["baselines"]}
    return Section(conclusion, panels, fill(__package__, "winnings.html", rows=rows, about=about))


def _two_seats(run: Run, about: Background, deals: int | None) -> Section:
    game = run.agent.trained_on
    matches = {key.removeprefix("vs_"): duel for key, duel in run.metrics.items() if key.startswith("vs_")}
    itself = matches.pop("itself", None)  # Between copies of one agent, paired deals always come out even.
    yardsticks = {"heuristic": "the heuristic player"}
    if (champion := background.champion(game)) and champion.name not in matches:
        match = duels.play(game, run.agent, champion, deals or measures.deals_for(run))
        matches, yardsticks[champion.name] = {champion.name: match} | matches, f"the {champion.name}"
    sentences = _exploitability(run, about) + [
        verdict(game, matches[name]).sentence("The agent", f"{called} ({about.player(name)})")
        for name, called in yardsticks.items()
    ]
    if "margin" in verdict(game, matches["heuristic"]).measures:
        sentences.append("The margin is the agent's score less the opponent's.")
    if itself and itself["stalled_rounds"]:
        sentences.append(
            f"Against itself the agent can stall, or play on until the turn limit stops it: that happened "
            f"{itself['stalled_rounds']:,} times in {itself['games']:,} games."
        )
    rows = {f"agent against {name}": duel for name, duel in matches.items()}
    rows |= {f"{name} against heuristic": d for name, d in run.metrics["baselines"].items() if name != "heuristic"}
    rival = run.config["agent"].get("opponent")
    players = {name: about.player(name) or "a fixed strategy that comes with the game" for name in matches}
    players |= {"opponent": f"the fixed agent that it trained against, {rival}"} if "opponent" in matches else {}
    return Section(
        " ".join(sentences),
        [*curves.against(run, duels.measures(game, list(rows.values()))), curves.STALLS],
        fill(__package__, "matches.html", players=players, table=duels.table(game, rows)),
        agent=f"In training it played against {rival or 'itself'}." * ("opponent" in run.config["agent"]),
    )


def _exploitability(run: Run, about: Background) -> list[str]:
    """Where it is known, it is the first thing to say of an agent."""
    if "exploitability" not in run.metrics:
        return []
    own, greedy = (
        points(Estimate(run.metrics[name], None, None), 4, signed=False)
        for name in ("exploitability", "greedy_exploitability")
    )
    sentences = [
        f"The agent's exploitability is {own}: the best possible opponent, who knows its strategy, would win that "
        f"much in an average {about.episode}. Perfect play has 0."
    ]
    return sentences + [f"If the agent always made its likeliest move, it would be {greedy}."] * (greedy != own)
