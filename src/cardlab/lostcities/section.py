"""Lost Cities' part of the report: how the agent uses wagers, and one game move by move."""

from cardlab.agents.base import Baseline
from cardlab.arena.play import turns
from cardlab.games.lostcities import notation
from cardlab.games.lostcities.history import describe_turn
from cardlab.games.streams import Purpose, spawn
from cardlab.report.plots import Panel
from cardlab.report.sections import Section, verdict
from cardlab.report.templating import fill
from cardlab.runs import Run

_PANELS = (
    Panel("Played per round", {"wagers": "wagers", "expeditions": "expeditions"}),
    Panel("Own score in training", {"round_score": ""}),
    Panel("Turns per round", {"round_length": ""}),
)


def build(run: Run) -> Section:
    duel = run.metrics["vs_heuristic"]
    conclusion = f"{verdict(duel)} It plays {duel['wagers']:.1f} wagers a round"
    stuck = ", so it has not learned to use them: train longer, or raise agent.entropy."
    return Section(conclusion + ("." if duel["wagers"] >= 1 else stuck), panels=_PANELS, appendix=_sample_game(run))


def _sample_game(run: Run) -> str:
    """One fixed deal against the heuristic, whoever wins it."""
    game = run.agent.trained_on
    states = game.new(spawn(0, Purpose.EVALUATION, 1))
    played = [
        describe_turn(game, states, int(moves[0])) for moves in turns(game, [run.agent, Baseline("heuristic")], states)
    ]
    return fill(__package__, "game.html", turns=played, final=[notation.card_names(laid) for laid in states["laid"][0]])
