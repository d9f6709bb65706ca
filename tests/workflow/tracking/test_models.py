"""An MLflow model plays with the code that it carries, carries no more, and refuses what the bot protocol refuses."""

import json
import shutil
import subprocess
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from mlflow.pyfunc import scoring_server

import cardlab
from cardlab import CardlabError
from cardlab.workflow import library
from tests.helpers import QUICK
from tests.own_modules import OWN, TWENTY, edit, own_project, reimport

pytestmark = pytest.mark.usefixtures("store", own_project.__name__)
EIGHTS = {"game": "casino", "hand": ["8", "8"], "dealer": "6"}
FOURTEEN = TWENTY | {"hand": ["10", "4"]}


def folder_of(uri):
    return next(Path("mlartifacts").rglob(f"{uri.removeprefix('models:/')}/artifacts"))


def load(uri):
    return mlflow.pyfunc.load_model(str(folder_of(uri)))


def carried(uri):
    return json.loads((folder_of(uri) / "artifacts/code.json").read_text())


def serve(model, payload):
    """What MLflow's server does with a request."""
    schema = model.metadata.get_input_schema()
    return json.loads(scoring_server.invocations(json.dumps(payload), "application/json", model, schema).response)


@pytest.mark.slow
def test_two_models_whose_modules_share_a_name_each_play_with_their_own():
    first = cardlab.train("experiment=smoke", *OWN)
    trained = [first.agent.act(position)["move"] for position in (TWENTY, FOURTEEN)]
    edit("mine/sight.py", ">= HIGH", "< HIGH - 3")
    reimport()
    second = cardlab.train("experiment=smoke", *OWN)
    models = [load(run.model) for run in (first, second)]
    moves = [[answer["move"] for answer in model.predict([TWENTY, FOURTEEN])] for model in models]
    assert moves == [["stay", "hit"], ["stay", "stay"]] and moves[0] == trained
    with pytest.raises(CardlabError, match="Dealer"):
        models[0].predict([TWENTY | {"Dealer": "6"}])
    with pytest.raises(CardlabError, match=r"mine/sight\.py has changed"):
        cardlab.load(first.model)  # This never runs a model's code.


@pytest.mark.slow
def test_a_run_is_logged_with_the_code_that_trained_it_and_without_its_reward():
    reward = ["agent=ppo", "agent.steps=1", "agent.width=8", "reward_options.function=mine.pay.private_reward"]
    expected = cardlab.train(*QUICK, *OWN, *reward, "out=run").agent.act(TWENTY)
    edit("limits.py", "15", "21")
    reimport()
    uri = library.log(Path("run"))
    own = {path: text for path, text in carried(uri)["files"].items() if not path.startswith("cardlab/")}
    assert list(own) == ["limits.py", "mine/sight.py"] and own["limits.py"] == "HIGH = 15\n"
    assert load(uri).predict([TWENTY]) == [expected]


@pytest.mark.slow
def test_a_helper_that_git_ignores_stays_on_this_machine():
    subprocess.run(["git", "init", "--quiet"], check=True)
    Path(".gitignore").write_text("limits.py\n")
    edit("limits.py", "15", "15  # swordfish")
    run = cardlab.train("experiment=smoke", *OWN)
    stored = [path for folder in (Path("mlartifacts"), run.folder) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"swordfish" in path.read_bytes()]
    assert load(run.model).predict([TWENTY]) == [{"move": "stay"}]
    edit("limits.py", "15", "21")
    with pytest.raises(CardlabError, match=r"needs limits\.py as it was in training"):
        load(run.model)


@pytest.mark.slow
def test_a_model_plays_with_its_own_cardlab_where_another_is_installed():
    run = cardlab.train("experiment=smoke")
    code, engine = carried(run.model), "cardlab/games/blackjack/__init__.py"
    code["files"][engine] = code["files"][engine].replace("return MOVES[move]", "return MOVES[move].upper()")
    (shutil.copytree(folder_of(run.model), Path("other")) / "artifacts/code.json").write_text(json.dumps(code))
    model = mlflow.pyfunc.load_model("other")
    assert model.predict([TWENTY]) == [{"move": "STAY"}]
    with pytest.raises(CardlabError, match="plays blackjack, not casino"):
        model.predict([EIGHTS])


def test_a_model_refuses_what_the_bot_protocol_refuses():
    run = cardlab.train("game=casino", "experiment=smoke")
    model = load(run.model)
    assert {"hands", "dealer_natural", "decks"} <= set(model.metadata.get_input_schema().input_names())
    good = [EIGHTS | {"id": 1, "hands": 4}, EIGHTS | {"id": 2, "hand": [8, "3"], "hands": 1}]
    answers = [run.agent.act(position) for position in good]
    assert answers[0]["move"] != "split"
    for given in (good, pd.DataFrame(good), list(map(json.dumps, good))):
        assert model.predict(given) == answers
    assert model.predict(good[1]) == answers[1:]
    for form in ("inputs", "instances", "dataframe_records"):
        assert serve(model, {form: good}) == {"predictions": answers}

    bad = EIGHTS | {"Hands": 4}
    for given in (bad, [bad], [EIGHTS, bad], pd.DataFrame([bad]), json.dumps(bad)):
        with pytest.raises(CardlabError, match="unknown field 'Hands'"):
            model.predict(given)
    split = {"columns": list(bad), "data": [list(bad.values())]}
    forms = ({"inputs": bad}, {"inputs": [bad]}, {"instances": [bad]}, {"dataframe_records": [bad]})
    for payload in (*forms, {"dataframe_split": split}):
        with pytest.raises(mlflow.MlflowException, match="unknown field 'Hands'") as refusal:
            serve(model, payload)
        assert refusal.value.get_http_status_code() == 400
    for given, message in [
        ([EIGHTS | {"hands": None}], "hands must be"),
        ([EIGHTS | {"hands": 2.0}], "hands must be"),
        ([EIGHTS | {"id": float("nan")}], "finite"),
        ([EIGHTS | {"id": "x" * 70_000}], "too long"),
        ([json.dumps(EIGHTS)[:-1] + ', "dealer": "7"}'], "given twice"),
    ]:
        with pytest.raises(CardlabError, match=message):
            model.predict(given)
