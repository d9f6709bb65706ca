"""A study's plan, sweep and record stages."""

import json
from pathlib import Path

from cardlab.core import storage
from cardlab.workflow.launch.single_run import Trial
from cardlab.workflow.stages import recording, resolved
from cardlab.workflow.sweeps import study


def plan(params: Path, planned: Path) -> None:
    """Write each trial's whole configuration on a line, so that only a change to one of them reruns the sweep."""
    design = study.read_design(params)
    rows = [
        {
            "question": question,
            "folder": trial.folder.name,
            **resolved.content(trial.config, trial.name, design.config_folder),
        }
        for question, trials in study.plan(design).items()
        for trial in trials
    ]
    storage.write_atomic(planned, "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def sweep(params: Path, planned: Path, out: Path) -> None:
    """The trials' work folders stay, so that a change to the study trains only what is new."""
    questions: study.Questions = {}
    for row in map(json.loads, planned.read_text("utf-8").splitlines()):
        question, folder = row.pop("question"), row.pop("folder")
        questions.setdefault(question, []).append(Trial([], *resolved.parse(row), Path(folder)))
    study.run(study.read_design(params), questions, resolved.work_folder("studies"), out)


def record_study(params: Path, planned: Path, trained: Path, results: Path, out: Path) -> None:
    """Answers to questions that the study no longer asks are left out."""
    answers = [results / f"{name}.{kind}" for name in study.read_design(params).questions for kind in ("json", "png")]
    recording.record(out, trained, planned, *answers)
