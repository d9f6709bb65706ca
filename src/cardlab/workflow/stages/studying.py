"""A study's plan and sweep stages."""

import json
from pathlib import Path

from cardlab.core import storage
from cardlab.workflow.config.schema import Config
from cardlab.workflow.launch.single_run import Trial
from cardlab.workflow.stages import watching
from cardlab.workflow.stages.resolved import work_folder
from cardlab.workflow.sweeps import study


def plan(params: Path, planned: Path) -> None:
    """Write each trial's whole configuration on a line, so that only a change to one of them reruns the sweep."""
    questions = study.plan(study.read_design(params))
    configs = [trial.config for trials in questions.values() for trial in trials]
    for config in configs:
        watching.check_declared(config, params.with_name("dvc.yaml"))
    rows = [
        {
            "question": question,
            "name": t.name,
            "folder": t.folder.name,
            "inputs": watching.hashes_of(t.config),
            **t.config.values,
        }
        for question, trials in questions.items()
        for t in trials
    ]
    storage.write_atomic(planned, "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    watching.note(params.parent / "inputs", configs)


def sweep(params: Path, out: Path, planned: Path | None = None) -> None:
    """The trials' work folders stay, so that a change to the study trains only what is new."""
    study.run(params, work_folder("studies"), out, _read(planned) if planned else None)


def _read(planned: Path) -> study.Questions:
    questions: study.Questions = {}
    for row in map(json.loads, planned.read_text("utf-8").splitlines()):
        question, name, folder, _ = (row.pop(key) for key in ("question", "name", "folder", "inputs"))
        questions.setdefault(question, []).append(Trial([], Config(row), name, Path(folder)))
    return questions
