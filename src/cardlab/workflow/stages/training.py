"""The train stage. DVC deletes outputs before a stage runs, so training happens in a work folder."""

import shutil
from pathlib import Path

from cardlab.workflow.launch import single_run
from cardlab.workflow.runs import folders, learning, named_agents, provenance
from cardlab.workflow.runs.input_hashes import InputHashes
from cardlab.workflow.stages.resolved import read, work_folder
from cardlab.workflow.tracking.mlflow_runs import Tracker


def train(resolved: Path, out: Path) -> None:
    config, name = read(resolved)
    agents, keys = named_agents.check(config), config.training_keys()
    work = work_folder(keys, config.snapshots, InputHashes.of(config, agents))
    learner, tracker = learning.prepare(config, agents), Tracker(config, name)
    with folders.claim(work, keys), tracker.running():
        _, curves = single_run.learn(config, agents, work, tracker, learner)
        provenance.copy_results(work, out)
        tracker.start(out)
        tracker.finish(curves, {})
    shutil.rmtree(work)
