"""The stages that show results: the report, and a study's answers."""

from pathlib import Path

from cardlab import runs
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.report import render
from cardlab.report.sweeps import comparison, sweep_plots


def _load(folder: Path, params: Path) -> runs.Run:
    """A pipeline's runs are its own, so the modules that they name can be trusted."""
    user_code.search_around(storage.read_yaml(params).get("config_dir"))
    for key, module in user_code.named_modules(runs.read_config(folder)).items():
        user_code.resolve(module, key)
    return runs.Run.load(folder)


def report(params: Path, evaluated: Path, out: Path) -> None:
    """The page about the `games` of `params`, whose run folders lie beside `out`."""
    games = storage.read_yaml(params)["games"]
    for path in evaluated.glob("*.json"):
        if path.stem not in games:  # DVC hashes the whole folder, and the lock must not depend on what ran earlier.
            path.unlink()
    storage.write_atomic(out, render([_load(out.parent / game, params) for game in games]))
    print(f"Report: {out}")


def compare(params: Path, trials: Path, results: Path, plot: Path) -> None:
    """The answer to one question of a study."""
    found = comparison.compare_all([_load(folder, params) for folder in runs.find([trials])])
    if len(found) != 1:
        raise CardlabError(f"{trials} must hold two or more runs, all under the same rules")
    storage.write_json(results, found[0].content())
    storage.write_atomic(plot, sweep_plots.overview(found[0]))
    print(f"{trials.name}: {found[0].conclusion}")
