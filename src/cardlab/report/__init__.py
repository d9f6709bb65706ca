"""One self-contained HTML page about finished runs. The same runs give the same bytes."""

from collections.abc import Sequence

import jinja2

from cardlab.arena import text
from cardlab.errors import CardlabError
from cardlab.report import sections
from cardlab.runs import Run


def render(runs: Sequence[Run]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cardlab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": text.percent, "points": text.points}
    try:
        return environment.get_template("page.html").render(sections=[sections.build(run) for run in runs])
    except (KeyError, jinja2.UndefinedError) as error:
        raise CardlabError(f"a run's files lack a figure that the report needs: {error}") from None
