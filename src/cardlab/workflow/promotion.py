"""MLflow's model registry: an alias names the strongest agent so far."""

import dataclasses
import zlib
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.agents.loading import MODEL_SCHEMES, download
from cardlab.agents.trained import files
from cardlab.arena.challenge import challenge
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game
from cardlab.store.client import Store
from cardlab.store.models import locate
from cardlab.workflow import library
from cardlab.workflow.runs.input_hashes import changed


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
    model, agent, client = locate(store, uri), download(uri), store.client
    name = name or f"cardlab-{agent.trained_on.name}"
    with store.trying(f"promote to {name}@{alias}"):
        with store.exclusive():
            holder = _registered(store, name).aliases.get(alias)
        version = _version(store, name, model)
        if holder is None:
            moved, reason = True, "it had no holder"
        elif version and str(version.version) == str(holder):
            moved, reason = False, "this model holds it already"
        else:
            rival = download(f"models:/{name}/{holder}")
            rival.name = f"version {holder}"
            seed = zlib.crc32(model.model_id.encode())  # Fresh deals for each challenger, so none can be fitted to.
            moved, reason = challenge(_shared_game(agent, rival), agent, rival, deals, seed)
        with store.exclusive():  # Another process may have registered the model, or moved the alias, during the match.
            version = _version(store, name, model) or client.create_model_version(
                name, model.model_uri, model.source_run_id, model_id=model.model_id
            )
            if moved:
                if str(client.get_registered_model(name).aliases.get(alias)) not in (str(holder), str(version.version)):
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


def _version(store: Store, name: str, model: Any) -> Any:
    """The model's version under this name, or None if it is not registered."""
    versions = [v for v in store.client.search_model_versions(f"run_id = '{model.source_run_id}'") if v.name == name]
    return next((v for v in versions if model.model_uri == v.source or model.model_id == v.model_id), None)


def _shared_game(agent: files.Trained, holder: files.Trained) -> Game:
    game, own = holder.trained_on, agent.trained_on
    if difference := changed({"game": game.name, **game.table_rules()}, {"game": own.name, **own.table_rules()}):
        raise CardlabError(f"the holder learned under other rules ({difference}); give another --name")
    return game
