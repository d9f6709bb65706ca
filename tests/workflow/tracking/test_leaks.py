"""Secrets are planted all round a run, and everything that MLflow receives is searched for them."""

import contextlib
import http.server
import io
import json
import re
import shutil
import sys
import threading
import zipfile
from pathlib import Path

import httpx
import pytest

from cardlab.workflow.runs import provenance
from tests.helpers import ROOT
from tests.workflow.runs.test_lineage import git, record
from tests.workflow.tracking.test_servers import free_port, mlflow_command

TRAIN = ["train", "--config-dir", "conf", "game=lostcities", "experiment=smoke", "observation=guarded", "reward=keyed"]
TRAIN += ["agent.steps=1", "agent.envs=16", "agent.width=8", "evaluation.deals=2"]
INDEX = "https://me:SECRET_index@example.com/simple"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def project(monkeypatch, tmp_path):
    """The current folder becomes `rl/`, one project of a larger repository. Every secret begins with SECRET_."""
    repository = tmp_path / "SECRET_folder"
    shutil.copytree(ROOT / "examples/observation", repository / "rl", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(repository / "rl")
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(
        {
            "guarded.py": Path("own_side.py").read_text().replace('"own_side"', '"guarded"'),
            "conf/observation/guarded.yaml": "# @package _global_\n# SECRET_remark\n"
            "modules: {observation: guarded}\ngame: {observation: guarded}\n",
            "conf/reward/keyed.yaml": "# @package _global_\nreward: keyed\nreward_options: {function: keyed.pay}\n",
            "keyed.py": "import api_keys  # SECRET_reward\n\ndef pay(turn):\n    return turn.gain\n",
            "api_keys.py": "KEY = 'SECRET_ignored'\n",
            ".env": "TOKEN=SECRET_dotenv\n",
            ".gitignore": "api_keys.py\n.env\n",
            ".gitattributes": "*.enc diff=vault\n",
            "vault.enc": "ciphertext old\n",
            "notes.txt": "old\n",
            "pyproject.toml": f'[project]\nname = "rl"\nversion = "1"\n[[tool.uv.index]]\nurl = "{INDEX}"\n',
            "uv.lock": f'version = 1\n[[package]]\nname = "rl"\nsource = {{ registry = "{INDEX}" }}\n',
            "requirements.txt": f"--index-url {INDEX}\n",
            "../billing/settings.ini": "old\n",
        }
    )
    git("init", "-q", "-b", "SECRET_branch", "..")
    git("remote", "add", "origin", "https://me:SECRET_remote@example.com/rl.git")
    git("config", "diff.vault.textconv", "sed s/ciphertext/SECRET_decrypted/")
    git("add", "..")
    git("commit", "-qm", "SECRET_message")
    write({"vault.enc": "ciphertext new\n", "notes.txt": "SECRET_edit\n", "untracked.txt": "SECRET_untracked\n"})
    write({"../billing/settings.ini": "SECRET_outside\n"})
    assert secrets(git("diff")) == {"decrypted", "edit", "outside"}
    monkeypatch.setattr(sys, "argv", [str(Path("SECRET_script.py").resolve()), "--token=SECRET_argument"])
    monkeypatch.setenv("OPENAI_API_KEY", "SECRET_variable")
    monkeypatch.setenv("PIP_INDEX_URL", INDEX)
    monkeypatch.setenv("MLFLOW_UV_AUTO_DETECT", "true")
    yield
    for name in ("guarded", "keyed", "api_keys"):
        sys.modules.pop(name, None)


def secrets(text):
    return set(re.findall(r"SECRET_([a-z]+)", text))


def readable(content):
    """The text in some bytes, with that of the entries if they are an archive."""
    parts = [content]
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += map(archive.read, archive.namelist())
    return b"\n".join(parts).replace(b"\0", b"").decode(errors="ignore")  # NumPy pads each letter with zeros.


def text_in(folder):
    return "\n".join(readable(path.read_bytes()) for path in Path(folder).rglob("*") if path.is_file())


@contextlib.contextmanager
def recording(server):
    """The address of a proxy for `server`, and the text of each request that passes through it."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            requests.append(f"{self.requestline}\n{self.headers}\n{readable(body)}")
            kind = {"content-type": self.headers.get("content-type", "application/octet-stream")}
            answer = client.request(self.command, self.path, content=body, headers=kind)
            self.send_response(answer.status_code)
            self.send_header("content-length", len(answer.content))
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_PUT = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with (
        httpx.Client(base_url=server, timeout=120, trust_env=False) as client,
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{proxy.server_port}", requests
        finally:
            proxy.shutdown()


def as_the_second_release_wrote_it(folder):
    """Release 0.2 recorded the whole repository's diff through its filters, and the source of every module."""
    stored = {key: value for key, value in record(folder).items() if key not in ("diff_sha256", "send_diff")}
    modules = {name: Path(name).read_text() for name in ("guarded.py", "keyed.py", "api_keys.py")}
    stored |= {"version": 1, "cardlab": "0.2.0", "diff": git("diff"), "modules": modules}
    stored["resumed"] = [{key: stored[key] for key in ("commit", "dirty", "diff", "code", "inputs")}]
    write({f"{folder}/provenance.json": json.dumps(stored), f"{folder}/uncommitted.diff": stored["diff"]})


def use_every_command(cli):
    def succeed(*arguments):
        status, out, err = cli(*arguments)
        assert status == 0 and "warning" not in err and not secrets(out + err), err

    succeed(*TRAIN, "out=run")
    for seed, folder in enumerate(("later", "promoted", "old"), 1):
        succeed(*TRAIN, f"seed={seed}", f"out={folder}", "tracking.enabled=false")
    as_the_second_release_wrote_it("old")
    succeed("log", "later", "old", "--config-dir", "conf")
    succeed("promote", "promoted", "--name", "guarded", "--config-dir", "conf")
    succeed(*TRAIN, "-m", "seed=4,5", "out=sweep")
    succeed("train", "--from", "models:/guarded@best", "--config-dir", "conf", "out=again")
    assert Path("again/agent.npz").read_bytes() == Path("promoted/agent.npz").read_bytes()


@pytest.mark.slow
def test_a_server_receives_no_secret_and_a_diff_only_on_request(cli, store, project, monkeypatch, tmp_path):
    with (
        mlflow_command("server --backend-store-uri sqlite:///mlflow.db", free_port(), cwd=tmp_path) as server,
        recording(server) as (address, requests),
    ):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:SECRET_password@{address}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "120")
        use_every_command(cli)
        received = "\n".join(requests)
        assert secrets(received) == set() and "OPENAI_API_KEY" not in received
        assert "class OwnSide" in received  # The search sees the code that a model needs.
        assert record("run")["diff_sha256"] in received and record("run")["inputs"]["api_keys.py"] in received

        assert cli(*TRAIN, "tracking.diff=true", "out=asked")[0] == 0
        assert secrets("\n".join(requests)) == {"edit"}


def test_a_store_holds_no_secret_and_a_diff_only_on_request(cli, store, project, monkeypatch, tmp_path):
    def held():
        return readable((tmp_path / "mlflow.db").read_bytes()) + text_in(tmp_path / "mlartifacts")

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    assert cli(*TRAIN, "out=run")[0] == cli(*TRAIN, "seed=1", "out=old", "tracking.enabled=false")[0] == 0
    as_the_second_release_wrote_it("old")
    assert cli("log", "old", "--config-dir", "conf")[0] == 0
    assert secrets(held()) == set() and "class OwnSide" in held() and record("run")["diff_sha256"] in held()
    assert secrets(text_in("run")) == {"edit"}

    assert cli(*TRAIN, "tracking.diff=true", "tracking.enabled=false", "out=asked")[0] == 0
    assert cli("log", "asked", "--config-dir", "conf")[0] == 0 and secrets(held()) == {"edit"}


def test_the_diff_is_the_projects_own_and_its_hash_covers_the_repository(project):
    git("config", "diff.external", "echo SECRET_external")
    first = provenance.checkout()
    assert secrets(first["diff"]) == {"edit"} and "+ciphertext new" in first["diff"]

    write({"vault.enc": "ciphertext old\n", "notes.txt": "old\n"})
    outside = provenance.checkout()
    assert outside["dirty"] and not outside["diff"] and outside["diff_sha256"] not in (None, first["diff_sha256"])

    write({"../billing/settings.ini": "old\n"})
    clean = provenance.checkout()
    assert (clean["dirty"], clean["diff"], clean["diff_sha256"]) == (False, "", None)
