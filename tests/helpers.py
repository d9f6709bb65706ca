import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import numpy as np

from cardlab.games.base import take
from cardlab.games.streams import Purpose, spawn

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
CARDLAB = [sys.executable, "-m", "cardlab"]
QUICK = ["experiment=smoke", "tracking.enabled=false"]

POSITION = {
    "game": "lostcities",
    "suits": 5,
    "hand": ["Gx", "G5", "G9", "R7", "R8", "B3", "Y10", "W2"],
    "mine": ["Rx", "R4"],
    "theirs": ["Y2"],
    "discards": ["B2", "B7"],
    "opponent_known": ["Y6"],
}


def streams(count, seed=0):
    return spawn(seed, Purpose.PLAY, count)


def midgame(game, count, turns, policy="random"):
    """Unfinished games after some turns of a fixed policy."""
    states, dice = game.new(streams(count)), streams(count, 1)
    for _ in range(turns):
        game.step(states, game.baselines()[policy](states, dice))
        game.restart(states)
    return take(states, np.arange(count))


def last_card(hand, mine, theirs, **more):
    """A five-colour position with one card in the deck. Nine cards stay unseen; the others are discarded."""
    cards = [colour + value for colour in "YWBGR" for value in ["x"] * 3 + [str(n) for n in range(2, 11)]]
    hand, mine, theirs = hand.split(), mine.split(), theirs.split()
    for card in hand + mine + theirs:
        cards.remove(card)
    return {"game": "lostcities", "hand": hand, "mine": mine, "theirs": theirs, "discards": cards[9:], **more}


def start(*arguments, **options):
    """A real `cardlab` process."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*CARDLAB, *map(str, arguments)], **pipes | options)


def start_on_a_full_disk(room, *arguments, **variables):
    """No file can grow past `room` bytes. Python would keep a module's bytecode cut short, so it writes none."""
    import resource  # Windows has none.

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    return start(
        *arguments, env=environment, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )


def wait_for(condition, process=None, patience=300):
    deadline = time.monotonic() + patience
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def mlflow_runs(folder="."):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{quote(str(Path(folder).resolve()))}/mlflow.db")
    return client, client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])
