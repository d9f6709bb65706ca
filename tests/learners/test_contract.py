"""What every registered learner must do, the example from outside the package included."""

import contextlib
import math
import shlex
from pathlib import Path

import numpy as np
import pytest

import cardlab
from cardlab import runs
from cardlab.agents.trained import files
from cardlab.arena.play import play
from cardlab.core import user_code
from cardlab.learn.loop import Training
from cardlab.learn.registry import LEARNERS
from cardlab.workflow.config.compose import compose
from cardlab.workflow.launch.records import Record
from cardlab.workflow.runs import folders, learning, named_agents
from tests.helpers import QUICK, ROOT, midgame, streams

EXAMPLE = ROOT / "examples" / "dqn" / "conf"
user_code.load(EXAMPLE)


@pytest.fixture(params=sorted(LEARNERS))
def overrides(request):
    """A smoke test of the learner, on the first of these games that it accepts."""
    for game in ("blackjack", "kuhn"):
        with contextlib.suppress(cardlab.CardlabError):
            compose(chosen := [*QUICK, f"game={game}", f"agent={request.param}"], EXAMPLE)
            return chosen
    pytest.fail(f"agent={request.param} learns neither blackjack nor Kuhn poker")


def build(*overrides):
    config = compose(overrides, EXAMPLE)
    return learning.prepare(config, named_agents.check(config))


def stored(agent):
    files.save(agent, path := Path("agent.npz"))
    return path.read_bytes()


def after(steps, learner):
    for _ in range(steps):
        before, metrics = learner.progress, learner.advance()
        assert learner.progress > before and all(math.isfinite(value) for value in metrics.values())
    return learner


def test_a_checkpoint_resumes_to_the_same_bytes_on_any_number_of_threads(overrides):
    first = after(1, build(*overrides, "threads=1"))
    Training(first, Path("checkpoint.npz"), {}).save()
    early = first.agent()
    as_it_was = stored(early)
    resumed = Training(build(*overrides, "threads=2"), Path("checkpoint.npz"), {}).learner
    assert resumed.progress == first.progress < first.budget and stored(resumed.agent()) == as_it_was
    assert stored(after(1, resumed).agent()) == stored(after(1, first).agent()) != as_it_was
    assert stored(early) == as_it_was, "agent() must return a copy"


def test_the_same_configuration_gives_the_same_agent(overrides):
    first = stored(after(1, build(*overrides)).agent())
    np.random.seed(1)  # noqa: NPY002 - Global random state must not matter.
    assert stored(after(1, build(*overrides)).agent()) == first


def test_a_smoke_run_stores_an_agent_that_plays_legally_and_as_it_was_graded(overrides):
    run = cardlab.train(*overrides, config_dir=EXAMPLE)
    settings, full = (compose(own, EXAMPLE).agent for own in (overrides, overrides[len(QUICK) :]))
    assert getattr(settings, settings.budget_key) <= run.curves[-1]["step"] < getattr(full, full.budget_key)
    assert cardlab.evaluate(run) == run.metrics and run.settings.description
    game = run.agent.trained_on
    assert play(game, [run.agent] * game.seats, streams(200))["done"].all()
    rows, moves, probabilities = run.agent.probabilities(game, states := midgame(game, 30, 1))
    assert np.bincount(rows, probabilities) == pytest.approx(np.ones(30))
    assert all(move in game.legal_moves(states[row : row + 1]) for row, move in zip(rows, moves, strict=True))


def test_a_finished_run_gives_the_command_for_a_larger_budget(overrides):
    config = compose(overrides, EXAMPLE)
    folders.write_config(folder := Path("run"), config.identity())
    (folder / runs.METRICS).write_text("{}")
    key, spent = config.agent.budget_key, getattr(config.agent, config.agent.budget_key)
    with pytest.raises(cardlab.CardlabError, match=f"has finished with agent.{key}={spent}") as refusal:
        folders.check(folder, compose([*overrides, f"agent.{key}={3 * spent}"], EXAMPLE).identity())
    assert ("--config-dir" in str(refusal.value)) != config.learner.is_built_in
    further = Record.open("run").compose(shlex.split(str(refusal.value).splitlines()[-1])[4:], EXAMPLE)
    assert getattr(further.agent, key) + spent * further.is_warm_start == 3 * spent


def test_runs_of_different_learners_have_different_names():
    names = [folders.label(compose(["game=kuhn", f"agent={name}"]), []) for name in ("ppo", "mmd", "cfr")]
    assert names == ["kuhn win seed=0", "kuhn mmd win seed=0", "kuhn cfr seed=0"]
