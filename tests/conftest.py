import os
import shutil

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="", DVC_NO_ANALYTICS="1")

try:
    from hypothesis import settings
except ImportError:  # The GPU tests need only torch, numba and pytest.
    pass
else:
    settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
    settings.load_profile("quick")


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs a POSIX system")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test works in an empty folder, with an MLflow store of its own."""
    monkeypatch.chdir(tmp_path)
    for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns its exit status, its output, and its errors."""
    from cardlab.cli import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return (1, out, err + status) if isinstance(status, str) else (status, out, err)

    return run


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from mlflow import MlflowClient

    path = tmp_path_factory.mktemp("store") / "mlflow.db"
    MlflowClient(f"sqlite:///{path}").search_experiments()
    return path


@pytest.fixture
def store(empty_store, scratch):
    """An empty MLflow store in the test's folder. Building its tables takes seconds, so this is a copy."""
    shutil.copy(empty_store, "mlflow.db")
