"""A study's sweep stage."""

from pathlib import Path

from cardlab.workflow import study
from cardlab.workflow.stages import watching
from cardlab.workflow.stages.resolved import work_folder


def sweep(params: Path, out: Path) -> None:
    """The trials' work folders stay, so that a change to the study trains only what is new."""
    trials = study.run(params, work_folder("studies"), out)
    watching.note(params.parent / "inputs", [trial.config for trial in trials])
