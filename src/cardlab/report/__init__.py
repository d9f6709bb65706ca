"""One self-contained HTML page about finished runs, and about how agents play. The same ones give the same bytes."""

from collections.abc import Sequence

import jinja2

from cardlab.agents.base import Agent
from cardlab.arena.compare import choose_game
from cardlab.core.errors import CardlabError
from cardlab.report import comparison, habits, plots, sections, sweep_plots
from cardlab.report.templating import fill
from cardlab.runs import Run

_MOST_DETAILED = 4  # With more runs, those in a comparison get no section of their own.


def render(
    runs: Sequence[Run], unfinished: Sequence[str] = (), agents: Sequence[Agent] = (), deals: int | None = None
) -> str:
    """`unfinished` names the runs that are left out. `agents` have no run, and `deals` is for how each one plays."""
    try:
        comparisons = comparison.compare_all(runs)
        compared = {run.folder for found in comparisons for group in found.groups for run in group.runs}
        shown = [run for run in runs if len(runs) <= _MOST_DETAILED or run.folder not in compared]
        pictures = [[plots.data_uri(sweep_plots.overview(c, narrow)) for narrow in (False, True)] for c in comparisons]
        parts = {"comparisons": comparisons, "pictures": pictures, "sections": list(map(sections.build, shown))}
        return str(fill(__package__, "page.html", **parts, habits=_styles(shown, agents, deals), unfinished=unfinished))
    except CardlabError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, jinja2.UndefinedError) as error:
        raise CardlabError(f"a run's files lack a figure that the report needs: {error}") from None


def _styles(runs: Sequence[Run], agents: Sequence[Agent], deals: int | None) -> list[list[habits.Style]]:
    """For each game. A run plays under its own rules, and the other agents under those of a run if they can."""
    own = [run for run in runs if run.agent.trained_on.offer("habits")]
    styles = [
        habits.measure(run.agent, run.agent.trained_on, deals or comparison.deals_for(run), run.folder.resolve().name)
        for run in own
    ]
    for agent in agents:
        game = next(filter(agent.plays, (run.agent.trained_on for run in own)), None) or choose_game([agent], None, {})
        styles.append(habits.measure(agent, game, deals))
    games = dict.fromkeys(style.game.name for style in styles)
    return [[style for style in styles if style.game.name == game] for game in games]
