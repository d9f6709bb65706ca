"""Poker's part of the report: what a best response wins, and the agent's strategy beside the solved one."""

from cardlab.agents.base import Agent, Baseline
from cardlab.arena.exploitability import strategy_of
from cardlab.games import equilibrium
from cardlab.games.poker import Poker
from cardlab.games.poker.betting import CALL, KUHN, RAISE, RANKS, History
from cardlab.games.tree import tree_of
from cardlab.poker.strategy import Spot, spots
from cardlab.report.background import Background
from cardlab.report.sections import Section
from cardlab.report.templating import fill
from cardlab.runs import Run

_KUHN = (
    "The deck is a jack, a queen and a king. Each player puts 1 chip in the pot and gets one card. There is one round "
    "of betting, with at most one raise, of 1 chip. If nobody folds, the higher card takes the pot."
)
_LEDUC = (
    "The deck is two jacks, two queens and two kings. Each player puts 1 chip in the pot and gets one card. A round of "
    "betting follows, then one board card is shown, then there is a second round. A round has at most two raises, of "
    "2 chips in the first and 4 in the second. If nobody folds, a pair with the board takes the pot, or else the "
    "higher card; equal cards split it."
)
_MOVES = (
    "The first player opens every round. To call is to match the opponent's chips, which is called a check if nothing "
    "is owed. To fold is to give up the pot."
)
_NEVER = 1e-3  # A strategy with less reach than this does not really come to an information state.


def background(game: Poker) -> Background:
    return Background(
        brief="Two players bet chips on one hidden card each. A player who always does the same with the same card "
        "can be read, so a good strategy mixes its moves at random, and sometimes bluffs.",
        rules=f"{_KUHN if game.variant == KUHN else _LEDUC} {_MOVES}",
        episode="hand",
        players={
            "heuristic": "a player that never bluffs: it raises with a king or a pair, and folds any other jack",
            "optimal": "the solved strategy, which no opponent can beat over both seats",
        },
    )


def build(run: Run) -> Section:
    game = run.agent.trained_on
    assert isinstance(game, Poker)
    players: dict[str, Agent] = {"the agent": run.agent, "the agent, played greedily": run.agent.playing("greedy")}
    players |= {name: Baseline(name) for name in game.baselines()}
    tree, solved = tree_of(game), strategy_of(players["optimal"], game)
    rows = {}
    for name, player in players.items():
        strategy = strategy_of(player, game)
        rows[name] = [
            equilibrium.exploitability(tree, strategy),
            *(equilibrium.best_response(tree, strategy, seat) for seat in (0, 1)),
            (equilibrium.value(tree, strategy, solved) - equilibrium.value(tree, solved, strategy)) / 2,
        ]

    # board -> betting so far -> card -> the agent's spot and the solved one
    charts: dict[str | None, dict[str, dict[str, tuple[Spot, Spot]]]] = {}
    for pair in zip(spots(run.agent, game), spots(players["optimal"], game), strict=True):
        history, card, board = pair[0].view
        chart = charts.setdefault(None if board is None else RANKS[board], {})
        chart.setdefault(_in_words(history), {})[RANKS[card]] = pair
    results = fill(__package__, "exploitability.html", rows=rows, value=equilibrium.value(tree, solved, solved))
    appendix = fill(__package__, "strategy.html", charts=charts, ranks=RANKS, never=_NEVER)
    return Section("", results=results, appendix=appendix)


def _in_words(history: History) -> str:
    """As in `check, raise, call / raise`. A slash ends the first round."""

    def word(moves: tuple[int, ...], turn: int) -> str:
        return "raise" if moves[turn] != CALL else "call" if RAISE in moves[:turn] else "check"

    return " / ".join(", ".join(word(moves, turn) for turn in range(len(moves))) for moves in history.rounds) or "start"
