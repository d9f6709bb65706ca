"""One self-contained HTML page about finished runs. The same runs give the same bytes."""

from collections.abc import Sequence

import jinja2

from cardlab.core.errors import CardlabError
from cardlab.report import comparison, plots, sections, sweep_plots
from cardlab.report.templating import fill
from cardlab.runs import Run

_MOST_DETAILED = 4  # With more runs, those in a comparison get no section of their own.


def render(runs: Sequence[Run], unfinished: Sequence[str] = ()) -> str:
    """`unfinished` names the runs that are left out."""
    try:
        comparisons = comparison.compare_all(runs)
        compared = {run.folder for found in comparisons for group in found.groups for run in group.runs}
        detailed = [sections.build(run) for run in runs if len(runs) <= _MOST_DETAILED or run.folder not in compared]
        pictures = [[plots.data_uri(sweep_plots.overview(c, narrow)) for narrow in (False, True)] for c in comparisons]
        parts = {"comparisons": comparisons, "pictures": pictures, "sections": detailed, "unfinished": unfinished}
        return str(fill(__package__, "page.html", **parts))
    except CardlabError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, jinja2.UndefinedError) as error:
        raise CardlabError(f"a run's files lack a figure that the report needs: {error}") from None
