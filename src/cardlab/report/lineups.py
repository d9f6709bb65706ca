"""Agents of one game side by side: which is stronger, and how their habits differ."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cardlab.agents.base import Agent, Baseline
from cardlab.arena.compare import choose_game
from cardlab.arena.stats.verdicts import Outcome, verdict
from cardlab.core import catalogue
from cardlab.games.base import Game
from cardlab.report import background, duels, habits, measures
from cardlab.runs import Run

_LONGEST_HEADING = 16  # characters; agents with longer names are numbered in the tables


class Player(NamedTuple):
    name: str
    agent: Agent
    game: Game
    deals: int | None
    has_run: bool = False


def build(runs: Sequence[Run], agents: Sequence[Agent], deals: int | None) -> list[dict[str, Any]]:
    """One for each game. A run plays under its own rules, and the other agents under those of a run if they can."""
    own = [run for run in runs if isinstance(catalogue.plugin(run.agent.game_name), habits.CountsHabits)]
    names = [run.folder.resolve().name for run in own] if len(own) > 1 else ["the agent"] * len(own)
    players = [
        Player(name, run.agent, run.agent.trained_on, deals or measures.deals_for(run), has_run=True)
        for name, run in zip(names, own, strict=True)
    ]
    for agent in agents:
        game = next(filter(agent.plays, (run.agent.trained_on for run in own)), None) or choose_game([agent], None, {})
        players.append(Player(agent.name, agent, game, deals))
    games = dict.fromkeys(player.game.name for player in players)
    return [_lineup([player for player in players if player.game.name == game]) for game in games]


def _lineup(players: list[Player]) -> dict[str, Any]:
    """The first player is compared with each of the others."""
    first = players[0]
    champion = background.champion(first.game)
    if len(players) == 1:  # An agent's figures mean little alone, so it stands beside the game's yardstick.
        yardstick = champion if champion and champion.name != first.name else Baseline("heuristic")
        players = [first, Player(yardstick.name, yardstick, first.game, first.deals)]
    names, about = _told_apart([player.name for player in players]), background.of(first.game)
    styles = [habits.measure(p.agent, p.game, p.deals, name) for p, name in zip(players, names, strict=True)]
    is_brief = max(map(len, names)) <= _LONGEST_HEADING
    headings = names if is_brief else [f"agent {number}" for number in range(1, len(names) + 1)]
    findings, matches = [], {}
    for other, style, heading in zip(players[1:], styles[1:], headings[1:], strict=True):
        game = next((p.game for p in (first, other) if first.agent.plays(p.game) and other.agent.plays(p.game)), None)
        # A run's own conclusion already has its matches against the yardsticks.
        is_known = first.has_run and not other.has_run and other.name in ("heuristic", champion and champion.name)
        strength = ""
        if game and not is_known:
            duel = duels.play(game, first.agent, other.agent, min(styles[0].deals, style.deals))
            matches[f"{headings[0]} against {heading}"] = duel
            strength = _strength(game, duel, names[0], style.name)
        differences = habits.differences(styles[0], style)
        findings.append({"first": names[0], "other": style.name, "strength": strength, "differences": differences})
    return {
        "game": first.game,
        "title": catalogue.plugin(first.game.name).title,
        "rules": "" if first.has_run else about.rules,
        "styles": styles,
        "headings": headings,
        "players": {p.name: words for p in players if not p.has_run and (words := about.player(p.name))},
        "has_run": first.has_run,
        "options": [_own_options(style.game, first.game) for style in styles],
        "findings": findings,
        "matches": duels.table(first.game, matches) if matches else "",
        "topics": _topics(styles),
    }


def _strength(game: Game, duel: duels.Summary, first: str, other: str) -> str:
    """`duel` is from the side of `first`."""
    found = verdict(game, duel)
    stronger = {Outcome.AHEAD: first, Outcome.BEHIND: other}.get(found.outcome)
    opening = f"The stronger is {stronger}." if stronger else "Neither is shown to be stronger."
    return f"{opening} From the side of {first}, {found.evidence}. {found.reason}".rstrip()


def _told_apart(names: list[str]) -> list[str]:
    return [f"{name} ({copies + 1})" if (copies := names[:at].count(name)) else name for at, name in enumerate(names)]


def _own_options(game: Game, usual: Game) -> str:
    """The options in which an agent's game differs from the one whose rules the page gives."""
    rules = {key: value for key, value in game.table_rules().items() if key != "rounds"}  # Habits are of single rounds.
    return ", ".join(f"{key}={value}" for key, value in rules.items() if value != usual.options()[key])


def _topics(styles: list[habits.Style]) -> dict[habits.Topic, dict[str, list[habits.Figure]]]:
    """Each habit's figure for every agent, without the habits whose case arose for none."""
    topics: dict[habits.Topic, dict[str, list[habits.Figure]]] = {}
    for topic, labels in styles[0].figures.items():
        for label in labels:
            figures = [style.figures[topic][label] for style in styles]
            if any(figure.cases for figure in figures):
                topics.setdefault(topic, {})[label] = figures
    return topics
