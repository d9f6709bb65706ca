"""A sweep: every trial is checked first, and the finished ones are skipped."""

from collections.abc import Sequence
from pathlib import Path

from cardlab import runs
from cardlab.core import storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.workflow.config.overrides import is_for_the_launcher
from cardlab.workflow.launch import planning, single_run
from cardlab.workflow.launch.records import Record
from cardlab.workflow.launch.single_run import Outcome, Trial
from cardlab.workflow.runs import folders, machine, named_agents
from cardlab.workflow.sweeps import cluster, launchers
from cardlab.workflow.tracking import mlflow_runs


def plan(overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None) -> list[Trial]:
    return planning.trials([o for o in overrides if not is_for_the_launcher(o)], config_dir, record)


def run(
    overrides: Sequence[str], config_dir: Path | None = None, record: Record | None = None
) -> list[Outcome | CardlabError]:
    name = " ".join(["sweep", *(o for o in overrides if not o.lstrip("+").startswith(("hydra", "out=")))])
    launcher = launchers.choose(list(filter(is_for_the_launcher, overrides)))
    trials = plan(overrides, config_dir, record)
    if record:
        record.remark(trials[0].config)
    return execute(trials, name, launcher)


def execute(trials: list[Trial], name: str, launcher: launchers.Launcher) -> list[Outcome | CardlabError]:
    """Each trial's outcome or error: one that fails does not stop the others."""
    outcomes: dict[Path, Outcome | CardlabError] = {}
    for trial in trials:
        if folders.is_finished(trial.folder):
            single_run.check_finished(
                trial.folder, trial.config, named_agents.check(trial.config, on_this_machine=False)
            )
            outcomes[trial.folder] = Outcome(trial.name, trial.folder, runs.read_metrics(trial.folder))
    if outcomes:
        say(f"Skipping {len(outcomes)} of {len(trials)} trials, which have finished.")
    if pending := [trial for trial in trials if trial.folder not in outcomes]:
        try:
            launched = _launch(pending, launcher, name, trials)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(launchers.HOW_TO_RESUME) from None
        outcomes |= dict(zip((trial.folder for trial in pending), launched, strict=True))
    return [outcomes[trial.folder] for trial in trials]


def _launch(
    pending: list[Trial], launcher: launchers.Launcher, name: str, trials: list[Trial]
) -> list[Outcome | CardlabError]:
    for trial in pending:
        if trial.config.device == "cuda" and not isinstance(launcher, launchers.Ray):
            machine.device_for(trial.config)  # It refuses a GPU that this machine lacks.
    config = trials[0].config
    with mlflow_runs.parent_run(config, name, _token(trials) if config.tracking.enabled else "") as parent:
        if isinstance(launcher, launchers.Ray):
            return cluster.launch(pending, launcher.options, parent)
        return launchers.launch(pending, launcher, parent)


def _token(trials: list[Trial]) -> str:
    """Names the sweep's MLflow run. It lies in the first trial's folder, so it moves with the sweep."""
    path = trials[0].folder / f".sweep-{folders.digest(sorted(trial.folder.name for trial in trials))}"
    if not path.exists():
        storage.write_atomic(path, folders.fresh_token())
    return "".join(filter(str.isalnum, path.read_text(errors="ignore")))
