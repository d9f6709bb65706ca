"""CFR+ and exploitability beside OpenSpiel's: python -m benchmarks.poker [RUN ...]

It fails if the two disagree. Each RUN is a poker agent, whose exploitability OpenSpiel then measures too.
"""

import re
import sys
import time
from collections.abc import Callable
from typing import Any

import pyspiel

import cardlab
from cardlab.agents.base import Agent, Baseline
from cardlab.arena.exploitability import exploitability
from cardlab.games import tree
from cardlab.games.poker import Kuhn, Leduc, Poker
from cardlab.games.poker.betting import MOVES, RANKS
from cardlab.learn.base import Task
from cardlab.learn.cfr import CFR, CFRConfig

ITERATIONS = 1000
_EARLY = 50  # CFR+ magnifies rounding, so two solvers agree to many digits only in their first iterations.
_TOLERANCE = 1e-8


def position(game: Poker, state: Any) -> tuple[dict[str, Any], dict[str, int]]:
    """An OpenSpiel state in the bot protocol, and OpenSpiel's number for each legal move."""
    text = state.information_state_string()
    if isinstance(game, Kuhn):  # As in "1pb": the card, then a letter for each pass or bet.
        history = ["raise" if letter == "b" else "call" for letter in text[1:]]
        numbers = {"fold": 0, "call": 1} if "b" in text else {"call": 0, "raise": 1}
        return {"card": RANKS[int(text[0])], "history": history}, numbers
    fields = dict(re.findall(r"\[(\w+): ([^]]*)]", text))
    cards = {
        key: RANKS[int(fields[name]) // 2] for key, name in (("card", "Private"), ("board", "Public")) if name in fields
    }
    history = [MOVES[int(move)] for move in f"{fields['Round1']} {fields['Round2']}".split()]
    return {**cards, "history": history}, {MOVES[move]: move for move in state.legal_actions()}


def their_exploitability(agent: Agent, game: Poker) -> float:
    theirs, policy = pyspiel.load_game(f"{game.name}_poker"), {}
    waiting = [theirs.new_initial_state()]
    while waiting:
        state = waiting.pop()
        waiting += map(state.child, state.legal_actions())
        if state.is_player_node() and state.information_state_string() not in policy:
            fields, numbers = position(game, state)
            answer = agent.act({"game": game.name, **fields, "probabilities": True})["probabilities"]
            policy[state.information_state_string()] = [(numbers[row["move"]], row["probability"]) for row in answer]
    return pyspiel.exploitability(theirs, policy)


def our_cfr(game: Poker, iterations: int) -> Agent:
    learner = CFR(Task(game, CFRConfig(iterations)))
    while learner.progress < learner.budget:
        learner.advance()
    return learner.agent()


def their_cfr(game: Poker, iterations: int) -> tuple[Any, Any]:
    solver = pyspiel.CFRPlusSolver(theirs := pyspiel.load_game(f"{game.name}_poker"))
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    return theirs, solver.tabular_average_policy()


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def agree(what: str, ours: float, theirs: float) -> bool:
    print(f"{what:<44} cardlab {ours:.9f}   OpenSpiel {theirs:.9f}")
    return abs(ours - theirs) < _TOLERANCE


def main(runs: list[str]) -> None:
    checks = []
    for game in (Kuhn(), Leduc()):
        solved = our_cfr(game, _EARLY)
        theirs = pyspiel.exploitability(*their_cfr(game, _EARLY))
        checks.append(agree(f"{game.name}: {_EARLY} iterations of each CFR+", exploitability(solved, game), theirs))
        for agent in (*map(Baseline, game.baselines()), solved.playing("greedy")):
            checks.append(
                agree(f"{game.name}: {agent.name}", exploitability(agent, game), their_exploitability(agent, game))
            )
    for agent in map(cardlab.load, runs):
        game = agent.trained_on
        checks.append(agree(agent.name, exploitability(agent, game), their_exploitability(agent, game)))

    game = Leduc()
    _, listing = timed(lambda: tree.build(game))
    ours, solving = timed(lambda: our_cfr(game, ITERATIONS))
    theirs, seconds = timed(lambda: their_cfr(game, ITERATIONS))
    print(
        f"\nCFR+ on Leduc, {ITERATIONS:,} iterations, in CPU seconds:\n"
        f"  cardlab   {listing + solving:7.3f}, of which {listing:.3f} list the game; "
        f"exploitability {exploitability(ours, game):.6f}\n"
        f"  OpenSpiel {seconds:7.3f}; exploitability {pyspiel.exploitability(*theirs):.6f}\n"
        f"  cardlab is {seconds / (listing + solving):,.0f} times as fast"
    )
    if not all(checks):
        sys.exit("cardlab and OpenSpiel disagree")


if __name__ == "__main__":
    main(sys.argv[1:])
