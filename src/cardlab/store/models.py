"""Finding a logged model by its URI, and fetching its files."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardlab.core.errors import CardlabError
from cardlab.store.client import Store

MODEL_TAG = "cardlab.model"  # on a run: the URI of its model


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


@contextlib.contextmanager
def fetched(uri: str) -> Iterator[Path]:
    """A temporary folder with the model's agent file and the record of its code."""
    store = Store(create=False)
    location = f"{locate(store, uri).artifact_location}/artifacts"
    with tempfile.TemporaryDirectory() as folder:
        with store.trying(f"fetch the agent.npz of {uri}"):
            path = store.mlflow.artifacts.download_artifacts(location, dst_path=folder, tracking_uri=store.uri)
        yield Path(path)
