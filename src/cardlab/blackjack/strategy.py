"""Blackjack strategies as the solver takes them, and what their mistakes cost."""

from typing import Any, NamedTuple

import numpy as np

from cardlab.agents.base import Agent, Baseline
from cardlab.agents.trained.base import TrainedAgent
from cardlab.agents.trained.network import NetworkAgent
from cardlab.agents.trained.table import TableAgent
from cardlab.games.blackjack import Blackjack, hands
from cardlab.games.blackjack.rules import HIT, STAY, Rules
from cardlab.games.blackjack.solver import solve
from cardlab.games.blackjack.views import PARTS, view

DEALER_ORDER = (*range(1, hands.KINDS), hands.ACE)  # 2 to 10, then the ace, as charts are printed


def policy_of(agent: Agent, game: Blackjack) -> np.ndarray:
    """The chance that `agent` hits, [hand, dealer's card]."""
    if isinstance(agent, Baseline) and agent.policy == "random":
        return np.full((len(hands.TOTAL), hands.KINDS), 0.5)
    policy, deciding = np.zeros((len(hands.TOTAL), hands.KINDS)), hands.SIZE >= 2
    states = game.situations()[np.repeat(deciding, hands.KINDS)]
    policy[deciding] = agent.probabilities(game, states).table(2)[:, HIT].reshape(-1, hands.KINDS)
    return policy


class Cell(NamedTuple):
    """A square of the usual chart. It stands for every hand of that total and softness."""

    soft: bool
    total: int
    dealer: str
    hits: float  # the share of those hands that the strategy hits
    optimal_hits: float
    cost: float  # per game

    @property
    def name(self) -> str:
        return f"{'soft' if self.soft else 'hard'} {self.total} against {self.dealer}"


def chart(policy: np.ndarray, rules: Rules) -> list[Cell]:
    """The strategy beside the optimal one, row by row. The cells' costs add up to its regret."""
    solution = solve(rules)
    costs = solution.costs(policy)
    # Hands count as often as the strategy meets them. Where it meets none, as often as they can be drawn.
    weights = solution.reach(policy) + 1e-9 * solution.reach(np.ones_like(policy))
    cells = []
    for soft, lowest in ((False, 4), (True, 12)):
        for total in range(lowest, 22):
            rows = (soft == hands.SOFT) & (total == hands.TOTAL)
            for dealer in DEALER_ORDER:
                shares = [
                    np.average(p[rows, dealer], weights=weights[rows, dealer])
                    for p in (policy, solution.optimal_policy)
                ]
                cost = costs[rows, dealer].sum()
                cells.append(
                    Cell(soft, total, hands.CARD_NAMES[dealer], float(shares[0]), float(shares[1]), float(cost))
                )
    return cells


def _exact_values(policy: np.ndarray, rules: Rules) -> dict[str, float]:
    solution = solve(rules)
    value = solution.value(policy)
    return {"exact_value": value, "optimal_value": solution.optimal_value, "regret": solution.optimal_value - value}


def exact(agent: Agent, game: Blackjack) -> dict[str, float]:
    return _exact_values(policy_of(agent, game), game.rules)


def grade(policy: np.ndarray, rules: Rules, most: int = 10) -> dict[str, Any]:
    costly = sorted((cell for cell in chart(policy, rules) if cell.cost > 0), key=lambda cell: -cell.cost)
    return {
        **_exact_values(policy, rules),
        "costliest": [{"cell": cell.name, "advice": advice(cell), **cell._asdict()} for cell in costly[:most]],
    }


def advice(cell: Cell) -> str:
    """What to do differently in a cell that costs something."""
    better = "hit" if cell.optimal_hits > cell.hits else "stay"
    gap = abs(cell.optimal_hits - cell.hits)
    return better if gap > 0.995 else f"{better}, some hands"


def table(agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
    """A row for each of the agent's states, with its value for each move. `cardlab grade` reads it back."""
    game = agent.trained_on
    assert isinstance(game, Blackjack)
    states = game.situations()
    if isinstance(agent, TableAgent):
        own = agent.values[game.table_rows(states)]
    else:  # A network's logits rank the moves as values would. Rounding makes them the same on every processor.
        assert isinstance(agent, NetworkAgent)
        own = agent.evaluate(game, states, precise=True)[0].round(6)
    parts, keys, rows = view(game.rules.state if game.rules.state in PARTS else "cards")
    deciding, values = np.repeat(hands.SIZE >= 2, hands.KINDS), np.zeros((len(keys), 2))
    values[rows.ravel()[deciding]] = own[deciding]
    names: dict[str, Any] = {
        "cards": lambda hand: " ".join(hands.cards_in(hand)),
        "dealer": hands.CARD_NAMES.__getitem__,
    }
    return [*parts, "hit", "stay"], [
        [*(names.get(part, int)(k) for part, k in zip(parts, key, strict=True)), value[HIT], value[STAY]]
        for key, value in zip(keys.tolist(), values.tolist(), strict=True)
    ]
