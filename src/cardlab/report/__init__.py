"""One self-contained HTML page about finished runs. The same runs give the same bytes."""

from collections.abc import Sequence

import jinja2

from cardlab.arena import text
from cardlab.errors import CardlabError
from cardlab.report import comparison, plots, sections, sweep_plots
from cardlab.runs import Run

_MOST_DETAILED = 4  # With more runs, those in a comparison get no section of their own.


def render(runs: Sequence[Run]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cardlab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": text.percent, "points": text.points}
    environment.filters["picture"] = lambda found: plots.data_uri(sweep_plots.overview(found))
    try:
        comparisons = comparison.compare_all(runs)
        compared = {run.folder for found in comparisons for group in found.groups for run in group.runs}
        detailed = [sections.build(run) for run in runs if len(runs) <= _MOST_DETAILED or run.folder not in compared]
        return environment.get_template("page.html").render(comparisons=comparisons, sections=detailed)
    except (KeyError, jinja2.UndefinedError) as error:
        raise CardlabError(f"a run's files lack a figure that the report needs: {error}") from None
