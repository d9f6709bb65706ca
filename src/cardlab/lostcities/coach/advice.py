"""Ranking the moves of a position, and telling a mistake from noise."""

from collections.abc import Sequence
from typing import Any

from cardlab.agents.base import Agent
from cardlab.games import abilities
from cardlab.games.base import Game, States
from cardlab.lostcities.coach.facts import facts
from cardlab.lostcities.search.agent import Candidate, Effort, Search, paired

# A coach weighs moves that a player would not bother with.
_EFFORT = Effort(turns=16_000, least_prior=0.0)
_CLEAR = 2.5  # standard errors; above 2, since the best of several estimates looks better than it is
_NOTICEABLE = 1.5  # points; a sampled gap below this may be the network's own error


def adviser(agent: Agent, seed: int = 0) -> Search:
    """The search that a coach uses, over any Lost Cities agent."""
    return Search(agent.policy, agent.seed, _EFFORT) if isinstance(agent, Search) else Search(agent, seed, _EFFORT)


def rank(search: Search, game: Game, state: States, include: Sequence[int] = ()) -> list[dict[str, Any]]:
    """The search's choice first. `margin` is this round's, and `win_chance` the whole game's."""
    candidates = search.analyse(game, state, include)
    return [_describe(game, c, candidates[0]) | {"facts": facts(state[0], c.move)} for c in candidates]


def _describe(game: Game, candidate: Candidate, best: Candidate) -> dict[str, Any]:
    gap, error = paired(best.worths, candidate.worths)
    exact = not (best.margin_error or candidate.margin_error)
    clear = gap > (0 if exact else max(_CLEAR * error, _NOTICEABLE))
    margin_loss, margin_loss_error = paired(best.margins, candidate.margins)
    chance_loss, chance_loss_error = paired(best.chances, candidate.chances)
    # Moves dropped early saw fewer deals. Measuring each from the best, on shared deals, keeps them comparable.
    margin, chance = best.margin - margin_loss, min(1.0, max(0.0, best.chance - chance_loss))
    return {
        "move": game.write_move(candidate.move),
        "verdict": "best" if candidate is best else "worse" if clear else "close",
        "value": margin,
        "margin": margin,
        "margin_error": candidate.margin_error,
        "win_chance": chance,
        "win_chance_error": candidate.chance_error,
        "margin_loss": margin_loss,
        "margin_loss_error": margin_loss_error,
        "win_chance_loss": chance_loss,
        "win_chance_loss_error": chance_loss_error,
        "prior": candidate.prior,
        "deals": candidate.deals,
    }


def weigh(agent: Agent, game: Game, state: States, seed: int = 0, idea: int | None = None) -> dict[str, Any]:
    """`idea` is a move of the player's own, to be valued beside the coach's."""
    return advice_from(rank(adviser(agent, seed), game, state, [] if idea is None else [idea]), game, state, idea)


def advice_from(moves: list[dict[str, Any]], game: Game, state: States, idea: int | None = None) -> dict[str, Any]:
    own = {} if idea is None else {"idea": next(row for row in moves if row["move"] == game.write_move(idea))}
    position = abilities.notation(game).write_position(state[0])
    return {"move": moves[0]["move"], "moves": moves, "position": position, "deck": int(state["deck_size"][0]), **own}
