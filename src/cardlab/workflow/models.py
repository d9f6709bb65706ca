"""Agents as MLflow models."""

import importlib.metadata
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cardlab.agents import files, own_code
from cardlab.agents.own_code import OwnCode
from cardlab.core import plugins, sources, storage
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.games.base import Game
from cardlab.workflow.store import Store

MODEL_TAG = "cardlab.model"

_MODEL_CODE = Path(__file__).with_name("pyfunc.py")
_TO_PLAY = ("mlflow", "numba", "numpy", "pydantic", "pyyaml", "scipy", "tqdm")  # Inferring them takes many seconds.
_PLAYER = "cardlab.agents.player"
_MAX_NAME = 100


def log(store: Store, run: str, agent: Path) -> str:
    """The `models:/` URI of the one model of `run`, which is logged unless it is there."""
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
            _save(store, Path(scratch), agent, run_id=run, model_id=model.model_id)
            client.log_model_artifacts(model.model_id, str(Path(scratch, "model")))
        client.finalize_logged_model(model.model_id, "READY")
    if all(output.model_id != model.model_id for output in getattr(source.outputs, "model_outputs", ())):
        client.log_outputs(run, [LoggedModelOutput(model.model_id, 0)])
    return model.model_uri


def _save(store: Store, scratch: Path, agent: Path, **identity: str) -> None:
    """A model carries the code that plays, since no package index has this cardlab, and no other code."""
    game, design, code = files.requirements(agent)
    modules = own_code.modules_of(game, design)
    code = code if code and code.hashes else OwnCode.now(modules)
    own = own_code.shareable(code, agent)
    withheld = {path: digest for path, digest in code.hashes.items() if path not in own}
    if withheld:
        say(f"The model leaves out {', '.join(withheld)} (ignored by git, or gone), and needs that to load.")
    imported = {
        name for path, text in (plugins.source_of(modules) | own).items() for name in sources.imports(path, text)
    }
    ours = [name for name in (_PLAYER, type(game).__module__, *imported) if name.partition(".")[0] == "cardlab"]
    texts = {path: sources.read(file) for path, file in sources.closure(ours).items()} | own
    carried = {path: text.decode(errors="surrogateescape") for path, text in texts.items()}
    storage.write_json(scratch / own_code.MODEL_FILE, {"files": carried, "withheld": withheld, "imports": code.imports})
    needs = {*_TO_PLAY, *(["torch"] if design else []), *_distributions(imported, code)}
    example = _example(game)
    store.mlflow.pyfunc.save_model(
        str(scratch / "model"),
        # MLflow writes these paths into the model, so it gets copies, whose paths say nothing of the user's folders.
        python_model=str(shutil.copy(_MODEL_CODE, scratch)),
        artifacts={
            "agent": str(shutil.copy(agent, scratch / files.FILE_NAME)),
            "code": str(scratch / own_code.MODEL_FILE),
        },
        pip_requirements=[f"{name}=={importlib.metadata.version(name).partition('+')[0]}" for name in sorted(needs)],
        signature=_signature([*example[0], *game.optional_fields]) if example else False,
        input_example=example or None,
        mlflow_model=store.mlflow.models.Model(**identity),
    )


def _distributions(imported: Iterable[str], code: OwnCode) -> set[str]:
    """The installed packages that provide the libraries among these dotted names."""
    libraries = {name.partition(".")[0] for name in imported}
    libraries -= {"cardlab", *_TO_PLAY, *sys.stdlib_module_names, *(re.split("[/.]", path)[0] for path in code.hashes)}
    providers = importlib.metadata.packages_distributions() if libraries else {}
    return {name.lower() for library in libraries for name in providers.get(library, ())}


def _example(game: Game) -> list[dict[str, Any]]:
    """An opening position, if the game has a notation."""
    states = game.new(np.arange(16, dtype=np.uint64))
    try:
        return [{"id": 1, **json.loads(json.dumps(game.write_position(states[~states["done"]][0])))}]
    except CardlabError:
        return []


def _signature(fields: Iterable[str]) -> Any:
    """Fields may be left out, and a card may be a number or text. The agent checks them, and names what is wrong."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    names: list[Any] = [0, *dict.fromkeys(fields)]  # Positions as JSON text make a data frame with the one column 0.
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
    location = f"{locate(store, uri).artifact_location}/artifacts"  # with the record of the agent's code
    with tempfile.TemporaryDirectory() as folder:
        with store.trying(f"fetch the {files.FILE_NAME} of {uri}"):
            fetched = store.mlflow.artifacts.download_artifacts(location, dst_path=folder, tracking_uri=store.uri)
        path = Path(fetched, files.FILE_NAME)
        try:
            return files.load(path)
        except CardlabError as error:
            raise CardlabError(str(error).replace(str(path), uri)) from None
