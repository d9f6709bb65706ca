"""A sweep's trials on this machine, through Hydra's launchers."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path

# A launcher needs a HydraContext, whose callbacks have no public constructor. Hydra is pinned to 1.3 for this.
from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from cardlab import runs
from cardlab.core.errors import CardlabError, explained
from cardlab.workflow import compose, folders, learners, machine, training
from cardlab.workflow.schema import Config
from cardlab.workflow.tracking import Tracker
from cardlab.workflow.training import Outcome, Trial

_QUIET = ("hydra/hydra_logging=disabled", "hydra/job_logging=none", "hydra.output_subdir=null", "hydra.job.chdir=false")


@contextlib.contextmanager
def settings(overrides: list[str], config_dir: Path | None) -> Iterator[tuple[HydraContext, DictConfig]]:
    with compose.hydra_session(config_dir) as hydra, tempfile.TemporaryDirectory() as scratch:
        try:
            chosen = hydra.compose_config(None, [*_QUIET, f"hydra.sweep.dir='{scratch}'", *overrides], RunMode.MULTIRUN)
        except HydraException as error:
            raise CardlabError(compose.explain(error, [])) from None
        yield HydraContext(config_loader=hydra.config_loader, callbacks=Callbacks(chosen)), chosen


def launch(
    trials: Sequence[Trial], context: HydraContext, chosen: DictConfig, parent: str | None
) -> list[Outcome | CardlabError]:
    parallel = not chosen.hydra.launcher._target_.endswith("BasicLauncher")
    workers = chosen.hydra.launcher.get("n_jobs", -1) if parallel else 1
    workers = min(len(trials), workers if workers > 0 else learners.cores())
    threads = max(1, learners.cores() // workers)  # so that the trials together fill the cores, and no more
    jobs = [(trial.config.values, trial.name, trial.folder) for trial in trials]

    def task(_: DictConfig) -> Outcome | CardlabError:
        number = HydraConfig.get().job.num
        values, name, folder = jobs[number]
        try:
            config = Config(values | {"threads": values.get("threads") or threads})
            machine.take_gpu(config, number if workers > 1 else 0)
            return training.run(config, name, folder, parent)
        except Exception as error:
            if (cause := explained(error)) is None:
                raise
            return CardlabError(f"{name}: {cause}")

    launcher = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=task, config=chosen)
    try:
        return [job.return_value for job in launcher.launch([[] for _ in trials], initial_job_idx=0)]
    except BrokenExecutor:  # The system killed a worker, which ends them all. One at a time shows which trial it was.
        if len(trials) > 1:
            return [outcome for trial in trials for outcome in launch([trial], context, chosen, parent)]
        return [_killed(trials[0], parent)]


def _killed(trial: Trial, parent: str | None) -> CardlabError:
    if (trial.folder / runs.PROVENANCE).exists() and not folders.is_finished(trial.folder):
        tracker = Tracker(trial.config, trial.name, parent)
        tracker.start(trial.folder)
        tracker.stop("FAILED")
    return CardlabError(f"{trial.name}: its process was killed, most likely for running out of memory")
