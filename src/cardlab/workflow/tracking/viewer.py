"""MLflow's own pages, on this project's store."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import psutil

from cardlab.core.errors import CardlabError
from cardlab.store.client import Store
from cardlab.store.mlflow_settings import OFFLINE

_NO_BACKGROUND_JOBS = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}  # They serve only MLflow's GenAI features.


@contextlib.contextmanager
def serving(port: int) -> Iterator[tuple[dict[str, str], Callable[[], object]]]:
    """The address of each experiment's runs, and a function that waits for the server to end."""
    store = Store(create=False)
    if store.uri.startswith("http"):
        yield _pages(store, store.address.rstrip("/")), int
        return
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    backend = {"MLFLOW_BACKEND_STORE_URI": store.uri}  # It may hold a password, and anyone can read a command line.
    with tempfile.TemporaryFile() as log:
        server = psutil.Popen(
            [sys.executable, "-m", "mlflow", "server", *options],
            env=os.environ | OFFLINE | _NO_BACKGROUND_JOBS | backend,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            while not _answers(port):
                if server.poll() is not None:
                    log.seek(0)
                    last = log.read().decode(errors="replace").replace(store.uri, store.address).strip()[-200:]
                    raise CardlabError(f"MLflow's server stopped: {last}")
                time.sleep(0.2)
            yield _pages(store, f"http://127.0.0.1:{port}"), server.wait
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for process in (*server.children(recursive=True), server):
                    process.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _pages(store: Store, root: str) -> dict[str, str]:
    """MLflow's front page opens on its GenAI view, which has no table of runs."""
    with store.trying("list the experiments"):
        used = [found for found in store.client.search_experiments() if found.name != "Default"]
    pages = {found.name: f"{root}/#/experiments/{found.experiment_id}/runs" for found in used}
    return {name: f"{page}?workflowType=machine_learning" for name, page in pages.items()} or {"MLflow": root}
