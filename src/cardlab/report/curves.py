"""Which learning curves a run gets, and the sentence under each."""

from collections.abc import Iterable, Sequence

from cardlab.report.plots import Panel, curve
from cardlab.runs import Run

STALLS = Panel(
    "Games that stall",
    {"stalls": ""},
    "percent",
    "The share of training games that were stopped at the turn limit. It should end near 0.",
)
EXPLOITABILITY = Panel(
    "Exploitability",
    {"exploitability": ""},
    "log",
    "What the best possible opponent would have won from the agent in an average game, had training stopped there. "
    "Lower is better, and 0 is perfect.",
)
DIAGNOSTICS = (
    Panel(
        "Policy loss",
        {"policy_loss": ""},
        caption="What PPO minimises in order to make good moves likelier. It is taken on new games each time, "
        "so it hovers near 0 and does not measure strength.",
    ),
    Panel(
        "Value loss",
        {"value_loss": ""},
        caption="The squared error of the network's forecast of its reward. Luck keeps it above 0.",
    ),
    Panel(
        "Entropy",
        {"entropy": ""},
        caption="How widely the agent spreads its choice of move. It falls as the agent grows sure, "
        "and at 0 the agent tries nothing new.",
    ),
    Panel(
        "KL divergence",
        {"kl": ""},
        caption="How far each update moved the probabilities of the moves. A spike is an update that went too far.",
    ),
    Panel(
        "Clip fraction",
        {"clip_fraction": ""},
        "percent",
        "The share of moves whose probability changed by more than PPO gives credit for in one update.",
    ),
    Panel(
        "Explained variance",
        {"explained_variance": ""},
        caption="How much of the variation in its reward the network foresees: 1 is all of it, and 0 is none.",
    ),
)
_AGAINST = {
    "win_rate": ("Win rate", "percent", "The share of games that the agent won against each opponent"),
    "margin": ("Margin", "linear", "The agent's score less each opponent's, in points a game"),
    "winnings": ("Winnings", "linear", "What the agent won from each opponent, in an average game"),
}


def alone(episode: str) -> list[Panel]:
    """The curves of a game for one. `episode` is what one play of the game is called."""
    return [
        Panel(
            "Regret",
            {"regret": ""},
            "log",
            f"What the agent would have lost per {episode} against perfect play, had training stopped there. "
            "Lower is better.",
        ),
        Panel(
            "Winnings without random moves",
            {"greedy_winnings": ""},
            caption=f"What the agent won per {episode} in a short test, always making the move that it rated best.",
        ),
        Panel(
            "Winnings in training",
            {"winnings": ""},
            caption=f"What the agent won per {episode} while it learned. The random moves by which it explores "
            "keep this below its true strength.",
        ),
        Panel(
            "Exploration rate ε",
            {"epsilon": ""},
            "percent",
            "The chance that a move in training was picked at random, so that the agent tries every move.",
        ),
    ]


def against(run: Run, measures: Iterable[str]) -> list[Panel]:
    """Exploitability, and a curve for each measure of a duel with a line for each opponent of the run's tests."""
    metrics, panels = sorted({metric for row in run.curves for metric in row}), [EXPLOITABILITY]
    for measure in measures:
        (title, scale, caption), prefix = _AGAINST[measure], f"{measure}_vs_"
        lines = {metric: "against " + metric.removeprefix(prefix) for metric in metrics if metric.startswith(prefix)}
        panels.append(Panel(title, lines, scale, f"{caption}, in short tests during training. Higher is better."))
    return panels


def unit_of(run: Run, episode: str = "game") -> str:
    """What the run's steps count. `episode` is what one play of its game is called."""
    unit = run.settings.unit if run.settings else "steps"
    return f"{episode}s" if unit in ("games", "hands") else unit


def draw(run: Run, panels: Sequence[Panel], unit: str) -> list[dict[str, str]]:
    """The title, image and caption of each panel that has something to show."""
    return [
        {"title": panel.title, "image": image, "caption": panel.caption or f"{panel.title}, as training went on."}
        for panel in panels
        if (image := curve(run.curves, panel, unit))
    ]
