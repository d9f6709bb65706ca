"""Agents as MLflow models."""

import tempfile
from pathlib import Path

from cardlab import __version__
from cardlab.agents import files
from cardlab.core.errors import CardlabError
from cardlab.workflow.store import Store, brief

_MODEL_CODE = Path(__file__).with_name("pyfunc.py")


def log(store: Store, run: str, agent: Path) -> str:
    """Log an agent file as a model of `run`, and return its `models:/` URI."""
    from mlflow.entities import LoggedModelOutput
    from mlflow.models import Model

    client = store.client  # `log_model` would do this in one call, but only through MLflow's global state.
    model = client.create_logged_model(client.get_run(run).info.experiment_id, name="agent", source_run_id=run)
    with tempfile.TemporaryDirectory() as folder:
        store.mlflow.pyfunc.save_model(
            folder,
            python_model=str(_MODEL_CODE),
            artifacts={"agent": str(agent)},
            pip_requirements=[f"cardlab=={__version__}"],  # Inferring them takes many seconds.
            mlflow_model=Model(run_id=run, model_id=model.model_id),
        )
        client.log_model_artifacts(model.model_id, folder)
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run, [LoggedModelOutput(model.model_id, 0)])
    return model.model_uri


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
