"""Real servers on loopback: MLflow's tracking server, its model server and its pages, and one that misbehaves."""

import contextlib
import http.server
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import psutil
import pytest

import cardlab
from tests.helpers import POSITION, mlflow_runs, start, wait_for

SMALL = ["experiment=smoke", "game.state=total"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def mlflow_command(command, port, **options):
    def answers():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    server = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "mlflow",
            *command.split(),
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--workers",
            "1",
        ],
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PATH": path},
        start_new_session=True,
        **options,
    )
    try:
        wait_for(answers, server)
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.mark.slow
def test_two_folders_share_a_server_and_its_dropping_out_costs_no_training(cli, store, monkeypatch, tmp_path):
    port, serve = free_port(), "server --backend-store-uri sqlite:///mlflow.db"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    arguments = ["experiment=smoke", "game.state=total_soft_dealer", "agent.games=30_000_000"]
    for folder in ("one", "two"):
        Path(folder).mkdir()
    monkeypatch.chdir("one")
    with mlflow_command(serve, port, cwd=tmp_path):
        process = start("train", *arguments, "out=run", "checkpoint_seconds=0")
        wait_for(Path("run/checkpoint.npz").exists, process)
    err = process.communicate()[1]
    cli("train", *arguments, "tracking.enabled=false", "out=unbroken")
    assert process.returncode == 0 and "cardlab log run" in err
    assert Path("run/agent.npz").read_bytes() == Path("unbroken/agent.npz").read_bytes()

    with mlflow_command(serve, port, cwd=tmp_path):
        assert "now names it" in cli("promote", "run")[1]
        monkeypatch.chdir("../two")
        assert cli("train", *SMALL, "out=run")[0] == 0 and "stays as it was" in cli("promote", "run")[1]
        assert cli("train", "--from", "models:/cardlab-blackjack@best", "out=again", "tracking.enabled=false")[0] == 0
    assert Path("again/agent.npz").read_bytes() == Path("../one/run/agent.npz").read_bytes()
    assert not list(tmp_path.glob("*/mlflow.db")) and not list(tmp_path.glob("*/mlartifacts"))
    client, runs = mlflow_runs(tmp_path)
    assert len(runs) == 2 and all(run.info.artifact_uri.startswith("mlflow-artifacts:") for run in runs)
    assert [len(client.get_metric_history(run.info.run_id, "train/step")) for run in runs] == [100, 100]


@pytest.mark.slow
def test_a_served_model_answers_every_usual_payload(store):
    run = cardlab.train("game=lostcities", "experiment=smoke", "agent.steps=1", "evaluation.deals=2")
    other = POSITION | {"id": "second", "hand": ["Wx", *POSITION["hand"][1:]]}
    first = POSITION | {"id": "first"}
    expected = [run.agent.act(position) for position in (first, other)]
    payloads = [
        {"inputs": [first, other]},
        {"instances": [first, other]},
        {"inputs": [json.dumps(first), json.dumps(other)]},
        {"dataframe_records": [first, other]},
        {"dataframe_split": {"columns": list(first), "data": [[p[key] for key in first] for p in (first, other)]}},
    ]
    with mlflow_command(f"models serve --env-manager local -m {run.model}", free_port()) as address:

        def post(payload):
            return httpx.post(f"{address}/invocations", json=payload, timeout=120, trust_env=False)

        for payload in payloads:
            assert post(payload).json() == {"predictions": expected}, payload
        assert post({"inputs": first}).json() == {"predictions": expected[:1]}
        (example,) = Path("mlartifacts").rglob("serving_input_example.json")
        assert "move" in post(json.loads(example.read_text())).json()["predictions"][0]
        refusal = post({"inputs": [POSITION | {"hand": ["G5"]}]})
        assert refusal.status_code == 400 and "hand must hold 8 cards" in refusal.text
        for form in ("inputs", "dataframe_records"):
            refusal = post({form: [first | {"Hands": 4}]})
            assert refusal.status_code == 400 and "Hands" in refusal.text and "unknown field" in refusal.text


@pytest.mark.slow
def test_a_model_plays_where_cardlab_is_not_installed(store):
    run = cardlab.train(*SMALL)
    (model,) = (path.parent for path in Path("mlartifacts").rglob("MLmodel"))
    assert not any("cardlab" in (model / name).read_text() for name in ("requirements.txt", "conda.yaml"))
    positions = [{"game": "blackjack", "hand": hand, "dealer": 10} for hand in (["10", "10"], [2, "3", 2])]
    script = f"""
import json, os, sys
sys.path[:] = [path for path in sys.path if not os.path.exists(os.path.join(path, "cardlab", "core"))]
import mlflow
model = mlflow.pyfunc.load_model({str(model)!r})
assert "hand" in model.metadata.signature.inputs.input_names() and len(model.predict(model.input_example)) == 1
print(json.dumps([model.predict({positions}), "cardlab.core" in sys.modules]))
"""
    answers, imported = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert answers == list(map(run.agent.act, positions)) and not imported


@pytest.mark.slow
def test_the_ui_opens_on_the_runs_and_leaves_no_process(store):
    cardlab.train(*SMALL)
    process = start("ui", "--port", 0, "--no-browser")
    name, address = process.stdout.readline().split()
    children = psutil.Process(process.pid).children(recursive=True)
    try:
        assert name == "cardlab-blackjack:" and address.startswith("http://127.0.0.1:") and "/runs" in address
        assert httpx.get(address, timeout=120, trust_env=False).is_success
        assert children[0].environ()["MLFLOW_DISABLE_TELEMETRY"] == "true"
    finally:
        process.terminate()
        process.communicate()
    assert not [child for child in psutil.wait_procs(children, timeout=30)[1] if child.status() != "zombie"]


@pytest.fixture
def answering(monkeypatch):
    """A tracking server with one experiment and no runs, which answers with the given statuses first."""
    statuses = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            body = json.dumps({"experiment": {"experiment_id": "1", "lifecycle_stage": "active"}}).encode()
            self.send_response(status := statuses.pop(0) if statuses else 403 if "create" in self.path else 200)
            body = body if status == 200 else b"Not now"
            self.send_header("content-length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{server.server_port}")
        yield statuses
        server.shutdown()


def test_a_busy_server_is_asked_again_and_a_forbidden_sweep_gets_a_message(cli, answering):
    answering.append(429)
    status, _, err = cli("train", "-m", *SMALL, "seed=0,1")
    assert status == 1 and "cannot start the sweep's run" in err and "403" in err and not answering
