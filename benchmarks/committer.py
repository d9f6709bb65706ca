"""Committer, the six-colour bot of chikinn/lost-cities, behind cardlab's bot protocol.

    cardlab arena AGENT "cmd:python benchmarks/committer.py CHECKOUT" --suits 6

With agents after the checkout, this script plays them itself, in batches, which is much faster:

    python benchmarks/committer.py CHECKOUT AGENT... [--games 4000] [--seed 0]
"""

import argparse
import json
import random
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.protocol import serve
from cardlab.cli import user_errors
from cardlab.core.errors import CardlabError
from cardlab.games.base import Game, States


def _theirs(card: str) -> str:
    """Its cards are a lower-case colour and one digit: 0 for a wager, else the number minus 1."""
    return card[0].lower() + ("0" if card[1:] == "x" else str(int(card[1:]) - 1))


def _ours(card: str) -> str:
    return card[0].upper() + ("x" if card[1] == "0" else str(int(card[1]) + 1))


class Committer(Agent):
    name, game_name = "Committer", "lostcities"

    def __init__(self, checkout: Path) -> None:
        if not (checkout / "players" / "committer.py").exists():
            raise CardlabError(f"{checkout} is not a checkout of chikinn/lost-cities")
        sys.path.insert(0, str(checkout))
        from classes import SUITS
        from players.committer import Committer as Bot

        self._bot, self._suits = Bot(0), SUITS

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        moves = []
        for state, stream in zip(states, streams, strict=True):
            random.seed(int(stream) + int(state["turns"]))  # The bot breaks ties with Python's global generator.
            moves.append(game.read_move(state, self._move(game.write_position(state))))
        return np.array(moves, np.int32)

    def _move(self, position: dict[str, Any]) -> dict[str, str]:
        flags = {suit: SimpleNamespace(played=[[], []], discards=[]) for suit in self._suits}
        for card in map(_theirs, position["discards"]):
            flags[card[0]].discards.append(card)
        for seat, field in enumerate(("mine", "theirs")):
            for card in map(_theirs, position[field]):
                flags[card[0]].played[seat].append(card)
        hand = [_theirs(card) for card in position["hand"]]
        random.shuffle(hand)  # In its own engine a hand is in the order drawn, not sorted by colour.
        view = SimpleNamespace(whose_turn=0, flags=flags, hand=SimpleNamespace(cards=hand))
        card, is_discard, draw = self._bot.play(view)
        source = "deck" if draw == "deck" else draw[0].upper()
        return {"card": _ours(card), "to": "discard" if is_discard else "expedition", "draw": source}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("agents", nargs="*")
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    committer = Committer(arguments.checkout)
    if not arguments.agents:
        serve(committer, sys.stdin.buffer, sys.stdout)
        return

    from cardlab import load
    from cardlab.arena.duel import Duel
    from cardlab.arena.text import describe_duel
    from cardlab.games.lostcities import LostCities, Rules
    from cardlab.games.streams import Purpose, spawn

    game, deals = LostCities(Rules(suits=6)), spawn(arguments.seed, Purpose.ARENA, arguments.games // 2)
    for name in arguments.agents:
        with load(name) as agent:
            agent.check(game)
            summary = Duel(game, agent, committer).play(deals).summary()
        counts = {key: summary[key] for key in ("games", "wins", "losses", "draws", "stalls")}
        print(f"{name} against Committer: {describe_duel(summary)} {json.dumps(counts)}")


if __name__ == "__main__":
    with user_errors():
        main()
