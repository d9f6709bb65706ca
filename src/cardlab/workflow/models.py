"""Agents as MLflow models."""

import importlib.metadata
import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents import files
from cardlab.core import sources, storage
from cardlab.core.errors import CardlabError
from cardlab.workflow.store import Store

MODEL_TAG = "cardlab.model"

_MODEL_CODE = Path(__file__).with_name("pyfunc.py")
_TO_PLAY = ("mlflow", "numba", "numpy", "pydantic", "pyyaml", "scipy", "tqdm")  # Inferring them takes many seconds.
_NAMING_MODULES = ("game.module", "modules.")  # Importing these registers what an agent needs.
_MAX_NAME = 100


def log(store: Store, run: str, agent: Path, modules: Mapping[str, str] | None = None) -> str:
    """The `models:/` URI of the one model of `run`, which is logged unless it is there.

    `modules` is the source of the user's own, by relative path.
    """
    from mlflow.entities import LoggedModelOutput

    client = store.client  # `log_model` would do this in one call, but only through MLflow's global state.
    source = client.get_run(run)
    found = client.search_logged_models([source.info.experiment_id], f"source_run_id = '{run}'")
    model = next(iter(sorted(found, key=lambda model: model.status != "READY")), None)
    if model is None:
        label = f"{source.data.params.get('game.name', '')} {source.info.run_name}"
        name = re.sub(r"[^\w=+-]+", "_", label.strip())[:_MAX_NAME]
        model = client.create_logged_model(source.info.experiment_id, name, run, params=source.data.params)
    if model.status != "READY":
        with tempfile.TemporaryDirectory() as scratch:
            imports = [name for key, name in source.data.params.items() if key.startswith(_NAMING_MODULES)]
            _save(store, Path(scratch), agent, modules or {}, imports, run_id=run, model_id=model.model_id)
            client.log_model_artifacts(model.model_id, str(Path(scratch, "model")))
        client.finalize_logged_model(model.model_id, "READY")
    if all(output.model_id != model.model_id for output in getattr(source.outputs, "model_outputs", ())):
        client.log_outputs(run, [LoggedModelOutput(model.model_id, 0)])
    return model.model_uri


def _save(
    store: Store, scratch: Path, path: Path, modules: Mapping[str, str], imports: list[str], **identity: str
) -> None:
    """A model carries the code that plays, since no package index has this cardlab."""
    agent = files.load(path)
    game = type(agent.trained_on).__module__
    own = sources.closure(["cardlab.agents.loading", game])
    code = {name: file.read_text("utf-8") for name, file in own.items() if name.startswith("cardlab/")} | dict(modules)
    storage.write_json(scratch / "code.json", {"files": code, "imports": sorted({*imports, game} - {"__main__"})})
    needs = [*_TO_PLAY, *(["torch"] if any("torch" in text for text in modules.values()) else [])]
    example = _example(agent)
    store.mlflow.pyfunc.save_model(
        str(scratch / "model"),
        python_model=str(_MODEL_CODE),
        artifacts={"agent": str(path), "code": str(scratch / "code.json")},
        pip_requirements=[f"{name}=={importlib.metadata.version(name).partition('+')[0]}" for name in needs],
        signature=_signature(example[0]) if example else False,
        input_example=example or None,
        mlflow_model=store.mlflow.models.Model(**identity),
    )


def _example(agent: files.Trained) -> list[dict[str, Any]]:
    """An opening position, if the game has a notation."""
    game = agent.trained_on
    states = game.new(np.arange(16, dtype=np.uint64))
    try:
        return [{"id": 1, **json.loads(json.dumps(game.write_position(states[~states["done"]][0])))}]
    except CardlabError:
        return []


def _signature(position: Mapping[str, Any]) -> Any:
    """Fields may be left out, and a card may be a number or text. The agent checks them, and names what is wrong."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    names: list[Any] = [0, *position]  # Positions given as JSON text make a data frame with the one column 0.
    inputs = Schema([ColSpec(AnyType(), name, required=False) for name in names])
    return ModelSignature(inputs, Schema([ColSpec(AnyType(), "move"), ColSpec(AnyType(), "id", required=False)]))


def locate(store: Store, uri: str) -> Any:
    """The logged model behind `models:/ID`, `models:/NAME@ALIAS`, `models:/NAME/VERSION` or `runs:/ID`."""
    client, (scheme, _, path) = store.client, uri.rstrip("/").partition(":/")
    with store.trying(f"find {uri}"):
        if scheme == "runs":
            model = client.get_run(path.partition("/")[0]).data.tags.get(MODEL_TAG, "")
        elif "@" in path:
            model = _source(client.get_model_version_by_alias(*path.rsplit("@", 1)))
        elif "/" in path:
            name, version = path.rsplit("/", 1)
            if not version.isdecimal():
                latest = client.get_registered_model(name).latest_versions  # one for each stage
                own = [v.version for v in latest if version.lower() in ("latest", v.current_stage.lower())]
                version = max(own, key=int, default=version)
            model = _source(client.get_model_version(name, version))
        else:
            model = uri.rstrip("/")
        if not model.startswith("models:/"):
            raise CardlabError(f"{uri} has no cardlab model")
        return client.get_logged_model(model.removeprefix("models:/"))


def _source(version: Any) -> str:
    return f"models:/{version.model_id}" if version.model_id else version.source


def download(uri: str) -> files.Trained:
    """The agent of a model's URI. Only its weights are opened; the model's code never runs."""
    store = Store(create=False)
    location = f"{locate(store, uri).artifact_location}/artifacts/{files.FILE_NAME}"
    with tempfile.TemporaryDirectory() as folder:
        with store.trying(f"fetch the {files.FILE_NAME} of {uri}"):
            path = store.mlflow.artifacts.download_artifacts(location, dst_path=folder, tracking_uri=store.uri)
        try:
            return files.load(Path(path))
        except CardlabError as error:
            raise CardlabError(str(error).replace(path, uri)) from None
