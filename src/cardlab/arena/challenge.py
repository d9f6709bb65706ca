"""Whether a challenger is shown to be stronger than the agent that holds a title."""

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.evaluation import exact_values
from cardlab.arena.play import play
from cardlab.arena.stats.formatting import number, points
from cardlab.arena.stats.intervals import mean_interval
from cardlab.arena.stats.verdicts import Outcome, verdict
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

_ROUNDING = 1e-12  # Exact values closer than this are equal.


def challenge(game: Game, agent: Agent, holder: Agent, deals: int, seed: int) -> tuple[bool, str]:
    """The answer and its evidence: by exact value where the game has a solver, and otherwise by a 95% interval."""
    if exact := exact_values(agent, game):
        gap = exact["exact_value"] - exact_values(holder, game)["exact_value"]
        return gap > _ROUNDING, f"its exact value is {number(gap, 7)} a hand against {holder.name}"
    streams = spawn(seed, Purpose.SELECTION, deals)
    if game.seats == 1:
        mine, theirs = (play(game, [player], streams)["result"][:, 0] for player in (agent, holder))
        lead = mean_interval(mine - theirs)
        return lead.side > 0, f"it makes {points(lead, 3)} a game on {deals:,} shared deals against {holder.name}"
    with progress_bar("challenge", deals, "pairs") as bar:
        found = verdict(game, Duel(game, agent, holder).play(streams, bar.update).summary())
    return found.outcome == Outcome.AHEAD, f"{found.evidence} against {holder.name}. {found.reason}".rstrip(". ")
