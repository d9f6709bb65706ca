"""Search for Lost Cities, by rollouts on shared deals.

A shallow rollout screens every legal move. The best become candidates, and successive elimination chooses among them:
all are played out on batch after batch of deals, and those that fall clearly behind are dropped.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.loading import game_of
from cardlab.agents.outside import OutsideBot
from cardlab.agents.trained.network import NetworkAgent
from cardlab.core.errors import CardlabError
from cardlab.games import abilities
from cardlab.games.base import Game, States, take
from cardlab.games.lostcities.cards import DECK, split_move
from cardlab.games.streams import Purpose, spawn
from cardlab.lostcities.search.beliefs import Beliefs
from cardlab.lostcities.search.playouts import Playouts, forecasts, play_out

# Moves are compared by margin + this × winning chance. Chances are the noisier figure: at 120, search wins no more.
WIN_POINTS = 30.0
_LEAST_BELIEVED = 1e-3  # A smaller probability counts as this one.
_MOST_BATCHES = 24  # Near a round's end a batch is few turns, and its fixed cost is what takes the time.
_LEAST_KEPT = 4  # batches for a move that is asked about, so that its figure is worth showing when the choice is clear
_COUNTING = threading.Lock()  # Threads that share a search count its beliefs once.


@dataclass(frozen=True)
class Effort:
    """Work is counted in turns played out, never in seconds, so a seed fixes the result."""

    turns: int = 26_000
    moves: int = 4  # The policy's favourites are candidates at once ...
    least_prior: float = 0.001  # ... unless it likes them less than this.
    last_cards: int = 6  # From here playouts are short, and one turn more or less decides much ...
    last_moves: int = 16  # ... so this many moves are candidates.
    batch: int = 32  # deals between looks at the evidence
    evidence: float = 0.25  # standard errors by which a move must beat the policy's own
    trust: float = 0.04  # and further points, for each factor of e by which a network likes the move less
    hopeless: float = 2.5  # standard errors behind the leader at which a move is dropped
    outsiders: int = 6  # further candidates, of the moves that look best in a shallow rollout
    shallow_deals: int = 8
    shallow_turns: int = 4  # how far a shallow rollout plays on, if a referee can forecast the rest
    negligible: float = 0.1  # points; a move that can hardly lead by more is dropped too


class Candidate(NamedTuple):
    """A move's expected outcome for the mover. Errors are standard errors; they are 0 where it is exact."""

    move: int
    prior: float
    margin: float
    margin_error: float
    chance: float
    chance_error: float
    deals: int
    margins: np.ndarray  # on each deal, for comparing two moves on the deals they share
    chances: np.ndarray

    @property
    def worths(self) -> np.ndarray:
        return _worths(self)


def _worths(outcomes: Candidate | Playouts) -> np.ndarray:
    return outcomes.margins + WIN_POINTS * outcomes.chances


def paired(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The mean of first - second over the deals that both were played on, and its standard error."""
    shared = min(len(first), len(second))
    return _mean_and_error(first[:shared] - second[:shared])


def _mean_and_error(values: np.ndarray) -> tuple[float, float]:
    if (values == values[0]).all():
        return float(values[0]), 0.0
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5)


def _candidate(move: int, prior: float, margins: np.ndarray, chances: np.ndarray) -> Candidate:
    chance, error = _mean_and_error(chances)
    return Candidate(
        move, prior, *_mean_and_error(margins), min(max(chance, 0.0), 1.0), error, len(margins), margins, chances
    )


class Search(Agent):
    game_name = "lostcities"
    batch_size = 1

    def __init__(self, policy: Agent, seed: int = 0, effort: Effort | None = None) -> None:
        self.policy, self.seed, self.effort = policy, seed, effort or Effort()
        self.name = f"{policy.name}+search"
        self._beliefs: dict[int, Beliefs] = {}  # for each number of colours
        if isinstance(policy, OutsideBot | Search):
            policy.close()
            raise CardlabError(
                f"{self.name}: search plays thousands of turns a move, and {policy.name} is too slow for that"
            )
        if game_of(policy) not in (None, self.game_name):
            raise CardlabError(f"{self.name}: search is for Lost Cities, which {policy.name} does not play")

    def check(self, game: Game) -> None:
        super().check(game)
        self.policy.check(game)

    def choose(self, game: Game, states: States, streams: np.ndarray) -> np.ndarray:
        return np.array([self._eliminate(game, states[i : i + 1])[0].move for i in range(len(states))], np.int32)

    def analyse(self, game: Game, state: States, include: Sequence[int] = ()) -> list[Candidate]:
        """The candidates for a batch of one game: the chosen move, then the others from best to worst.

        The moves in `include` are evaluated too, and on every deal.
        """
        return self._eliminate(game, state, keep=include)

    def _propose(
        self, game: Game, state: States, include: Sequence[int], dice: np.random.Generator
    ) -> tuple[dict[int, float], int]:
        """The candidate moves, the one to beat first, each with the policy's probability; and the turns spent."""
        effort, turns = self.effort, 0
        own = int(self.policy.choose(game, state, spawn(self.seed, Purpose.CHOICES, 1))[0])
        if isinstance(self.policy, NetworkAgent):
            legal, probs = self.policy.distribution(game, state)
            allowed = ~abilities.may_loop(game, take(state, np.zeros(len(legal), int)), legal)
            liked = legal[allowed & (probs >= effort.least_prior)][: effort.moves]
            others, is_late = legal[allowed & ~np.isin(legal, liked)], state["deck_size"][0] <= effort.last_cards
            places = max(effort.last_moves - len(liked), 0) if is_late else effort.outsiders
            if places and len(others) and (is_late or forecasts(self.policy, state)):
                deals = self.deal(game, state, effort.shallow_deals, dice)
                shallow = play_out(game, self.policy, deals, others, effort.shallow_turns)
                best = np.argsort(-_worths(shallow).mean(axis=1), kind="stable")[:places]
                liked, turns = np.concatenate([liked, others[best]]), shallow.turns
        else:  # A policy without probabilities has no second choice, so try every card.
            legal = game.legal_moves(state)
            probs, liked = (legal == own) * 1.0, legal[[split_move(move)[3] == DECK for move in legal]]
        if state["deck_size"][0] == 1:
            own = self._best_ending(game, state, [own, *legal.tolist()])
        priors = dict(zip(legal.tolist(), probs.tolist(), strict=True))
        return {move: priors[move] for move in (own, *liked.tolist(), *include)}, turns

    def _best_ending(self, game: Game, state: States, moves: list[int]) -> int:
        """With one card in the deck, the best move that draws it is the best move of all.

        Its score is known. Drawing from a pile cannot beat it, since the opponent may then end the
        round at that same score, or at a better one for them.
        """
        endings = [move for move in moves if split_move(move)[3] == DECK]
        deal = self.deal(game, state, 1, np.random.default_rng(0))
        return endings[play_out(game, self.policy, deal, np.array(endings, np.int32)).margins.argmax()]

    def deal(self, game: Game, state: States, count: int, dice: np.random.Generator) -> States:
        """`count` copies of a batch of one game, with the cards that the mover cannot see dealt as it believes."""
        suits = game.rules.suits
        if suits not in self._beliefs:
            with _COUNTING:
                self._beliefs[suits] = self._beliefs.get(suits) or Beliefs(self.policy, suits)
        return self._beliefs[suits].deal(game, state, count, dice)

    def _handicaps(self, priors: dict[int, float]) -> dict[int, float]:
        """Playouts end in forecasts, whose errors more deals do not remove. So the policy's opinion still counts."""
        trust = self.effort.trust if isinstance(self.policy, NetworkAgent) else 0.0
        dislike = -np.log(np.maximum(list(priors.values()), _LEAST_BELIEVED))
        return dict(zip(priors, trust * np.maximum(dislike - dislike[0], 0), strict=True))

    def _eliminate(self, game: Game, state: States, keep: Sequence[int] = ()) -> list[Candidate]:
        dice = np.random.default_rng(spawn(self.seed, Purpose.SEARCH, 1))
        priors, turns = self._propose(game, state, keep, dice)
        effort, own = self.effort, next(iter(priors))
        outcomes = {move: np.zeros((2, 0)) for move in priors}
        alive, handicaps = list(priors), self._handicaps(priors)
        for batch in range(1, _MOST_BATCHES + 1):
            played = play_out(game, self.policy, self.deal(game, state, effort.batch, dice), np.array(alive, np.int32))
            for move, margins, chances in zip(alive, played.margins, played.chances, strict=True):
                outcomes[move] = np.hstack([outcomes[move], [margins, chances]])
            worths = {move: outcomes[move][0] + WIN_POINTS * outcomes[move][1] - handicaps[move] for move in alive}
            leader = max(alive, key=lambda move: worths[move].mean())
            gaps = {move: paired(worths[leader], worths[move]) for move in alive}
            rivals = [move for move, (gap, error) in gaps.items() if gap + effort.negligible < effort.hopeless * error]
            alive = [move for move in alive if move in (own, leader, *rivals, *keep)]
            turns += played.turns
            if turns >= effort.turns or (not rivals and (not keep or batch >= _LEAST_KEPT)):
                break

        candidates = [_candidate(move, priors[move], *outcome) for move, outcome in outcomes.items()]
        edges = {c.move: paired(c.worths, candidates[0].worths) for c in candidates}
        contenders = [own] if state["deck_size"][0] == 1 else alive
        chosen = max(contenders, key=lambda move: edges[move][0] - effort.evidence * edges[move][1] - handicaps[move])
        return sorted(candidates, key=lambda c: (c.move != chosen, -edges[c.move][0]))
