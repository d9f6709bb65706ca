"""The stages that show results: the report, and a study's answers."""

from pathlib import Path

from cardlab import runs
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.report import render
from cardlab.report.sweeps import comparison, sweep_plots


def _load(folder: Path) -> runs.Run:
    """A pipeline's runs are its own, so the modules that they name can be trusted."""
    for key, module in user_code.named_modules(runs.read_config(folder)).items():
        user_code.resolve(module, key)
    return runs.Run.load(folder)


def report(out: Path, *folders: Path) -> None:
    storage.write_atomic(out, render(list(map(_load, folders))))
    print(f"Report: {out}")


def compare(trials: Path, results: Path, plot: Path) -> None:
    """The answer to one question of a study."""
    found = comparison.compare_all(list(map(_load, runs.find([trials]))))
    if len(found) != 1:
        raise CardlabError(f"{trials} must hold two or more runs, all under the same rules")
    storage.write_json(results, found[0].content())
    storage.write_atomic(plot, sweep_plots.overview(found[0]))
    print(f"{trials.name}: {found[0].conclusion}")
