"""One training is one MLflow run and one model, and the run folder says where it came from."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cardlab
from cardlab.agents.loading import load_agent, path_of
from cardlab.arena import evaluation
from cardlab.learn.loop import Interrupted, Training
from cardlab.lostcities.plugin import LostCitiesPlugin
from cardlab.workflow.runs import input_hashes
from tests.helpers import DATA, QUICK, mlflow_runs

SMALL = ["experiment=smoke", "game.state=total"]
TINY = ["game=lostcities", *QUICK, "agent.steps=8192", "agent.width=8", "evaluation.deals=4"]


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def record(folder):
    return json.loads(Path(folder, "provenance.json").read_text())


def logged_models():
    client, _ = mlflow_runs()
    return client.search_logged_models([experiment.experiment_id for experiment in client.search_experiments()])


def stop_early(monkeypatch, *overrides):
    """Train until the first checkpoint."""
    save = Training.save

    def save_and_stop(training):
        save(training)
        raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(Training, "save", save_and_stop)
        cardlab.train(*overrides, "checkpoint_seconds=0")


def test_a_run_logged_later_has_the_commit_and_diff_of_its_training(cli, store, monkeypatch):
    git("init", "-q")
    Path("notes.txt").write_text("old\n")
    git("add", "notes.txt")
    git("commit", "-qm", "first")
    Path("notes.txt").write_text("new\n")
    trained_at = git("rev-parse", "HEAD")
    with monkeypatch.context() as patch:
        patch.setenv("DVC_EXP_NAME", "lucky-deal")
        cardlab.train(*SMALL, "tracking.enabled=false", "out=run")
    git("commit", "-qam", "second")
    first, second = (cli("log", "run")[1] for _ in range(2))

    client, (run,) = mlflow_runs()
    tags, (model,) = run.data.tags, logged_models()
    assert first == second and model.model_uri in first and run.info.status == "FINISHED"
    assert (tags["mlflow.source.git.commit"], tags["mlflow.source.git.dirty"]) == (trained_at, "true")
    assert tags["dvc.experiment"] == "lucky-deal" and tags["cardlab.device"].startswith("cpu") and tags["package.numpy"]
    assert "+new" in record("run")["diff"] and tags["cardlab.diff_sha256"] == record("run")["diff_sha256"]
    assert {artifact.path for artifact in client.list_artifacts(run.info.run_id)} == {"config.yaml", "provenance.json"}
    assert len(client.get_metric_history(run.info.run_id, "regret")) == 1
    assert model.name == "blackjack_qlearning_smoke_state=total_seed=0" and model.params == run.data.params
    assert {metric.key: metric.value for metric in model.metrics}["regret"] == run.data.metrics["regret"]


@pytest.mark.parametrize("release", ["this", "0.1"])
def test_other_results_in_a_logged_folder_get_a_run_of_their_own(cli, store, release):
    first = cardlab.train(*SMALL, "out=run")
    if release == "0.1":
        ticket = {
            "format": "cardlab tracking",
            "version": 1,
            "name": "old",
            "experiment": "cardlab-blackjack",
            "tags": {},
        }
        Path("run/tracking.json").write_text(json.dumps(ticket | {"token": record("run")["token"]}))
        Path("run/provenance.json").unlink()
    assert first.model in cli("log", "run")[1]
    second = cardlab.train(*SMALL, "agent.gamma=0.1", "tracking.enabled=false", "out=other")
    for name in ("agent.npz", "config.yaml", "curves.json", "metrics.json"):  # as `dvc checkout` would
        shutil.copy(second.folder / name, "run")
    assert first.model not in cli("log", "run")[1] == cli("log", "run")[1]
    regrets = {run.data.params["agent.gamma"]: run.data.metrics["regret"] for run in mlflow_runs()[1]}
    assert regrets == {"1.0": first.metrics["regret"], "0.1": second.metrics["regret"]} and len(logged_models()) == 2


@pytest.mark.parametrize("step", ["log_model_artifacts", "log_outputs", "set_terminated"])
def test_a_kill_while_the_model_is_logged_leaves_one_of_each(store, monkeypatch, step):
    from mlflow import MlflowClient

    def die(*_, **__):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(MlflowClient, step, die)
        cardlab.train(*SMALL, "out=run")
    uri = cardlab.train(*SMALL, "out=run").model
    client, (run,) = mlflow_runs()
    assert [model.model_uri for model in logged_models()] == [uri] and run.info.status == "FINISHED"
    assert len(client.get_metric_history(run.info.run_id, "regret")) == 1 and cardlab.load(uri).values.any()


def test_deleted_things_stay_deleted_and_no_dead_uri_is_printed(cli, store):
    dead = cardlab.train(*SMALL, "out=run").model
    client, (run,) = mlflow_runs()
    client.delete_logged_model(dead.removeprefix("models:/"))
    live = cli("log", "run")[1].split()[-1]
    assert live != dead and cardlab.load(live).game_name == "blackjack"
    client.delete_experiment(run.info.experiment_id)
    status, _, err = cli("train", *SMALL, "out=next")
    assert status == 1 and "was deleted" in err and not mlflow_runs()[1]
    assert cli("train", *SMALL, "out=next", "tracking.experiment=2024_01")[0] == 0
    assert client.get_experiment_by_name("2024_01") and len(mlflow_runs()[1]) == 1


@pytest.mark.parametrize("name", ["what?", "100%25 x#y"])
def test_a_project_renamed_in_mid_sweep_keeps_one_parent_and_its_models(cli, empty_store, monkeypatch, tmp_path, name):
    Path("old").mkdir()
    monkeypatch.chdir("old")
    shutil.copy(empty_store, "mlflow.db")
    sweep = "train", "-m", *SMALL, "seed=0,1", "out=sweep"
    with monkeypatch.context() as patch:
        patch.setattr(Training, "run", lambda *_: signal_stop())
        assert cli(*sweep)[0] == 130
    monkeypatch.chdir(Path(tmp_path, "old").rename(tmp_path / name))
    status, out, _ = cli(*sweep)
    assert status == 0 and list(tmp_path.iterdir()) == [tmp_path / name]
    assert [run.data.tags.get("mlflow.parentRunId") is None for run in mlflow_runs()[1]].count(True) == 1

    monkeypatch.setenv("DVC_ROOT", str(tmp_path / name))
    monkeypatch.chdir("sweep")
    assert cardlab.load(out.split()[-1]).game_name == "blackjack" and not Path("mlflow.db").exists()
    monkeypatch.delenv("DVC_ROOT")
    assert "no MLflow store" in cli("evaluate", out.split()[-1])[2] and not Path("mlflow.db").exists()


def signal_stop():
    raise Interrupted


def test_a_long_name_is_cut_short(store):
    cardlab.train(*SMALL, "agent.gamma=0." + "9" * 400)
    (run,) = mlflow_runs()[1]
    assert len(run.info.run_name) == 250 and run.info.run_name.endswith("seed=0")


def test_a_trials_name_in_mlflow_begins_with_what_was_swept(cli, store):
    assert cli("train", "-m", *SMALL, "agent.games=1000", "agent.gamma=0.5,0.9")[0] == 0
    names = [run.info.run_name for run in mlflow_runs()[1] if "mlflow.parentRunId" in run.data.tags]
    assert sorted(name.split()[0] for name in names) == ["gamma=0.5", "gamma=0.9"]


def test_any_record_runs_again_to_the_same_bytes(cli, store):
    run = cardlab.train(*SMALL, "agent.gamma=0.9", "seed=3", "out=run")
    records = "run", "run/config.yaml", run.model, f"runs:/{mlflow_runs()[1][0].info.run_id}/agent"
    for number, source in enumerate(records):
        status, _, err = cli("train", "--from", source, f"out={number}", "tracking.enabled=false")
        assert status == 0 and "warning" not in err
        assert Path(f"{number}/agent.npz").read_bytes() == Path("run/agent.npz").read_bytes()
    assert cli("train", "--from", "run", "-m", "seed=4,5", "out=more", "tracking.enabled=false")[0] == 0
    assert ["gamma: 0.9" in path.read_text() for path in Path("more").glob("*/config.yaml")] == [True, True]
    assert "did you mean seed" in cli("train", "--from", "run", "sed=1")[2]
    _, _, err = cli("train", "--from", DATA / "v1/blackjack", "out=released", "tracking.enabled=false")
    assert "does not record its code" in err
    assert Path("released/agent.npz").read_bytes() == (DATA / "v1/blackjack/agent.npz").read_bytes()


def test_a_changed_input_stops_a_resume_and_is_named_in_a_rerun(cli, monkeypatch):
    shutil.copy(DATA / "v1/lostcities/agent.npz", "rival.npz")
    overrides = [*TINY, "agent.opponent=rival.npz"]
    stop_early(monkeypatch, *overrides, "out=run")
    assert record("run")["inputs"] == {"agent.opponent": input_hashes.agent_hash(load_agent("rival.npz"))}
    shutil.copy(path_of("champion"), "rival.npz")
    status, _, err = cli("train", *overrides, "out=run")
    assert status == 1 and "agent.opponent changed" in err
    status, _, err = cli("train", "--from", "run", "out=again", "tracking.enabled=false")
    assert status == 0 and "an input has changed (agent.opponent)" in err


def test_a_run_is_not_evaluated_against_an_opponent_that_has_changed(capsys):
    shutil.copy(DATA / "v1/lostcities/agent.npz", "rival.npz")
    run = cardlab.train(*TINY, "agent.steps=1", "agent.opponent=rival.npz")
    assert cardlab.evaluate(run)["vs_opponent"] == run.metrics["vs_opponent"]
    shutil.copy(path_of("champion"), "rival.npz")
    assert "vs_opponent" not in cardlab.evaluate(run) and "rival.npz has changed" in capsys.readouterr().err


def test_changed_code_stops_a_resume_unless_that_is_asked_for(cli, monkeypatch):
    overrides = [*SMALL, "tracking.enabled=false", "out=run"]
    stop_early(monkeypatch, *overrides)
    stored = record("run")
    assert "cardlab/games/rewards.py" in stored["code"] and not any("lostcities" in name for name in stored["code"])
    stored["code"]["cardlab/games/rewards.py"] = "as it was then"
    Path("run/provenance.json").write_text(json.dumps(stored))
    assert "code changed since it began (cardlab/games/rewards.py)" in cli("train", *overrides)[2]
    assert cli("train", *overrides, "resume=any_code")[0] == 0 and len(record("run")["resumed"]) == 1


def test_a_raised_budget_gets_a_command_that_goes_on(cli):
    cardlab.train(*TINY, "out=my run")
    status, _, err = cli("train", *TINY, "agent.steps=12288", "out=my run")
    command = shlex.split(err.splitlines()[-1])
    assert status == 1 and "agent.init=my run" in command and "agent.steps=4096" in command
    assert cli(*command[1:], "tracking.enabled=false")[0] == 0 and record("my run-12288")["inputs"]["agent.init"]


def test_the_alias_moves_only_to_a_better_agent(cli, store):
    def promote(run):
        result = json.loads(cli("promote", run, "--name", "ace", "--json")[1])
        return result["version"], result["moved"]

    weak = cardlab.train(*SMALL, "out=weak")
    strong = cardlab.train("experiment=smoke", "game.state=total_soft_dealer", "tracking.enabled=false", "out=strong")
    assert [promote(run) for run in ("weak", "strong", weak.model, "strong")] == [
        (1, True),
        (2, True),
        (1, False),
        (2, False),
    ]
    for uri, run in (("models:/ace@best", strong), ("models:/ace/1", weak), ("models:/ace/latest", strong)):
        assert cardlab.grade(uri)["regret"] == run.metrics["regret"]
    assert "cannot find models:/ace@worst" in cli("evaluate", "models:/ace@worst")[2]
    assert "other rules" in cli("promote", shutil.copytree(DATA / "v1/lostcities", "lc"), "--name", "ace")[2]


def test_a_model_of_the_first_release_opens(store):
    import mlflow

    from cardlab.store.client import Store

    position = {"game": "blackjack", "hand": ["10", "9"], "dealer": "10"}
    assert mlflow.pyfunc.load_model(str(DATA / "v1/model")).predict([position]) == [{"move": "stay"}]
    own = Store()
    model = own.client.create_logged_model(own.experiment("old"), "agent")
    own.client.log_model_artifacts(model.model_id, str(DATA / "v1/model"))
    assert cardlab.load(model.model_uri).act(position) == {"move": "stay"}


@pytest.mark.parametrize(("stored", "place"), [("lostcities", "out=run"), ("lostcities-unfinished", "")])
def test_a_run_of_the_first_release_keeps_its_recipe_under_the_same_command(cli, stored, place):
    command = [
        "game=lostcities",
        "experiment=smoke",
        "agent.steps=4096",
        "agent.width=8",
        "agent.envs=16",
        "agent.minibatch=256",
    ]
    name = "lostcities-end_diff-smoke-steps=4096-width=8-envs=16-minibatch=256-seed=0-e54dc456"
    folder = Path("run" if place else f"runs/{name}")
    shutil.copytree(DATA / "v1" / stored, folder)
    status, out, err = cli("train", *command, *place.split(), "tracking.enabled=false")
    assert status == 0 and "keeps the recipe" in err and ("finished already" if place else "Resuming") in err
    assert str(folder) in out and cardlab.load(folder).referee is None


def test_a_run_that_the_first_release_began_goes_on_with_that_releases_champion(cli, monkeypatch):
    command = ["experiment=exploit", "agent.steps=2048", "agent.envs=16", "agent.minibatch=256", "evaluation.deals=4"]
    command += ["tracking.enabled=false"]
    with monkeypatch.context() as patch:
        patch.setitem(LostCitiesPlugin.agents, "champion", LostCitiesPlugin.agents["champion-0.1"])
        whole = cardlab.train(*command, "out=whole")
        patch.setattr(evaluation, "evaluate", lambda *_: sys.exit())  # It dies with its checkpoint in place.
        with pytest.raises(SystemExit):
            cardlab.train(*command, "out=run")
    Path("run/provenance.json").unlink()
    assert "Resuming" in cli("train", *command, "out=run")[2]
    for name in ("agent.npz", "metrics.json"):
        assert Path("run", name).read_bytes() == (whole.folder / name).read_bytes()
    assert "finished already" in cli("train", *command, "out=run")[2]
