"""What the page says about one run."""

import itertools
from typing import Any

from cardlab.agents.base import Baseline
from cardlab.arena.play import turns
from cardlab.arena.text import percent, points
from cardlab.coach import strategy
from cardlab.games.blackjack import Blackjack
from cardlab.games.lostcities import LostCities, notation
from cardlab.games.lostcities.history import describe_turn
from cardlab.games.streams import Purpose, spawn
from cardlab.report.plots import Panel, curves
from cardlab.runs import Run

_PLAY = (
    Panel("Regret per hand (exact)", {"regret": ""}, "log"),
    Panel("Winnings per game, exploring", {"winnings": ""}),
    Panel("Exploration rate ε", {"epsilon": ""}),
    Panel("Win rate against", {f"win_rate_vs_{name}": name for name in ("heuristic", "random", "opponent")}, "percent"),
    Panel("Margin against heuristic", {"margin_vs_heuristic": ""}),
    Panel("Played per round", {"wagers": "wagers", "expeditions": "expeditions"}),
    Panel("Own score in training", {"round_score": ""}),
    Panel("Turns per round", {"round_length": ""}),
)
_STALLS = Panel("Games that stall", {"stalls": ""}, "percent")
_DIAGNOSTICS = (
    Panel("Policy loss", {"policy_loss": ""}),
    Panel("Value loss", {"value_loss": ""}),
    Panel("Entropy", {"entropy": ""}),
    Panel("KL per update", {"kl": ""}),
    Panel("Clip fraction", {"clip_fraction": ""}, "percent"),
    Panel("Explained variance", {"explained_variance": ""}),
)


def build(run: Run) -> dict[str, Any]:
    game = run.agent.trained_on
    unit = "hands" if run.config["agent"]["name"] == "qlearning" else "turns"
    section = {
        "name": run.folder.resolve().name,
        "config": run.config,
        "metrics": run.metrics,
        "budget": f"{run.curves[-1]['step']:,} {unit}" if run.curves else "no training",
        "curves": curves(run.curves, _PLAY + ((_STALLS,) if game.seats == 2 else ()), unit),
        "diagnostics": curves(run.curves, _DIAGNOSTICS, unit),
        "duels": {key.removeprefix("vs_"): duel for key, duel in run.metrics.items() if key.startswith("vs_")},
        "title": game.name,
        "chart": None,
        "game": None,
    }
    if isinstance(game, Blackjack):
        return section | _blackjack(run, game)
    if game.seats == 1:
        return section | {"conclusion": f"The agent wins {points(run.metrics['winnings'], 3)} a game."}
    section |= {"conclusion": _verdict(run.metrics["vs_heuristic"])}
    return section | ({"title": "Lost Cities", "game": _sample_game(run, game)} if isinstance(game, LostCities) else {})


def _blackjack(run: Run, game: Blackjack) -> dict[str, Any]:
    metrics = run.metrics
    cells = strategy.chart(strategy.policy_of(run.agent, game), game.rules)
    costly = sorted((cell for cell in cells if cell.cost > 0), key=lambda cell: -cell.cost)
    gap = metrics["baselines"]["heuristic"]["regret"] - metrics["regret"]
    versus = "the same as" if abs(gap) < 1e-12 else "better than" if gap > 0 else "worse than"
    conclusion = (
        f"The learned strategy is worth exactly {metrics['exact_value']:+.6f} a hand. Perfect play is worth "
        f"{metrics['optimal_value']:+.6f}, so the regret is {metrics['regret']:.6f}: {versus} the textbook chart."
    )
    if costly:
        conclusion += f" Its costliest cell is {costly[0].name}."
    rows = itertools.groupby(cells, key=lambda cell: f"{'soft' if cell.soft else 'hard'} {cell.total}")
    return {
        "title": "Blackjack",
        "conclusion": conclusion,
        "chart": {name: list(row) for name, row in rows},
        "costly": [(cell, strategy.advice(cell)) for cell in costly],
    }


def _verdict(duel: dict[str, Any]) -> str:
    rate = duel["win_rate"]
    verb = "beats" if rate["low"] > 0.5 else "loses to" if rate["high"] < 0.5 else "cannot be told apart from"
    text = f"The agent {verb} the heuristic player: it wins {percent(rate)} of {duel['games']:,} games"
    text += f", with a margin of {points(duel['margin'])} points."
    if "wagers" in duel:
        text += f" It plays {duel['wagers']:.1f} wagers a round"
        text += (
            "." if duel["wagers"] >= 1 else ", so it has not learned to use them: train longer, or raise agent.entropy."
        )
    return text


def _sample_game(run: Run, game: LostCities) -> dict[str, Any]:
    """One fixed deal against the heuristic, whoever wins it."""
    states = game.new(spawn(0, Purpose.EVALUATION, 1))
    played = [
        describe_turn(game, states, int(moves[0])) for moves in turns(game, [run.agent, Baseline("heuristic")], states)
    ]
    return {"turns": played, "final": [notation.card_names(laid) for laid in states["laid"][0]]}
