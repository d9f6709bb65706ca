"""One self-contained HTML page about finished runs, and about how agents play. The same ones give the same bytes."""

from collections.abc import Sequence
from typing import Any

import jinja2

from cardlab.agents.base import Agent
from cardlab.core import catalogue
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game
from cardlab.report import background, lineups, plots, sections
from cardlab.report.sweeps import comparison, sweep_plots
from cardlab.report.templating import fill
from cardlab.runs import Run

_MOST_DETAILED = 4  # With more runs, those in a comparison get no section of their own.


def render(
    runs: Sequence[Run], unfinished: Sequence[str] = (), agents: Sequence[Agent] = (), deals: int | None = None
) -> str:
    """`unfinished` names the runs that are left out. `agents` have no run, and `deals` is for the games played here."""
    try:
        comparisons = comparison.compare_all(runs)
        compared = {run.folder for found in comparisons for group in found.groups for run in group.runs}
        shown = [run for run in runs if len(runs) <= _MOST_DETAILED or run.folder not in compared]
        parts: dict[str, Any] = {
            "comparisons": comparisons,
            "pictures": [
                [plots.data_uri(sweep_plots.overview(c, narrow)) for narrow in (False, True)] for c in comparisons
            ],
            "prefaces": list(map(_preface, comparisons)),
            "lineups": lineups.build(shown, agents, deals),
            "sections": [sections.build(run, deals) for run in shown],
        }
        games = {
            part["game"].name: part["game"] for kind in ("prefaces", "sections", "lineups") for part in parts[kind]
        }
        introductions = list(map(_introduction, games.values()))
        return str(fill(__package__, "page.html", **parts, games=introductions, unfinished=unfinished))
    except CardlabError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError, jinja2.UndefinedError) as error:
        raise CardlabError(f"a run's files lack a figure that the report needs: {error}") from None


def _introduction(game: Game) -> dict[str, str]:
    return {"name": game.name, "title": catalogue.plugin(game.name).title, "brief": background.of(game).brief}


def _preface(found: comparison.Comparison) -> dict[str, Any]:
    """What a comparison's reader needs to know of its game: the rules, and what the settings that differ mean."""
    games = [group.runs[0].agent.trained_on for group in found.groups]
    about, varied = background.of(games[0]), {key for group in found.groups for key in group.settings}
    has_one_set_of_rules = all(game.table_rules() == games[0].table_rules() for game in games)
    return {
        "game": games[0],
        "rules": about.rules if has_one_set_of_rules else "",
        "notes": [note for key, note in about.settings.items() if key in varied],
    }
