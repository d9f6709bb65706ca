"""Each wrong step in writing a game or a learner gets an error that names the missing piece.

Every case is one of the examples with one edit.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cardlab
from cardlab.learn.loop import Training
from cardlab.workflow.config.compose import compose
from cardlab.workflow.runs import learning, named_agents
from tests.helpers import QUICK, ROOT
from tests.own_modules import edit, registered

FILES = {"nim": "conf/game/nim.yaml", "dqn": "conf/agent/dqn.yaml"}


@pytest.fixture
def example(monkeypatch):
    """Copies an example under the name `mine`, and edits its module or its configuration file."""

    def copy(name, old="", new=""):
        shutil.copytree(ROOT / "examples" / name, "own", ignore=shutil.ignore_patterns("__pycache__"))
        paths = [Path("own", file) for file in (f"{name}.py", FILES[name])]
        if old:
            edit(next(path for path in paths if old in path.read_text()), old, new)
        for path in paths:
            path.with_stem("mine").write_text(re.sub(rf"\b{name}\b", "mine", path.read_text()))
            path.unlink()
        return Path("own/conf")

    monkeypatch.setattr(sys, "path", list(sys.path))
    with registered():
        yield copy
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# @package _global_\n", "", "lacks the first line `# @package _global_`"),
        ("  name: nim\n", "", "lacks game.name"),
        ("  module: nim", "  ", "needs game.module"),
        ("  module: nim", "  module: nimm", "game.module: cannot import"),
        ("  sticks: 20", "  stick: 20", "unknown key game.stick; did you mean sticks"),
        ("  - override /agent: ppo\n", "", "unknown key agent.steps.*agent=qlearning"),
        ("@register\n", "", "mine registers no game 'mine'; decorate its class with @cardlab.games.register"),
        ('    name = "nim"\n', "", "a Game class that has a name"),
        ("    seats = 2\n", "", "Nim lacks seats"),
        ("    Rules = Rules\n", "", "Nim lacks Rules"),
        ("@dataclass(frozen=True)", "@dataclass", r"lacks Rules.*frozen=True"),
        ('state_dtype(2, ("sticks", np.int32))', 'np.dtype([("sticks", np.int32)])', r"lacks dtype = state_dtype\(2"),
        ("state_dtype(2,", "state_dtype(1,", r"lacks dtype = state_dtype\(2"),
        ("def step(", "def move(", "Nim lacks the method step"),
        ("def observe(", "def see(", "Nim.encoding fails.*observe"),
        ("return Sticks(self.rules.sticks)", "return Sticks", "encoding must return an instance of Encoding"),
        ("outputs = max_actions =", "outputs =", "Sticks lacks max_actions"),
        ("self.shape = (most + 1,)", "self.shape = most + 1", "Sticks lacks shape, a tuple"),
        ("out[:] = np.eye", "out = np.eye", "Sticks.observe must fill all of `out`"),
        ("np.eye(self.shape[0])", "np.eye(30)", r"Sticks.observe fails: ValueError.*mine.py, line \d+"),
        ("out[:] = np.where", "out = np.where", "Sticks.actions must fill all of `out`"),
        ("np.arange(len(TAKES)), NO_ACTION)", "TAKES, NO_ACTION)", "not below outputs = 3"),
        ("np.arange(len(TAKES)), NO_ACTION)", "np.arange(3), NO_ACTION)[:, ::-1]", "legal actions first"),
        ("[:, None] >= TAKES", "[:, None] > TAKES", "lists no legal action"),
        ("[:, None] >= TAKES", "[:, None] >= 0 * TAKES", "step fails on an action that Sticks.actions lists"),
        ('"heuristic":', '"perfect":', 'baselines lacks "heuristic"'),
        ('states["sticks"] % 4 - 1, 0)', 'states["sticks"], 2)', 'step fails on a move of "heuristic"'),
        ('states[states["done"].copy()] = fresh', "states = fresh", "restart must deal the finished games in place"),
        ('integers(fresh["stream"],', 'integers(fresh["stream"].copy(),', "draws from a copy of the streams"),
        ('integers(fresh["stream"], self.rules.sticks)', "np.random.randint(20, size=len(fresh))", "from a stream"),
        ('going = ~states["done"]', "going = np.ones(len(states), bool)", "a batch in which some games are done"),
        (
            'won = going & (states["sticks"] == 0)',
            'won = states["sticks"] == 0\n        states["mover"] ^= ~going',
            "done alone",
        ),
        ('states["mover"] ^= going', 'states["mover"] += going', "must keep mover a seat's number"),
        ('        states["done"] |= won\n', "", "lists no legal action for a game that is not done"),
    ],
)
def test_a_mistake_in_a_game_is_named(example, old, new, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        compose(["game=mine"], example("nim", old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: dqn\n", "", "lacks agent.name"),
        ("module: dqn", "", "needs agent.module"),
        ("width: 64", "widht: 64", "unknown key agent.widht; did you mean width"),
        ('@cardlab.register_learner("dqn")\n', "", "mine registers no agent 'mine'; decorate its class with @cardlab"),
        ('register_learner("dqn")', "register_learner", "needs the learner's name"),
        ('register_learner("dqn")', 'register_learner("ppo")', "agent=ppo is built in"),
        ("    Settings = DQNSettings\n", "", "lacks Settings, a dataclass that extends cardlab.learn.Settings"),
        ("@dataclass(frozen=True)\n", "", "DQNSettings lacks the decorator @dataclass"),
        ("    steps: int =", "    turns: int =", "lacks the field steps, the budget; set budget_key"),
        ("def state_dict(", "def save(", "lacks the method state_dict"),
        ("self.progress, self.budget = 0, task.settings.steps", "self.progress = 0", "DQN lacks budget"),
        ("return NetworkAgent.from_torch(", "return (dict)(a=1) or print(", "agent must return a NetworkAgent"),
        ("nn.Linear(width, width), nn.ReLU()", "nn.Linear(width, width), nn.Tanh()", "a ReLU between each two"),
        ("nn.Linear(width, self.outputs)", "nn.Linear(width, 3)", r"needs \d+ inputs and 2 outputs"),
        ("        self.progress += len(states)\n", "        self.update = lambda *_: 0\n", "add what it has trained"),
        ('return {"epsilon": epsilon,', 'print({"epsilon": epsilon}) and {', "must return a dict of numbers"),
        ("return loss.item()", "return math.nan", "gave value_loss = nan"),
        (
            "        return state\n",
            '        return state | {"adam": self.optimizer.state_dict()}\n',
            r"\['adam'\] must be",
        ),
        ('self.progress = int(state["progress"])', "pass", "load_state_dict does not restore progress"),
        ('("states", "before", "after", "actions"):', '("before", "after", "actions"):', "does not restore states"),
    ],
)
def test_a_mistake_in_a_learner_is_named(example, old, new, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        config = compose(["agent=mine", "agent.steps=1024", "agent.buffer=1024"], example("dqn", old, new))
        for _ in ("train", "resume"):
            learner = learning.prepare(config, named_agents.check(config))
            Training(learner, Path("checkpoint.npz"), {}).run(lambda agent: {}, lambda *_: None, 60)


def test_a_missing_file_or_key_says_where_it_belongs(example):
    folder = example("dqn", "gamma: 1.0", "")
    with pytest.raises(cardlab.CardlabError, match=r"needs the file agent/other\.yaml in --config-dir"):
        compose(["agent=other"], folder)
    with pytest.raises(cardlab.CardlabError, match="must be listed in the agent's file"):
        compose(["agent=mine", "agent.gamma=0.5"], folder)


def test_a_smoke_test_takes_a_hundredth_of_the_budget_unless_that_is_given(example):
    folder = example("dqn")
    budgets = [compose(["agent=mine", *more], folder).agent.steps for more in ([], QUICK, [*QUICK, "agent.steps=777"])]
    assert budgets == [2_000_000, 20_000, 777]


def test_a_games_recipe_for_its_own_learner_does_not_stop_another(example):
    folder = example("nim")
    shutil.copytree(ROOT / "examples" / "dqn" / "conf" / "agent", folder / "agent")
    sys.path.append(str(ROOT / "examples" / "dqn"))
    sys.modules.pop("dqn", None)
    with pytest.raises(cardlab.CardlabError, match="agent=dqn needs one player"):  # not: unknown key agent.rollout
        compose(["game=mine", "agent=dqn"], folder)


@pytest.mark.parametrize(
    ("payoff", "named", "reward"), [("margin", False, "diff"), ("margin", True, "win"), ("result", False, "win")]
)
def test_a_game_trains_on_its_payoff_unless_a_reward_is_named(example, payoff, named, reward):
    folder = example("nim", 'payoff = "result"', f'payoff = "{payoff}"')
    if not named:
        edit(folder / "game" / "mine.yaml", "  - override /reward: win\n", "")
    config = compose(["game=mine"], folder)
    assert (config.reward, config.reward_options) == (
        reward,
        {"function": f"cardlab.games.rewards.{reward}", "scale": 1},
    )
    assert compose(["game=mine", "reward=win"], folder).reward == "win"


def test_a_users_file_for_kuhn_comes_before_the_built_in_one(example):
    folder = example("nim")
    edit("own/mine.py", 'name = "mine"', 'name = "kuhn"')
    edit(folder / "game" / "mine.yaml", "name: mine", "name: kuhn")
    (folder / "game" / "mine.yaml").rename(folder / "game" / "kuhn.yaml")
    config = compose(["game=kuhn"], folder)
    assert (type(config.game).__name__, config.agent_name, config.agent.steps) == ("Nim", "ppo", 300_000)


def test_the_names_that_the_errors_give_need_only_import_cardlab():
    names = "games.register, cardlab.learn.Settings, cardlab.agents.register_network, cardlab.register_learner"
    subprocess.run([sys.executable, "-c", f"import cardlab; cardlab.{names}"], check=True)
