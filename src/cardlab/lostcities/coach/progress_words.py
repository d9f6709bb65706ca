"""Progress as the terminal shows it."""

from typing import Any

from tabulate import tabulate

from cardlab.arena.stats.intervals import Estimate
from cardlab.lostcities.coach.ladder import TITLES


def describe_progress(summary: dict[str, Any]) -> str:
    if summary["points_lost"] is None:
        return "These games hold too little of your play to measure."
    games = summary["games"]
    lines = [f"Over {len(games)} games you gave up {_figure(summary['points_lost'])}."]
    if len(games) > summary["recent_games"] and summary["recent"]:
        lines.append(f"Over the last {summary['recent_games']} it was {_figure(summary['recent'])}.")
    if summary["standing"]:
        lines.append(_standing(summary["standing"]))
    if summary["change"]:
        lines.append(_change(Estimate.of(summary["change"])))
    tables = [_games(games), _kinds(summary["kinds"]), _record(summary["record"])]
    footer = "Luck is in points, and for a log counts only your own cards. To see a game's moves, review it alone."
    return "\n\n".join(["\n".join(lines), *filter(None, tables), footer])


def _figure(estimate: dict[str, Any]) -> str:
    interval = "" if estimate["low"] is None else " (95% interval: {low:z.1f} to {high:z.1f})".format(**estimate)
    return f"{estimate['mean']:z.1f} points a round{interval}"


def _standing(standing: dict[str, Any]) -> str:
    level, weakest, strongest = (TITLES[standing[key]] for key in ("level", "weakest", "strongest"))
    doubt = "" if weakest == strongest else f" It could be anywhere from {weakest} to {strongest}."
    return f"That is nearest to the level {level}, which gives up {standing['levels'][standing['level']]:.0f}.{doubt}"


def _change(change: Estimate) -> str:
    if not change.side:
        return "Between the earlier and the later half of these games there is no clear change."
    verdict, word = ("You have improved", "fewer") if change.side < 0 else ("You have slipped", "more")
    return f"{verdict}: the later half of these games cost {abs(change.mean):.1f} points a round {word}."


def _opponent(level: str | None) -> str:
    return "a person" if level is None else TITLES.get(level, level)


def _games(games: list[dict[str, Any]]) -> str:
    rows = [
        (
            game["name"],
            _opponent(game["level"]),
            "{} to {}".format(*game["score"]) + ("" if game["finished"] else ", unfinished"),
            "" if game["points_lost"] is None else f"{game['points_lost']:z.1f}",
            f"{game['luck']:+z.0f}",
        )
        for game in games
    ]
    titles, sides = ["game", "against", "score", "given up a round", "luck"], ["left"] * 3 + ["right"] * 2
    return tabulate(rows, titles, "plain", colalign=sides, disable_numparse=True)


def _kinds(kinds: list[dict[str, Any]]) -> str:
    rows = [
        (
            kind["title"],
            kind["points_lost"],
            kind["mistakes"],
            "{game}, turn {turn}".format(**kind["puzzles"][0]) if kind["puzzles"] else "",
        )
        for kind in kinds
    ]
    return tabulate(rows, ["kind of decision", "given up a round", "mistakes", "the worst"], "plain", "z.1f")


def _record(record: list[dict[str, Any]]) -> str:
    rows = [(_opponent(row["level"]), row["wins"], row["draws"], row["losses"]) for row in record]
    return tabulate(rows, ["against", "won", "drawn", "lost"], "plain") if rows else ""
