"""Which measure of a duel stands for a game's payoff.

A duel's summary has up to three measures, each from the first agent's side:

    win_rate  the share of games won, by the sign of `result`; a draw is half a win
    winnings  the mean `result`; present only if results are amounts, such as chips, and not just +1, 0 and -1
    margin    the mean of its `score` less the opponent's
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cardlab.games.base import PAYOFFS, Game

EVEN = {"win_rate": 0.5, "winnings": 0.0, "margin": 0.0}  # each measure's value between equal agents
TITLES = {"win_rate": "win rate", "winnings": "winnings", "margin": "margin"}


def declared(game: Game) -> str | None:
    """What the game says its payoff is: "result", "margin", or None if it does not say."""
    return game.payoff if game.payoff in PAYOFFS else None


def deciding(game: Game, duels: Iterable[Mapping[str, Any]]) -> list[str]:
    """The measures by which these duels are judged: one, or two that must agree if the game does not say which.

    A game that leaves `score` or `result` empty has only the other one to be judged by.
    """
    duels = list(duels)
    result = "winnings" if any(map(has_winnings, duels)) else "win_rate"
    has_results = any(duel["wins"] or duel["losses"] for duel in duels)
    has_scores = any(any(duel["margin"].values()) for duel in duels)
    match declared(game):
        case "result":
            return [result]
        case "margin":
            return ["margin" if has_scores or result == "win_rate" else result]
    if not has_scores:
        return [result]
    return [result, "margin"] if has_results else ["margin"]


def has_winnings(duel: Mapping[str, Any]) -> bool:
    """A game's own statistic of this name is a plain number, and does not count."""
    return isinstance(duel.get("winnings"), Mapping)


def mean_of(duel: Mapping[str, Any], measure: str) -> float:
    """A measure's mean. In a duel whose results were all +1, 0 or -1, the winnings follow from the win rate."""
    if measure == "winnings" and not has_winnings(duel):
        return 2 * duel["win_rate"]["mean"] - 1
    return duel[measure]["mean"]


def cross_table(agents: int, duels: Mapping[tuple[int, int], Mapping[str, Any]], measure: str) -> np.ndarray:
    """The mean of each row's agent against each column's, or NaN where the two have not met."""
    table = np.full((agents, agents), np.nan)
    for (i, j), duel in duels.items():
        table[i, j] = mean_of(duel, measure)
        table[j, i] = 2 * EVEN[measure] - table[i, j]
    return table
