"""The record stage: what made a long pipeline's results, in a small file that is committed with them."""

from collections.abc import Iterable
from pathlib import Path

from cardlab import runs
from cardlab.core import sources, storage
from cardlab.core.errors import CardlabError
from cardlab.workflow.runs import provenance

FORMAT = storage.Format("cardlab record", 1)


def record(out: Path, trained: Path, *results: Path) -> None:
    """The commit is the one that trained the runs under `trained`, however much later this stage runs.

    A study reuses a finished trial only while its training code is unchanged, so the latest run speaks for all.
    """
    origins = [provenance.of_results(agent.parent).latest for agent in sorted(trained.rglob(runs.AGENT))]
    if not origins or not all(origin.started for origin in origins):
        raise CardlabError(f"the runs in {trained} do not say what trained them; train them again with --force")
    write(out, max(origins, key=lambda origin: str(origin.started)), results)


def write(out: Path, origin: provenance.Provenance, results: Iterable[Path]) -> None:
    """Paths are relative to the pipeline's folder, which is the current one."""
    configuration = [Path("params.yaml"), *sorted(Path().glob("resolved/[!.]*.yaml"))]
    content = {
        "commit": origin.commit,
        "dirty": origin.dirty,
        "date": str(origin.started).partition("T")[0],
        "packages": origin.packages,
        "configuration": {path.as_posix(): storage.read_yaml(path) for path in configuration},
        "outputs": sources.hashes({path.as_posix(): path for path in results}),
    }
    storage.write_json(out, FORMAT.stamp(content))
