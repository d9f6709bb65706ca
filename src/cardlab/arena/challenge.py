"""Whether a challenger is shown to be stronger than the agent that holds a title."""

from cardlab.agents.base import Agent
from cardlab.arena.duel import Duel
from cardlab.arena.evaluation import exact_values
from cardlab.arena.exploitability import exploitability_if_known
from cardlab.arena.play import play
from cardlab.arena.stats.formatting import number, points
from cardlab.arena.stats.intervals import mean_interval
from cardlab.arena.stats.verdicts import Outcome, verdict
from cardlab.core.progress import progress_bar
from cardlab.games.base import Game
from cardlab.games.streams import Purpose, spawn

_ROUNDING = 1e-12  # Exact values closer than this are equal.


def challenge(game: Game, agent: Agent, holder: Agent, deals: int, seed: int) -> tuple[bool, str]:
    """The answer and its evidence: by exact value or exploitability where one is known, else by a 95% interval."""
    if exact := exact_values(agent, game):
        gap = exact["exact_value"] - exact_values(holder, game)["exact_value"]
        return gap > _ROUNDING, f"its exact value is {number(gap, 7)} a hand against {holder.name}"
    if (own := exploitability_if_known(agent, game)) is not None and (
        held := exploitability_if_known(holder, game)
    ) is not None:
        return held - own > _ROUNDING, f"its exploitability is {own:.7f}, and that of {holder.name} is {held:.7f}"
    streams = spawn(seed, Purpose.SELECTION, deals)
    if game.seats == 1:
        mine, theirs = (play(game, [player], streams)["result"][:, 0] for player in (agent, holder))
        lead = mean_interval(mine - theirs)
        return lead.side > 0, f"it makes {points(lead, 3)} a game on {deals:,} shared deals against {holder.name}"
    with progress_bar("challenge", deals, "pairs") as bar:
        found = verdict(game, Duel(game, agent, holder).play(streams, bar.update).summary())
    return found.outcome == Outcome.AHEAD, f"{found.evidence} against {holder.name}. {found.reason}".rstrip(". ")
