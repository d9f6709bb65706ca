"""Blackjack's part of the report: the exact value, 100 hands, the chart beside the optimal one, and the Q-values."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cardlab.agents.base import Agent
from cardlab.agents.trained.table import TableAgent
from cardlab.arena.play import play
from cardlab.blackjack import strategy
from cardlab.games.blackjack import Blackjack, hands
from cardlab.games.blackjack.rules import MOVES
from cardlab.games.blackjack.solver import solve
from cardlab.games.blackjack.views import PARTS, view
from cardlab.games.streams import Purpose, spawn
from cardlab.report import exact, plots
from cardlab.report.background import Background
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run, evaluation_of

_GAMES = 100
_STANDARD = "the textbook chart"
_SEEN = {
    "total": "its total",
    "total_aces": "its total and its number of aces",
    "total_aces_dealer": "its total, its number of aces and the dealer's card",
    "total_soft_dealer": "its total, whether that is soft, and the dealer's card",
    "cards": "its exact cards and the dealer's card",
}
_NATURALS = {
    "plain": "counts as any other 21",
    "wins": "beats a 21 of more cards",
    "pays": "pays 1.5 bets when it wins",
}
_RICHER = (
    "An agent that sees more can play better, yet it may score worse after the same training. It learns each state "
    "separately, so with more states each is met less often, and its values there are still near 0 or mostly luck."
)


def background(game: Blackjack) -> Background:
    rules = game.rules
    decks = {"infinite": "an infinite deck", 1: "one deck"}.get(rules.decks, f"{rules.decks} decks")
    states = "; ".join(f"with {state}, {seen}" for state, seen in _SEEN.items())
    return Background(
        brief="The player bets 1 on each hand, sees one of the dealer's cards, and hits (takes a card) or stays, to "
        "beat the dealer's total without passing 21. A total is soft if an ace in it counts 11, and otherwise hard.",
        rules=f"The cards come from {decks}, shuffled for every hand. A picture card counts 10, and an ace 1 or 11. "
        f"A player who passes 21 loses at once. The dealer draws to {rules.dealer_stands} or more"
        f"{', and also hits a soft 17' * (rules.hits_soft_17 and rules.dealer_stands <= 17)}. A win pays 1 bet, a loss "
        f"costs 1, and a tie pays nothing. A 21 of two cards {_NATURALS[rules.natural]}. Nobody doubles or splits.",
        episode="hand",
        players={"heuristic": "the fixed strategy in Sutton and Barto's book on reinforcement learning"},
        settings={"game.state": f"The state is what the agent sees: {states}. {_RICHER}"},
    )


def build(run: Run) -> Section:
    game, metrics = run.agent.trained_on, run.metrics
    assert isinstance(game, Blackjack)
    policy = strategy.policy_of(run.agent, game)
    cells = strategy.chart(policy, game.rules)
    costly = sorted((cell for cell in cells if cell.cost > 0), key=lambda cell: -cell.cost)
    about = background(game)
    conclusion = exact.conclusion(metrics, about, _STANDARD, costly[0].name if costly else None)
    rows = itertools.groupby(cells, key=lambda cell: f"{'soft' if cell.soft else 'hard'} {cell.total}")
    paid = winnings(run)
    results = fill(
        __package__,
        "chart.html",
        table=exact.values(metrics, about, _STANDARD),
        rows={name: list(row) for name, row in rows},
        costs=exact.costs([(cell.name, strategy.advice(cell), cell.cost) for cell in costly], about.episode),
        games=_plot(paid, metrics["exact_value"]),
        won=paid.sum(),
        expected=metrics["exact_value"] * len(paid),
        values=q_values(run.agent, policy) if isinstance(run.agent, TableAgent) else None,
    )
    return Section(conclusion, results=results, agent=_sight(run.agent, game))


def _sight(agent: Agent, game: Blackjack) -> str:
    """What the agent sees, and for a table why seeing more need not help."""
    text = f"It sees {_SEEN.get(game.rules.state, f'what the custom state {game.rules.state} shows it')}"
    if not isinstance(agent, TableAgent):
        return f"{text}."
    return f"{text}, which makes {count_states(game):,} states. {_RICHER}"


def count_states(game: Blackjack) -> int:
    """The rows of an agent's table that can arise under these rules."""
    rows = view(game.rules.state).rows
    return len(np.unique(rows[solve(game.rules).reach(np.ones(rows.shape)) > 0]))


def winnings(run: Run) -> np.ndarray:
    """What each of the first 100 games of the run's evaluation paid."""
    deals = spawn(evaluation_of(run.folder).get("seed", 0), Purpose.EVALUATION, _GAMES)
    return play(run.agent.trained_on, [run.agent], deals)["result"][:, 0]


def _plot(paid: np.ndarray, value: float) -> str:
    figure = Figure(figsize=(4.4, 2.9), layout="constrained")  # so small that its text can be read on a phone
    axes, games = figure.subplots(), np.arange(len(paid) + 1)
    plots.style(axes, "Bets won so far")
    spread, (played, expected) = 2 * paid.std() * np.sqrt(games), plots.COLOURS[:2]
    axes.fill_between(games, value * games - spread, value * games + spread, color=expected, alpha=0.12, linewidth=0)
    axes.plot(games, value * games, color=expected, label="expected")
    axes.plot(games, np.append(0, paid.cumsum()), color=played, label="running winnings")
    axes.tick_params(labelsize=10)
    axes.set(xlabel="hands played", xlim=(0, len(paid)))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return plots.data_uri(plots.png(figure))


def q_values(agent: TableAgent, policy: np.ndarray) -> dict[str, Any]:
    """The learned values in a chart's cells: each is the mean over its hands, by how often they are met."""
    game = agent.trained_on
    assert isinstance(game, Blackjack)
    values = agent.values[game.table_rows(game.situations())].reshape(-1, hands.KINDS, len(MOVES))
    weights = solve(game.rules).reach(policy) + 1e-9 * solve(game.rules).reach(np.ones_like(policy))
    dealers = {hands.CARD_NAMES[dealer]: [dealer] for dealer in strategy.DEALER_ORDER}
    if "dealer" not in PARTS.get(game.rules.state, ("dealer",)):
        dealers = {"any card": list(strategy.DEALER_ORDER)}
    rows = {f"hard {total}": ~hands.SOFT & (total == hands.TOTAL) for total in range(4, 22)}
    rows |= {f"soft {total}": hands.SOFT & (total == hands.TOTAL) for total in range(12, 22)}
    if game.rules.state == "total":
        rows = {str(total): total == hands.TOTAL for total in range(4, 22)}

    def mean(row: np.ndarray, cards: list[int]) -> list[float]:
        return np.average(values[row][:, cards], axis=(0, 1), weights=weights[row][:, cards]).tolist()

    means = {name: [mean(row, cards) for cards in dealers.values()] for name, row in rows.items()}
    return {"dealers": list(dealers), "rows": means}
