"""The select stage."""

from pathlib import Path

from cardlab import runs
from cardlab.agents.trained import files
from cardlab.arena import selection
from cardlab.core import storage
from cardlab.workflow.config.schema import Config


def select(candidates: Path, pool: Path, out: Path, results: Path) -> None:
    """Keep the snapshot in `candidates` that does best against the earlier agents in `pool`."""

    def agents(run: Path) -> list[files.Trained]:
        loaded = {path: files.load(path) for path in sorted(run.glob(f"{runs.SNAPSHOTS}/[!.]*.npz"))}
        for path, agent in loaded.items():
            agent.name = f"{run.name} at {int(path.stem):,} turns"
        return list(loaded.values())

    config = Config(runs.read_config(candidates))
    best, measure, means = selection.select(agents(candidates), agents(pool), config.agent.variants(config.game))
    files.save(best, out)
    storage.write_json(results, {"chosen": best.name, f"{measure}_against_pool": means})
