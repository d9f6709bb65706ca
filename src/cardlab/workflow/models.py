"""Agents as MLflow models."""

import tempfile
import warnings
from pathlib import Path

from cardlab import __version__
from cardlab.agents import files
from cardlab.errors import CardlabError
from cardlab.workflow.store import Store, brief

_MODEL_CODE = Path(__file__).with_name("pyfunc.py")


def log(store: Store, run: str, agent: Path) -> str:
    """Log an agent file as a model of `run`, and return its `models:/` URI."""
    mlflow = store.mlflow
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    mlflow.set_tracking_uri(store.uri)
    try:
        with mlflow.start_run(run_id=run), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Add type hints")
            return mlflow.pyfunc.log_model(
                name="agent",
                python_model=str(_MODEL_CODE),
                artifacts={"agent": str(agent)},
                pip_requirements=[f"cardlab=={__version__}"],  # Inferring them takes many seconds.
            ).model_uri
    finally:
        mlflow.set_tracking_uri(previous)


def download(uri: str) -> files.Trained:
    """The agent of a `models:/` URI. Only its weights are opened; the model's code never runs."""
    store = Store()
    with tempfile.TemporaryDirectory() as folder:
        try:
            path = store.mlflow.artifacts.download_artifacts(
                uri, dst_path=folder, tracking_uri=store.uri, registry_uri=store.uri
            )
        except Exception as error:
            raise CardlabError(f"cannot fetch {uri}: {brief(error)}") from None
        agent = Path(path) / "artifacts" / files.FILE_NAME
        if not agent.exists():
            raise CardlabError(f"{uri} is not a cardlab model: it has no {files.FILE_NAME}")
        return files.load(agent)
