"""Time to strength; then cardlab beside its peers, in work per CPU second on one thread. Run it on an idle machine.

python -m benchmarks.speed [--coolrl CHECKOUT] [--rounds 5] [--seeds 3]
"""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import peers, strength, threads
from benchmarks.learners import learner, rates, training
from benchmarks.peers import Work
from cardlab.games.lostcities import LostCities, baselines
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.ppo.process import single_threaded
from cardlab.workflow.config import compose
from cardlab.workflow.runs import learning, named_agents


def q_learning() -> Work:
    """A whole training run, from an empty table, at a twentieth of the default budget."""

    def work() -> int:
        trainee = learning.prepare(config, named_agents.NamedAgents())
        while trainee.progress < trainee.budget:
            trainee.advance()
        return trainee.budget

    config = compose.compose(["game=blackjack", "agent.games=20_000_000"])
    return work


def random_play() -> Work:
    """Each turn counts the legal moves, draws one, has the engine check it, and makes it. Deals are included."""
    game, games, turns = LostCities(), 512, 5000
    states, dice = game.new(spawn(0, Purpose.TRAINING, games)), spawn(0, Purpose.EXPLORATION, games)

    def work() -> int:
        for _ in range(turns):
            game.step(states, baselines.random(states, dice))
            game.restart(states)
        return games * turns

    return work


def compare(unit: str, ours: Mapping[str, Work], theirs: Mapping[str, Work], rounds: int) -> None:
    measured = rates({**ours, **theirs}, rounds)
    for name, rate in measured.items():
        ratios = "; ".join(f"{rate / measured[peer]:,.1f}× {peer}" for peer in theirs) if name in ours else ""
        print(f"{name:<32}{rate:>14,.0f} {unit}/s  {ratios}", flush=True)


@single_threaded()
def update_efficiency(rounds: int) -> None:
    """The whole update of both networks, in matrix-multiply work per second, against one large float32 product."""
    plain, matrix = learner("game=lostcities", "agent.fused=false"), torch.randn(1024, 1024)
    rollouts = plain.collect()
    with FlopCounterMode(display=False) as counter:
        plain.update(rollouts)

    def update(ppo: Any) -> Work:
        return lambda: ppo.update(rollouts) and counter.get_total_flops()

    works = {"fused": update(learner("game=lostcities")), "autograd": update(plain)}
    measured = rates(works | {"peak": lambda: sum(2 * len(matrix @ matrix) ** 3 for _ in range(10))}, rounds)
    for name in works:
        rate, peak = measured[name] / 1e9, measured["peak"] / 1e9
        print(f"PPO update, {name}: {rate:.0f} of {peak:.0f} GFLOP/s, or {rate / peak:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--coolrl", type=Path, help="a built checkout of sebastianrcnt/coolrl-lost-cities")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=3, help="for time to strength; 0 leaves it out")
    arguments = parser.parse_args()
    rounds = arguments.rounds
    torch.set_num_threads(1)
    threadpool_limits(1)

    if arguments.seeds:
        strength.report(arguments.seeds)
    blackjack = {
        "Gymnasium Q-learning": peers.gymnasium_q_learning(),
        "OpenSpiel random": peers.openspiel_random(),
        "RLCard random": peers.rlcard_random(),
    }
    compare("hands", {"cardlab Q-learning": q_learning()}, blackjack, rounds)
    if not arguments.coolrl:
        print("No peer for random play: give --coolrl CHECKOUT.")
    engines = {"coolrl random play": peers.coolrl_random(arguments.coolrl)} if arguments.coolrl else {}
    compare("turns", {"cardlab random play": random_play()}, engines, rounds)
    ppo = {"cardlab default PPO": training("game=lostcities"), "cardlab experiment=post": training("experiment=post")}
    compare("turns", ppo, {"SB3 MaskablePPO": peers.maskable_ppo()}, rounds)
    update_efficiency(rounds)
    threads.report(rounds)


if __name__ == "__main__":
    main()
