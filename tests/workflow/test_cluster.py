"""Sweeps on a real Ray cluster: a head and a worker node on loopback, which share no folder with the driver."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.helpers import mlflow_runs, start, wait_for

pytestmark = pytest.mark.slow

# Ray's API server asks cloud metadata addresses where it runs, even with usage statistics off. So it is left out.
NODE = """
from unittest import mock
from ray.scripts.scripts import main
with mock.patch("ray._private.node.Node.start_api_server"):
    main()
"""
SWEEP = "train", "-m", "game=lostcities", "experiment=smoke", "reward=diff,win", "seed=0,1"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def family(node):
    return [node, *node.children(recursive=True)]


@pytest.fixture
def cluster(monkeypatch):
    """The cluster's address, its two nodes, and their own folder."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps every address on loopback
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    nodes = []
    with tempfile.TemporaryDirectory(prefix="ray") as folder:  # Socket paths must be short.
        head = f"--head --port={port} --include-dashboard=false --no-monitor --temp-dir={folder}/ray"
        common = "--block --num-cpus=1 --node-ip-address=127.0.0.1 --object-store-memory=80000000 --disable-usage-stats"
        try:
            for role in (head, f"--address=127.0.0.1:{port}"):
                command = [sys.executable, "-c", NODE, "start", *role.split(), *common.split()]
                nodes.append(psutil.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": folder}))
                wait_for(lambda: listening(port) and "raylet" in [p.name() for p in family(nodes[-1])], nodes[-1])
            yield f"127.0.0.1:{port}", nodes, Path(folder)
        finally:
            processes = [process for node in nodes if node.is_running() for process in family(node)]
            for node in nodes:
                node.terminate()
            for process in psutil.wait_procs(processes, timeout=10)[1]:
                process.kill()


def agents(folder):
    return {path.parent.name: path.read_bytes() for path in Path(folder).glob("*/agent.npz")}


def test_a_sweep_outlives_a_killed_worker_and_gives_the_bytes_of_a_serial_one(cli, cluster):
    address, nodes, elsewhere = cluster
    on_ray = *SWEEP, "out=ray", "hydra/launcher=ray", f"hydra.launcher.ray.init.address={address}"
    driver = start(*on_ray, stderr=subprocess.STDOUT)
    wait_for(lambda: len(list(elsewhere.glob("cardlab-*/config.yaml"))) == 2, driver)  # Both nodes are training.
    sockets = [c for node in nodes for process in family(node) for c in process.net_connections("tcp")]
    assert sockets and all(c.laddr.ip.endswith("127.0.0.1") for c in sockets)
    (worker,) = [process for process in family(nodes[1]) if "ray::_train" in " ".join(process.cmdline())]
    worker.kill()
    out = driver.communicate()[0]
    assert driver.returncode == 0, out

    assert cli(*SWEEP, "out=serial", "tracking.enabled=false")[0] == 0
    assert len(set(agents("ray").values())) == 4 and agents("ray") == agents("serial")
    children = [run for run in mlflow_runs()[1] if "mlflow.parentRunId" in run.data.tags]
    assert len(children) == 4 and all("cardlab.model" in run.data.tags for run in children)
    assert "Skipping 4 of 4" in cli(*on_ray)[2]
