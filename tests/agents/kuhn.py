"""Kuhn poker as a user would write it: a game for stakes, in which winning more hands can lose chips.

Each player antes one chip and gets one of three cards. A move passes (checks or folds) or bets (or calls) one chip.
"""

from dataclasses import dataclass

import numpy as np

from cardlab.games import Encoding, Game, integers, state_dtype

PASS, BET = 0, 1
OPENING, CHECKED, RAISED, CHECK_RAISED = range(4)  # what the mover has seen of the betting
DEALS = np.array([(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)])

# For each betting history and card, in how many cases of 3 a strategy bets.
STRATEGIES = {
    "always_bet": np.full((4, 3), 3),
    "nash": np.array([[0, 0, 0], [1, 0, 3], [0, 1, 3], [0, 1, 3]]),
    "always_pass": np.zeros((4, 3), int),
}


@dataclass(frozen=True)
class Rules:
    pass


def seen(states):
    return states["history"], states["cards"][np.arange(len(states)), states["mover"]]


class CardAndHistory(Encoding):
    shape, outputs, max_actions = (12,), 2, 2

    def observe(self, states, out):
        history, card = seen(states)
        out[:] = np.eye(12)[3 * history + card]

    def actions(self, states, chosen, stage, out):
        out[:] = PASS, BET


class Kuhn(Game):
    """It does not say what its payoff is. The chips are in `score`, and who took the pot is in `result`."""

    name = "kuhn"
    seats = 2
    dtype = state_dtype(2, ("cards", np.int8, (2,)), ("history", np.int8))
    Rules = Rules

    def restart(self, states):
        fresh = np.zeros(states["done"].sum(), self.dtype)
        fresh["stream"] = states["stream"][states["done"]]
        fresh["cards"] = DEALS[integers(fresh["stream"], len(DEALS))]
        states[states["done"].copy()] = fresh

    def step(self, states, moves):
        going, history, bets = ~states["done"], states["history"].copy(), moves == BET
        owes = history >= RAISED
        ends = going & (owes | ((history == CHECKED) & ~bets))
        winner = np.where(owes & ~bets, 1 - states["mover"], states["cards"].argmax(axis=1))
        chips = np.where(winner[:, None] == np.arange(2), 1, -1) * (1 + (owes & bets))[:, None]
        self.settle(states, ends, chips[ends])
        states["history"][going] = np.where(history == OPENING, np.where(bets, RAISED, CHECKED), CHECK_RAISED)[going]
        states["done"] |= ends
        states["mover"] ^= going
        states["turns"] += going

    def settle(self, states, ends, chips):
        states["score"][ends], states["result"][ends] = chips, np.sign(chips)

    def encoding(self):
        return CardAndHistory()

    def baselines(self):
        def following(table):
            return lambda states, streams: (integers(streams, 3) < table[seen(states)]).astype(np.int32)

        fixed = {name: following(table) for name, table in STRATEGIES.items()}
        return {"random": lambda states, streams: integers(streams, 2), "heuristic": fixed["nash"], **fixed}


class ForChips(Kuhn):
    payoff = "margin"


class ForPots(Kuhn):
    payoff = "result"


class ChipsAsResult(Kuhn):
    def settle(self, states, ends, chips):
        states["result"][ends] = chips


class ChipsAsDeclaredResult(ChipsAsResult):
    payoff = "result"


class ChipsAsDeclaredMargin(ChipsAsResult):
    payoff = "margin"


class ChipsTwice(Kuhn):
    def settle(self, states, ends, chips):
        states["score"][ends] = states["result"][ends] = chips


class ChipsBesideThePot(Kuhn):
    """Both seats' `score` is the size of the pot."""

    def settle(self, states, ends, chips):
        states["score"][ends], states["result"][ends] = 2 * np.abs(chips), chips


class ChipsAsScoreAlone(Kuhn):
    def settle(self, states, ends, chips):
        states["score"][ends] = chips
