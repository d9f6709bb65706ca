"""Lost Cities' part of the report: its rules, how the agent uses wagers, and one game move by move."""

from cardlab.agents.base import Baseline
from cardlab.arena.play import turns
from cardlab.games.lostcities import LostCities, notation
from cardlab.games.lostcities.history import describe_turn
from cardlab.games.streams import Purpose, spawn
from cardlab.report.background import Background
from cardlab.report.plots import Panel
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run

_PANELS = (
    Panel(
        "Played in a round",
        {"wagers": "wagers", "expeditions": "expeditions"},
        caption="How many wagers a player laid in a round of training, and how many expeditions it opened.",
    ),
    Panel(
        "Score in training",
        {"round_score": ""},
        caption="A player's points in a round of training, where the agent also tries moves that it rates lower.",
    ),
    Panel(
        "Turns in a round",
        {"round_length": ""},
        caption="Both players' turns in a round of training. Each draw from a discard pile adds one.",
    ),
)


def background(game: LostCities) -> Background:
    rules = game.rules
    length = "A game is one round" if rules.rounds == 1 else f"A game adds up {rules.rounds} rounds"
    return Background(
        brief="Two players lay cards in rising order on expeditions, one row for each colour. An expedition costs 20 "
        "points and earns the sum of its cards; a wager is a card that multiplies its gain or loss.",
        rules=f"Each of {rules.suits} colours has the numbers 2 to 10 and three wagers. A player holds eight cards. "
        "A turn puts one on the player's own expedition or on its colour's discard pile, and then draws from the deck "
        "or from a discard pile. Wagers go before numbers. An expedition scores (sum − 20) × (1 + wagers), and 20 more "
        f"for eight or more cards. A round ends with the deck's last card. {length}, and the higher score wins.",
        players={
            "heuristic": "fixed rules of thumb",
            "champion": "the strongest trained agent that comes with cardlab",
            "champion+search": "the champion, which here also plays each likely move ahead before it chooses",
            "champion-0.1": "the strongest trained agent that came with cardlab 0.1",
        },
    )


def build(run: Run) -> Section:
    wagers = run.metrics["vs_heuristic"]["wagers"]
    stuck = f"It has not learned to use wagers, of which it plays {wagers:.1f} a round: train longer, or raise "
    stuck += "agent.entropy, the setting that makes it try more moves."
    return Section(stuck if wagers < 1 else "", panels=_PANELS, appendix=_sample_game(run))


def _sample_game(run: Run) -> str:
    """One fixed deal against the heuristic, whoever wins it."""
    game = run.agent.trained_on
    states = game.new(spawn(0, Purpose.EVALUATION, 1))
    played = [
        describe_turn(game, states, int(moves[0])) for moves in turns(game, [run.agent, Baseline("heuristic")], states)
    ]
    return fill(__package__, "game.html", turns=played, final=[notation.card_names(laid) for laid in states["laid"][0]])
