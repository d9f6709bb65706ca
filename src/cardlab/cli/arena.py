"""`arena`."""

import contextlib
import json
import math
import sys
from argparse import Namespace

from cardlab.agents.base import Agent
from cardlab.arena.text import describe_tournament
from cardlab.arena.tournament import round_robin
from cardlab.errors import CardlabError
from cardlab.games.lostcities import LostCities, Rules
from cardlab.games.streams import Purpose, spawn
from cardlab.loading import load_agent
from cardlab.progress import progress_bar


def arena(arguments: Namespace) -> int:
    if len(arguments.agents) < 2:
        raise CardlabError("the arena needs two or more agents")
    game = LostCities(Rules(suits=arguments.suits, rounds=arguments.rounds))
    with contextlib.ExitStack() as stack:
        agents: list[Agent] = []
        for number, name in enumerate(arguments.agents):
            agent = stack.enter_context(load_agent(name, seed=arguments.seed, timeout=arguments.timeout))
            if copies := arguments.agents[:number].count(name):
                agent.name = f"{name} ({copies + 1})"
            agents.append(agent)
        bar = stack.enter_context(progress_bar("arena", math.comb(len(agents), 2) * arguments.deals, "pairs"))
        results = round_robin(game, agents, spawn(arguments.seed, Purpose.ARENA, arguments.deals), bar.update)

    settings = {key: getattr(arguments, key) for key in ("suits", "rounds", "deals", "seed")}
    if arguments.json:
        print(json.dumps(settings | results, indent=1))
    elif results["matches"]:
        print(describe_tournament(results))
    for failure in results["failures"]:
        print(f"error: {failure['error']}; the pairs it had finished are counted", file=sys.stderr)
    if results["interrupted"]:
        raise KeyboardInterrupt("The results so far are above.")
    return int(bool(results["failures"]))
