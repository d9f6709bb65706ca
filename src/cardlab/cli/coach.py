"""`advise` and `review`."""

import json
import sys
from argparse import Namespace
from typing import Any

from cardlab import storage
from cardlab.agents.base import read_position
from cardlab.agents.protocol import MAX_LINE_BYTES
from cardlab.coach import advice, typed
from cardlab.coach.review import review as review_game
from cardlab.coach.saved import SavedGame
from cardlab.games.lostcities.notation import describe_move
from cardlab.loading import SEARCH_SUFFIX, load_agent
from cardlab.progress import progress_bar

_SHOWN_MISTAKES = 5


def _judge_name(arguments: Namespace) -> str:
    return (arguments.agent or "champion").removesuffix(SEARCH_SUFFIX) + SEARCH_SUFFIX


def advise(arguments: Namespace) -> None:
    piped = str(arguments.position) == "-"
    content = sys.stdin.buffer.read(MAX_LINE_BYTES) if piped else storage.read_bytes(arguments.position, MAX_LINE_BYTES)
    game, state = read_position(typed.read(content))
    name = (arguments.agent or "optimal") if game.name == "blackjack" else _judge_name(arguments)
    with load_agent(name, seed=arguments.seed) as agent:
        result = advice.advise(agent, game, state)
    if arguments.json:
        print(json.dumps(result, indent=1))
    elif game.name == "blackjack":
        print(f"{name} would {result['move']}. Exact values with one deck:")
        print("\n".join(f"  {row['move']:<5}{row['value']:+.4f}" for row in result["moves"]))
    else:
        print(f"{'move':<40}{'round margin':>14}{'winning chance':>18}")
        for row in result["moves"]:
            margin = f"{row['margin']:+.1f} ±{row['margin_error']:.1f}"
            chance = f"{row['win_chance']:.1%} ±{100 * row['win_chance_error']:.1f}"
            print(f"{describe_move(row['move']):<40}{margin:>14}{chance:>18}  {row['verdict']}")
        print("± is one standard error. A close move is within the noise of the best one.")


def review(arguments: Namespace) -> None:
    saved = SavedGame.load(arguments.game)
    with (
        load_agent(_judge_name(arguments), seed=arguments.seed) as agent,
        progress_bar("review", len(saved.moves), "turns") as bar,
    ):
        result = review_game(saved, advice.judge(agent), bar.update)
    print(json.dumps(result, indent=1) if arguments.json else _review_text(result))


def _review_text(result: dict[str, Any]) -> str:
    lines = ["{} {} to {}.".format("You finished on" if result["finished"] else "The game stands at", *result["score"])]
    lines += ["", "turn  winning chance after your move"]
    for row in result["moves"]:
        bar = "#" * round(20 * row["win_chance"])
        lines.append(
            f"{row['turn']:>4}  {row['win_chance']:>4.0%} {bar:<20}  {describe_move(row['move']):<40}{row['verdict']}"
        )
    lines += ["", "Costliest decisions:" if result["mistakes"] else "No decision was clearly worse than the coach's."]
    for row in result["mistakes"][:_SHOWN_MISTAKES]:
        lines += [
            f"  Turn {row['turn']}, holding {' '.join(row['position']['hand'])}:",
            f"    You chose to {describe_move(row['move'])}. Better: {describe_move(row['better'])}.",
            "    Worth {margin_loss:+.1f} ±{margin_loss_error:.1f} points and {win_chance_loss:+.1%} to win.".format(
                **row
            ),
        ]
    return "\n".join([*lines, "Moves are judged only on what you could know. Close means within the noise."])
