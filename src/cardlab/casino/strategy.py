"""Casino strategies as the solver takes them, and what their mistakes cost."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from cardlab.agents.base import Agent, Baseline
from cardlab.agents.trained.base import TrainedAgent
from cardlab.agents.trained.network import NetworkAgent
from cardlab.agents.trained.table import TableAgent
from cardlab.casino.fitting import fit, weights_of
from cardlab.games.blackjack import hands
from cardlab.games.blackjack.views import PARTS
from cardlab.games.casino import Casino, spots, views
from cardlab.games.casino.charts import DEALER_ORDER, PAIR_ROWS, TOTAL_ROWS, Cells, moves_of, row_name, spots_of
from cardlab.games.casino.rules import MOVES, Rules
from cardlab.games.casino.solver import certain, solve, uniform

_NEARLY_ALL = 0.995
_ROUNDING = 1e-15


class Chart(Protocol):
    """A chart as it was read from a user's files."""

    @property
    def cells(self) -> Cells: ...
    @property
    def notes(self) -> list[str]: ...


def policy_of(agent: Agent, game: Casino) -> np.ndarray:
    """Ask `agent` about every situation that can arise."""
    rules = game.rules
    if isinstance(agent, Baseline) and agent.policy == "random":
        return uniform(rules)
    stages = np.array([True, rules.max_hands > 2, rules.max_hands > 1])
    asked = (spots.DECIDES & stages[spots.STAGE])[:, None] & rules.can_deal(spots.HAND)
    policy = certain(np.zeros(asked.shape, int))
    policy[asked] = agent.probabilities(game, game.situations(*np.nonzero(asked))).table(len(MOVES))
    return policy


class Cell(NamedTuple):
    """A square of the usual chart. A star on a code says that some of the cell's hands are played otherwise."""

    kind: str
    row: str
    dealer: str
    play: str
    optimal: str
    advice: str  # what to do differently
    cost: float  # per round

    @property
    def name(self) -> str:
        return f"{self.row} against {self.dealer}"


def chart(policy: np.ndarray, rules: Rules) -> list[Cell]:
    """The strategy beside the optimal one, row by row. The cells' costs add up to its regret."""
    solution, weights = solve(rules), weights_of(policy, rules)
    costs, policies = solution.costs(policy), (policy, solution.optimal_policy)
    fitted = [fit(weights[..., None] * p, rules) for p in policies]
    agreeing = [(certain(moves_of(codes, rules)) * p).sum(axis=2) for codes, p in zip(fitted, policies, strict=True)]
    missed = weights[..., None] * np.maximum(solution.optimal_policy - policy, 0)
    cells = []
    for row in (*TOTAL_ROWS, *PAIR_ROWS):
        own = spots_of(row)
        own = own if row in PAIR_ROWS else own[spots.PAIR[own] < 0]
        for dealer in DEALER_ORDER if len(own) else ():
            weight = weights[own, dealer]
            play, optimal = (
                codes[*row, dealer] + "*" * bool(weight @ agrees[own, dealer] < _NEARLY_ALL * weight.sum())
                for codes, agrees in zip(fitted, agreeing, strict=True)
            )
            better, unsplit = missed[own, dealer].sum(axis=0).argmax(), spots.STAGE[own] == spots.UNSPLIT
            could = weight @ (unsplit & rules.legal[own, better])
            always = unsplit @ missed[own, dealer, better] >= _NEARLY_ALL * could
            advice = MOVES[better] if always else f"{MOVES[better]}, some hands"
            cost = float(costs[own, dealer].sum())
            cells.append(Cell(row[0], row_name(row), hands.CARD_NAMES[dealer], play, optimal, advice, cost))
    return cells


def costliest(cells: list[Cell]) -> list[Cell]:
    return sorted((cell for cell in cells if cell.cost > _ROUNDING), key=lambda cell: -cell.cost)


def exact_values(policy: np.ndarray, rules: Rules) -> dict[str, float]:
    value, optimal = solve(rules).value(policy), solve(rules).optimal_value
    return {"exact_value": value, "optimal_value": optimal, "regret": optimal - value}


def exact(agent: Agent, game: Casino) -> dict[str, float]:
    return exact_values(policy_of(agent, game), game.rules)


def grade(strategy: Chart | Agent, rules: dict[str, Any], most: int = 10) -> dict[str, Any]:
    """What `cardlab grade --casino --json` prints."""
    game = Casino.from_options(rules, "")
    if isinstance(strategy, Agent):
        strategy.check(game)
        policy, notes = policy_of(strategy, game), []
    else:
        policy = certain(moves_of(strategy.cells, game.rules))
        notes = [*strategy.notes, *_notes(strategy.cells, game.rules)]
    cells = costliest(chart(policy, game.rules))[:most]
    return {
        **exact_values(policy, game.rules),
        "costliest": [{"cell": cell.name, **cell._asdict()} for cell in cells],
        "rules": game.table_rules(),
        "notes": notes,
    }


def _notes(cells: Cells, rules: Rules) -> list[str]:
    notes = []
    if absent := [row_name(row) for row in PAIR_ROWS if not any((*row, dealer) in cells for dealer in DEALER_ORDER)]:
        notes.append(f"A pair with no row is played by its total, and never split: {' '.join(absent)}.")
    if not rules.surrender and any(code.startswith("R") for code in cells.values()):
        notes.append("These rules have no surrender, so each such cell was played by its second choice.")
    return notes


def table(agent: TrainedAgent) -> tuple[list[str], list[list[Any]]]:
    """A row for each of the agent's states, with its value for each legal move."""
    game = agent.trained_on
    assert isinstance(game, Casino) and isinstance(agent, TableAgent | NetworkAgent)
    _, spot, dealer = views.view(game.rules)
    states, hand, legal = game.situations(spot, dealer), spots.HAND[spot], game.rules.legal[spot]
    # A network's logits rank the moves as values would. Rounding makes them the same on every processor.
    values = agent.values if isinstance(agent, TableAgent) else agent.evaluate(game, states, precise=True)[0].round(6)
    names = [" ".join(hands.cards_in(held)) for held in range(len(hands.SIZE))]
    seen: dict[str, Any] = {"cards": names, "total": hands.TOTAL, "aces": hands.ACES, "soft": hands.SOFT.astype(int)}
    parts = PARTS[game.rules.state]
    keys = [np.take(hands.CARD_NAMES, dealer) if part == "dealer" else np.take(seen[part], hand) for part in parts]
    menus = [" ".join(move for move, allowed in zip(MOVES, row, strict=True) if allowed) for row in legal.tolist()]
    columns = [*(key.tolist() for key in keys), menus, *np.where(legal, values, np.array(None)).T.tolist()]
    return [*parts, "legal", *MOVES], [list(row) for row in zip(*columns, strict=True)][1:]  # Row 0 decides nothing.
