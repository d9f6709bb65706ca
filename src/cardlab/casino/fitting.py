"""From play that sees exact cards to a chart, which sees only totals and pairs."""

import functools
import itertools

import numpy as np

from cardlab.games.blackjack.hands import KINDS
from cardlab.games.casino import spots
from cardlab.games.casino.charts import PAIR_ROWS, TOTAL_ROWS, Cells, Row, moves_of, spots_of
from cardlab.games.casino.rules import Rules
from cardlab.games.casino.solver import certain, solve, uniform

_FOR_TOTALS = ("H", "S", "D", "Ds", "R", "Rs")  # Of codes that play alike, the first is chosen.
_FOR_PAIRS = (*_FOR_TOTALS, "P", "Rp")
_ROUNDS = 4  # of policy iteration, at most


def weights_of(policy: np.ndarray, rules: Rules) -> np.ndarray:
    """Hands count as often as the policy meets them. Where it meets none, as often as random play does."""
    return solve(rules).reach(policy) + 1e-9 * _random_reach(rules)


@functools.lru_cache(maxsize=4)
def _random_reach(rules: Rules) -> np.ndarray:
    return solve(rules).reach(uniform(rules))


def fit(scores: np.ndarray, rules: Rules) -> Cells:
    """The chart whose moves have the highest sum of `scores` [spot, dealer's card, move]."""

    def best(rows: list[Row], codes: tuple[str, ...], rest: Cells, counted: np.ndarray) -> Cells:
        squares = [(*row, dealer) for row in rows for dealer in range(KINDS)]
        trials = (moves_of({**rest, **dict.fromkeys(squares, code)}, rules) for code in codes)
        earned = np.stack([np.take_along_axis(counted, moves[..., None], axis=2)[..., 0] for moves in trials])
        chosen = itertools.chain(*(earned[:, spots_of(row)].sum(axis=1).argmax(axis=0) for row in rows))
        return {**rest, **{square: codes[code] for square, code in zip(squares, chosen, strict=True)}}

    # A pair has its own row, and counts only toward a total that no other hand makes.
    totals = best(TOTAL_ROWS, _FOR_TOTALS, {}, scores * np.where(spots.PAIR < 0, 1, 1e-12)[:, None, None])
    cells = best(PAIR_ROWS, _FOR_PAIRS, totals, scores)
    return {key: "Ds" if code == "D" and key[0] == "soft" and key[1] >= 18 else code for key, code in cells.items()}


def best_chart(rules: Rules) -> Cells:
    """Policy iteration among charts, from optimal play: each cell takes the code that is best for its hands."""
    solution, tried = solve(rules), []
    policy = solution.optimal_policy
    for _ in range(_ROUNDS):
        cells = fit(weights_of(policy, rules)[..., None] * solution.move_values(policy)[spots.HAND], rules)
        if cells in tried:
            break
        tried.append(cells)
        policy = certain(moves_of(cells, rules))
    return max(tried, key=lambda cells: solution.value(certain(moves_of(cells, rules))))
