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

from cardlab.agents.trained import files, own_code
from cardlab.agents.trained.own_code import OwnCode
from cardlab.core import sources, storage, user_code
from cardlab.core.progress import say
from cardlab.games import abilities
from cardlab.games.base import Game
from cardlab.store.client import Store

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
        name for path, text in (user_code.source_of(modules) | own).items() for name in sources.imports(path, text)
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
        signature=_signature([*example[0], *game.optional_fields, "probabilities"]) if example else False,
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
    if not isinstance(game, abilities.Notation):
        return []
    states = game.new(np.arange(16, dtype=np.uint64))
    return [{"id": 1, **json.loads(json.dumps(game.write_position(states[~states["done"]][0])))}]


def _signature(fields: Iterable[str]) -> Any:
    """Fields may be left out, and a card may be a number or text. The agent checks them, and names what is wrong."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    names: list[Any] = [0, *dict.fromkeys(fields)]  # Positions as JSON text make a data frame with the one column 0.
    inputs = Schema([ColSpec(AnyType(), name, required=False) for name in names])
    outputs: list[Any] = [ColSpec(AnyType(), name, required=name == "move") for name in ("move", "id", "probabilities")]
    return ModelSignature(inputs, Schema(outputs))
