"""What an agent does in Lost Cities, counted over rounds against itself."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from cardlab.agents.base import Agent
from cardlab.arena.play import turns
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.cards import (
    COUNT,
    DECK,
    EXPEDITION,
    FULL_SET,
    PLAYABLE,
    SCORE,
    TOP,
    TOTAL,
    WAGER,
    WAGER_BITS,
    split_move,
)
from cardlab.report.habits import Habit, Topic

EXPEDITIONS = Topic(
    "Expeditions",
    "A player opens an expedition by playing its first card of a colour. Cards and points in hand are those of that "
    "colour at that moment, with the card played. Points are the sum of the cards' numbers.",
)
WAGERS = Topic(
    "Wagers",
    "A percentage is how often the agent plays a colour's wager on a turn when it could. "
    "Points are the sum of that colour's numbers in its hand.",
)
HOLDING = Topic(
    "Holding back",
    "The opponent needs a card if it fits an expedition that the opponent has opened, and none of the agent's own. "
    "A discard hands such a card over. In the last four rows, each such card in hand counts once at each discard.",
)
PILES = Topic(
    "Drawing from a discard pile",
    "The round ends with the deck, so a draw from a discard pile makes it longer. A draw only buys time if its card "
    "fits none of the agent's open expeditions and is never played. The agent is short of turns if it holds more "
    "cards for open expeditions than the deck leaves it turns. "
    "If both draw from the deck, an odd number of cards in it gives the agent the last turn.",
)
STARTING = Topic("Moving first", "What the first turn is worth between two copies of the agent. A draw is half a win.")

Bands = dict[str, tuple[int, int]]
_FIRST_CARDS: Bands = {"a wager": (WAGER, WAGER), "a 2, 3 or 4": (2, 4), "a 5 or higher": (5, 10)}
_POINTS: Bands = {"under 10 points": (0, 9), "10 to 19 points": (10, 19), "20 points or more": (20, 54)}
_PHASES: Bands = {
    "over 30 cards in the deck": (31, 99),
    "16 to 30 cards in the deck": (16, 30),
    "under 16 cards in the deck": (1, 15),
}
_VALUES: Bands = {"wager": (WAGER, WAGER), "2, 3 or 4": (2, 4), "5, 6 or 7": (5, 7), "8, 9 or 10": (8, 10)}
_LATE = 10  # cards in the deck


class Turns:
    """Every turn of some rounds, from the mover's side. Sets of cards are [turns, colours]."""

    def __init__(self, deals: np.ndarray, before: States, moves: np.ndarray, ends: States) -> None:
        rows, me = np.arange(len(before)), before["mover"]
        self.deals, self.ends, self.deck = deals, ends, before["deck_size"]
        self.hand, self.mine = before["hand"][rows, me], before["laid"][rows, me]
        self.theirs, self.final = before["laid"][rows, 1 - me], ends["laid"][deals, me]
        self.colour, self.value, place, self.source = np.array(split_move(moves))  # type: ignore[arg-type]
        self.plays, self.own = place == EXPEDITION, (rows, self.colour)
        self.pile = rows, np.maximum(self.source - 1, 0)
        self.top = before["pile"][(*self.pile, COUNT[before["piled"][self.pile]] - 1)].astype(int)

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each deal, the sum over its turns."""
        return np.bincount(self.deals, values.reshape(len(values), -1).sum(axis=1), len(self.ends))

    def mean(self, topic: Topic, label: str, form: str, values: np.ndarray, cases: np.ndarray) -> Habit:
        return Habit(topic, label, form, self.total(values * cases), self.total(cases))

    def per_round(self, topic: Topic, label: str, events: np.ndarray) -> Habit:
        return Habit(topic, label, ".2f", self.total(events), np.full(len(self.ends), 2))


def count(game: Game, agent: Agent, deals: np.ndarray) -> list[Habit]:
    """Of single rounds, whatever the game's own number."""
    game = LostCities(dataclasses.replace(game.rules, rounds=1))
    states, seen = game.new(deals), []
    for moves in turns(game, [agent] * 2, states):
        rows = np.flatnonzero(~states["done"])
        seen.append((rows, take(states, rows), moves[rows]))
    owners, before, made = zip(*seen, strict=True)
    return habits_of(Turns(np.concatenate(owners), np.concatenate(before), np.concatenate(made), states))


def habits_of(t: Turns) -> list[Habit]:
    return [habit for topic in (_expeditions, _wagers, _holding, _piles, _starting) for habit in topic(t)]


def _within(values: np.ndarray, band: tuple[int, int]) -> np.ndarray:
    return (band[0] <= values) & (values <= band[1])


def _set_of(values: np.ndarray) -> np.ndarray:
    """The bits in which a set would hold a card of each value."""
    return np.where(values == WAGER, WAGER_BITS, 1 << values)


def _expeditions(t: Turns) -> Iterator[Habit]:
    opens, held, score = t.plays & (t.mine[t.own] == 0), t.hand[t.own], SCORE[t.final[t.own]]
    yield t.per_round(EXPEDITIONS, "expeditions opened in a round", opens)
    yield t.mean(EXPEDITIONS, "expeditions that end at a loss", ".0%", score < 0, opens)
    for name, band in _FIRST_CARDS.items():
        cases = opens & _within(t.value, band)
        yield t.mean(EXPEDITIONS, f"expeditions opened with {name}", ".0%", cases, opens)
        yield t.mean(EXPEDITIONS, f"cards of the colour in hand when opening with {name}", ".1f", COUNT[held], cases)
        yield t.mean(EXPEDITIONS, f"points of the colour in hand when opening with {name}", ".1f", TOTAL[held], cases)
        yield t.mean(EXPEDITIONS, f"final score of an expedition opened with {name}", "+.1f", score, cases)
    for name, band in _PHASES.items():
        cases = opens & _within(t.deck, band)
        yield t.mean(EXPEDITIONS, f"points of the colour in hand when opening with {name}", ".1f", TOTAL[held], cases)


def _wagers(t: Turns) -> Iterator[Habit]:
    wagers = t.plays & (t.value == WAGER)
    could = (t.hand & WAGER_BITS > 0) & (TOP[t.mine] == WAGER)
    does = wagers[:, None] & (np.arange(could.shape[1]) == t.colour[:, None])
    yield t.per_round(WAGERS, "wagers played in a round", wagers)
    for phase, decks in _PHASES.items():
        for name, points in _POINTS.items():
            cases = could & _within(t.deck, decks)[:, None] & _within(TOTAL[t.hand], points)
            yield t.mean(WAGERS, f"plays a wager with {phase} and {name} of its colour in hand", ".0%", does, cases)


def _fitting(cards: np.ndarray, laid: np.ndarray) -> np.ndarray:
    """The part of a set that fits an open expedition."""
    return np.where(laid != 0, cards & PLAYABLE[laid], 0)


def _holding(t: Turns) -> Iterator[Habit]:
    needed = _fitting(t.hand - _fitting(t.hand, t.mine), t.theirs)
    gives = ~t.plays & (needed[t.own] & _set_of(t.value) != 0)
    holds = np.asarray(needed.any(axis=1))
    yield t.mean(HOLDING, "turns on which it holds a card that the opponent needs", ".0%", holds, t.deck > 0)
    yield t.per_round(HOLDING, "discards in a round that the opponent needs", gives)
    yield t.mean(HOLDING, "discards that keep back all that the opponent needs", ".0%", ~gives, ~t.plays & holds)
    for name, (low, high) in _VALUES.items():
        band = WAGER_BITS if high == WAGER else FULL_SET & (2 << high) - (1 << low)
        held = COUNT[needed & band].sum(axis=1) * ~t.plays
        kept = held - (gives & _within(t.value, (low, high)))
        article = "an" if low == 8 else "a"
        yield Habit(HOLDING, f"keeps {article} {name} that the opponent needs", ".0%", t.total(kept), t.total(held))


def _piles(t: Turns) -> Iterator[Habit]:
    takes, card, laid = t.source != DECK, _set_of(t.top), t.mine[t.pile]
    laid = laid + np.where(t.plays & (t.colour == t.pile[1]), 1 << t.value, 0)  # once this turn's card is down
    lengthens = takes & (_fitting(card, laid) == 0) & ((t.final[t.pile] - laid) & card == 0)
    is_short = COUNT[_fitting(t.hand, t.mine)].sum(axis=1) > (t.deck + 1) // 2
    yield t.per_round(PILES, "draws from a discard pile in a round", takes)
    yield t.per_round(PILES, "draws in a round that only buy time", lengthens)
    yield t.mean(
        PILES, f"draws only to buy time, with over {_LATE} cards in the deck", ".0%", lengthens, t.deck > _LATE
    )
    for need, pressed in (("short of turns", is_short), ("not short of turns", ~is_short)):
        for parity, name in enumerate(("even", "odd")):
            cases = pressed & (t.deck <= _LATE) & (t.deck % 2 == parity)
            label = f"draws only to buy time when {need}, with an {name} deck of {_LATE} cards or fewer"
            yield t.mean(PILES, label, ".0%", lengthens, cases)


def _starting(t: Turns) -> Iterator[Habit]:
    rows, first, each = np.arange(len(t.ends)), t.ends["starter"], np.ones(len(t.ends))
    score = t.ends["score"].astype(float)
    yield Habit(
        STARTING, "points by which the first player leads", "+.1f", score[rows, first] - score[rows, 1 - first], each
    )
    yield Habit(
        STARTING, "rounds that the first player wins", ".1%", (np.sign(t.ends["result"][rows, first]) + 1) / 2, each
    )
