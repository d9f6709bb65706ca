"""MLflow's model registry: an alias names the strongest agent so far."""

import dataclasses
import zlib
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.agents import files
from cardlab.agents.loading import MODEL_SCHEMES
from cardlab.arena.duel import Duel
from cardlab.arena.intervals import mean_interval
from cardlab.arena.play import play
from cardlab.arena.text import percent, points
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.games.streams import Purpose, spawn
from cardlab.workflow import library, models
from cardlab.workflow.ingredients import changed
from cardlab.workflow.store import Store

_ROUNDING = 1e-12  # Exact values closer than this are equal.


@dataclasses.dataclass(frozen=True)
class Promotion:
    name: str
    version: int
    alias: str
    moved: bool
    reason: str


def promote(run: str, name: str | None = None, alias: str = "best", deals: int = 4000) -> Promotion:
    """Register the run's model, once, and move the alias to it only if it beats the holder."""
    uri = run if run.startswith(MODEL_SCHEMES) else library.log(runs.Run.load(Path(run)).folder)
    store = Store(create=False)
    model, agent, client = models.locate(store, uri), models.download(uri), store.client
    name = name or f"cardlab-{agent.trained_on.name}"
    with store.trying(f"promote to {name}@{alias}"):
        registered = _registered(store, name)
        holder = registered.aliases.get(alias)
        versions = [v for v in client.search_model_versions(f"run_id = '{model.source_run_id}'") if v.name == name]
        version = next((v for v in versions if model.model_uri == v.source or model.model_id == v.model_id), None)
        if holder is None:
            moved, reason = True, "it had no holder"
        elif version and str(version.version) == str(holder):
            moved, reason = False, "this model holds it already"
        else:
            seed = zlib.crc32(model.model_id.encode())  # Fresh deals for each challenger, so none can be fitted to.
            moved, reason = _beats(agent, models.download(f"models:/{name}/{holder}"), deals, seed)
            reason = f"{reason} against version {holder}"
        version = version or client.create_model_version(
            name, model.model_uri, model.source_run_id, model_id=model.model_id
        )
        if moved:
            if client.get_registered_model(name).aliases.get(alias) != holder:
                raise CardlabError(f"{name}@{alias} moved while the two were compared; give the command again")
            client.set_registered_model_alias(name, alias, version.version)
    return Promotion(name, int(version.version), alias, moved, reason)


def _registered(store: Store, name: str) -> Any:
    try:
        return store.client.get_registered_model(name)
    except store.mlflow.MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return store.client.create_registered_model(name)


def _beats(agent: files.Trained, holder: files.Trained, deals: int, seed: int) -> tuple[bool, str]:
    """By exact value where the game has a solver, and otherwise with the whole 95% interval ahead."""
    game, own = holder.trained_on, agent.trained_on
    if difference := changed({"game": game.name, **game.table_rules()}, {"game": own.name, **own.table_rules()}):
        raise CardlabError(f"the holder learned under other rules ({difference}); give another --name")
    if exact := game.offer("exact"):
        gap = exact(agent, game)["exact_value"] - exact(holder, game)["exact_value"]
        return gap > _ROUNDING, f"its exact value is {gap:+.7f} a hand"
    streams = spawn(seed, Purpose.SELECTION, deals)
    if game.seats == 1:
        mine, theirs = (play(game, [player], streams)["result"][:, 0] for player in (agent, holder))
        lead = mean_interval(mine - theirs)
        return (lead.low or 0) > 0, f"it makes {points(lead._asdict(), 3)} a game on {deals:,} shared deals"
    with progress_bar("challenge", deals, "pairs") as bar:
        rate = Duel(game, agent, holder).play(streams, bar.update).summary()["win_rate"]
    return rate["low"] > 0.5, f"it wins {percent(rate)} on {deals:,} paired deals"
