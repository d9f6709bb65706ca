"""Sweeps on a real Ray cluster: a head and a worker node on loopback, which share no folder with the driver."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.helpers import mlflow_runs, start, wait_for

pytestmark = pytest.mark.slow

# Ray's API server asks cloud metadata addresses where it runs, even with usage statistics off. So it is left out.
CLUSTER = """
import os, sys
from unittest import mock
from ray.cluster_utils import Cluster
with mock.patch("ray._private.node.Node.start_api_server"):
    cluster = Cluster()
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80_000_000}
    cluster.add_node(include_dashboard=False, no_monitor=True, temp_dir=os.path.abspath("ray"), **node)
    cluster.add_node(**node)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""
SWEEP = "train", "-m", "game=lostcities", "experiment=smoke", "reward=diff,win", "seed=0,1"


def unless_ended(query, *arguments):
    """Empty if the process has ended since it was listed."""
    try:
        return query(*arguments)
    except psutil.NoSuchProcess:
        return []


@pytest.fixture
def cluster(monkeypatch):
    """The cluster's address, the process that owns it, and its own folder."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps every address on loopback
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    with tempfile.TemporaryDirectory(prefix="ray") as folder:  # Socket paths must be short.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        owner = psutil.Popen([sys.executable, "-c", CLUSTER], cwd=folder, env=os.environ | {"TMPDIR": folder}, **pipes)
        address = owner.stdout.readline().strip()
        try:
            assert address.startswith("127.0.0.1:")
            yield address, owner, Path(folder)
        finally:
            processes = [owner, *owner.children(recursive=True)]
            owner.stdin.close()
            for process in psutil.wait_procs(processes, timeout=10)[1]:
                process.kill()


def agents(folder):
    return {path.parent.name: path.read_bytes() for path in Path(folder).glob("*/agent.npz")}


def test_a_sweep_outlives_a_killed_worker_and_gives_the_bytes_of_a_serial_one(cli, cluster):
    address, owner, elsewhere = cluster
    on_ray = *SWEEP, "out=ray", "hydra/launcher=ray", f"hydra.launcher.ray.init.address={address}"
    driver = start(*on_ray, stderr=subprocess.STDOUT)
    wait_for(lambda: len(list(elsewhere.glob("cardlab-*/config.yaml"))) == 2, driver)  # Both nodes are training.
    processes = owner.children(recursive=True)
    sockets = [connection for process in processes for connection in unless_ended(process.net_connections, "tcp")]
    assert sockets and all(connection.laddr.ip.endswith("127.0.0.1") for connection in sockets)
    worker, other = [own for own in processes if "ray::_train" in " ".join(unless_ended(own.cmdline))]
    assert worker.parent().name() == other.parent().name() == "raylet" and worker.ppid() != other.ppid()
    worker.kill()
    out = driver.communicate()[0]
    assert driver.returncode == 0, out

    assert cli(*SWEEP, "out=serial", "tracking.enabled=false")[0] == 0
    assert len(set(agents("ray").values())) == 4 and agents("ray") == agents("serial")
    children = [run for run in mlflow_runs()[1] if "mlflow.parentRunId" in run.data.tags]
    assert len(children) == 4 and all("cardlab.model" in run.data.tags for run in children)
    assert "Skipping 4 of 4" in cli(*on_ray)[2]
