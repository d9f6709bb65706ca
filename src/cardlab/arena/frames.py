"""The games that agents play, as a data frame."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cardlab.agents.base import Agent
from cardlab.agents.loading import AgentLike
from cardlab.agents.outside import DEFAULT_TIMEOUT
from cardlab.arena.compare import seated
from cardlab.arena.play import turns
from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.core.progress import progress_bar
from cardlab.games import abilities
from cardlab.games.base import Game, States

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, Any]


def play(
    *agents: AgentLike,
    deals: int = 1000,
    seed: int = 0,
    game: str | None = None,
    moves: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    config_dir: user_code.Folder = None,
    **rules: Any,
) -> "pd.DataFrame":
    """The games that `compare` would play: a row for each game or, with `moves=True`, for each move.

    A game's row is from the side of `agent`, the one of the two that was given first. A move's row is from the side
    of its mover. A lone agent plays itself, and in a game for one, each agent plays the same deals.
    """
    import pandas as pd

    if not agents:
        raise CardlabError('play needs an agent, as in play("heuristic", "random")')
    with seated(agents, deals, seed, game, timeout, config_dir, rules) as (played, players, streams):
        for player in players:
            player.check(played)
        matches = list(itertools.combinations(players, played.seats)) or [(players[0], players[0])]
        parts: list[dict[str, Any]] = []
        with progress_bar("play", len(matches) * len(streams), "deals") as bar:
            for number, match in enumerate(matches):
                size = min(player.batch_size for player in match)
                for batch in np.split(np.arange(len(streams)), range(size, len(streams), size)):
                    for seat in range(played.seats):
                        ids = {"game": (number * len(streams) + batch) * played.seats + seat, "deal": batch}
                        seating, states = match[::-1] if seat else match, played.new(streams[batch])
                        parts += (
                            _moves(played, seating, states, ids)
                            if moves
                            else _games(played, seating, states, ids, seat)
                        )
                    bar.update(len(batch))
    return pd.concat(map(pd.DataFrame, parts)).sort_values("game", kind="stable", ignore_index=True)


def _games(game: Game, seating: Sequence[Agent], states: States, ids: Columns, seat: int) -> Iterator[Columns]:
    for _ in turns(game, seating, states):
        pass
    rows, seats = np.arange(len(states)), np.full(len(states), seat)
    columns = ids | _players(seating, seats) | _outcome(states, rows, seats)
    columns |= {"turns": states["turns"], "stalls": states["stalls"]}
    for name, values in {"score": states["score"], **game.statistics(states)}.items():
        columns[name] = values[:, seat].astype(float)
        if game.seats == 2:
            columns[f"opponent_{name}"] = values[:, 1 - seat].astype(float)
    yield columns


def _moves(game: Game, seating: Sequence[Agent], states: States, ids: Columns) -> Iterator[Columns]:
    made = []
    for turn, moves in enumerate(turns(game, seating, states)):
        rows = np.flatnonzero(~states["done"])
        written = [game.write_move(move) for move in moves[rows]]
        columns: Columns = {"turn": turn, "move": written}
        if all(isinstance(move, Mapping) for move in written):
            columns |= {f"move_{part}": [move.get(part) for move in written] for part in written[0]}
        if isinstance(game, abilities.Notation):
            columns["position"] = [game.write_position(states[row]) for row in rows]
        made.append((rows, states["mover"][rows].astype(int), columns))
    for rows, seats, columns in made:
        yield (
            {name: own[rows] for name, own in ids.items()}
            | _players(seating, seats)
            | columns
            | _outcome(states, rows, seats)
        )


def _players(seating: Sequence[Agent], seats: np.ndarray) -> Columns:
    names = np.array([player.name for player in seating])
    return {"agent": names[seats]} | ({"opponent": names[1 - seats], "seat": seats} if len(seating) == 2 else {})


def _outcome(states: States, rows: np.ndarray, seats: np.ndarray) -> Columns:
    """How these finished games ended for these seats."""
    result, score = states["result"].astype(float), states["score"].astype(float)
    margin = {"margin": score[rows, seats] - score[rows, 1 - seats]} if score.shape[1] == 2 else {}
    return {"result": result[rows, seats], **margin}
