"""Before training, the device plays some games beside the CPU. That shows up a faulty compiler or driver."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cardlab.agents.trained.layouts import arranged
from cardlab.core.errors import TrainingError
from cardlab.games import abilities, portable
from cardlab.games.base import Game, as_bytes
from cardlab.games.streams import Purpose, spawn
from cardlab.learn.gpu.arrays import DeviceArray
from cardlab.learn.ppo import advantages, sampling
from cardlab.learn.ppo.config import PPOConfig

GAMES = 256
_TURNS = 256  # With the default turn limit, every game ends a round and is dealt again.
_TOLERANCE = 1e-4  # A GPU fuses multiplications with additions, so the last bits of a float may differ.


def compare_with_cpu(game: Game, config: PPOConfig, device: str) -> None:
    """Raise an error unless the kernels that `config` needs give the same on both, for random legal moves."""
    on_device = _play(game, config, lambda array: DeviceArray.copy_of(array, device))
    for (name, expected), (_, found) in zip(_play(game, config, np.copy), on_device, strict=True):
        if not _agree(expected, found.numpy()):
            raise TrainingError(
                f"the GPU and the CPU differ in {name}, so training has not begun. "
                "Use device=cpu, and please report this with the output of `python -m benchmarks.gpu`"
            )


def _agree(expected: np.ndarray, found: np.ndarray) -> bool:
    if expected.dtype.names:
        return np.array_equal(as_bytes(expected), as_bytes(found))
    if expected.dtype.kind == "f":
        return bool(np.abs(expected - found).max() <= _TOLERANCE)
    return np.array_equal(expected, found)


def _play(game: Game, config: PPOConfig, place: Callable[[np.ndarray], Any]) -> Iterator[tuple[str, Any]]:
    """Each result with its name. `place` copies an array to where the games are played."""

    def zeros(dtype: Any, *shape: int) -> Any:
        return np.zeros((GAMES, *shape), dtype, like=states)

    encoding, dice = arranged(game.encoding(), config.network), np.random.default_rng(0)
    deals = game.new(spawn(0, Purpose.MONITORING, GAMES))
    states, streams = place(deals), place(spawn(0, Purpose.CHOICES, GAMES))
    observations, actions = zeros(np.float32, *encoding.shape), zeros(np.int16, encoding.stages, encoding.max_actions)
    slots, chosen = zeros(np.int64, encoding.stages), zeros(np.int16, encoding.stages)
    for turn in range(_TURNS):
        before, log_probs = place(states if isinstance(states, np.ndarray) else states.numpy()), zeros(np.float32)
        encoding.observe(states, observations)
        yield f"the observations of turn {turn}", observations
        for stage in range(encoding.stages):
            encoding.actions(states, chosen, stage, actions[:, stage])
            yield f"the legal actions of turn {turn}", actions
            logits = zeros(np.float32, encoding.max_actions)  # Equal ones, so that no rounding can change a draw.
            sampling.draw(logits, actions[:, stage], streams, slots[:, stage], log_probs, chosen[:, stage])
            yield f"the actions drawn in turn {turn}", chosen
        yield f"the probabilities of turn {turn}", log_probs
        portable.on_gpu(game).step_legal(states, encoding.moves_in(states, chosen))
        yield f"the games after turn {turn}", states
        if config.referee:
            view = abilities.open_view(game)
            yield f"the referee's observations of turn {turn}", view.observe(before)
            yield f"the chance residuals of turn {turn}", view.chance_residuals(before, states)
        game.restart(states)
        yield f"the new deals after turn {turn}", states

    size = 32, GAMES
    rewards, values = (place(dice.random((*size, *shape), np.float32)) for shape in ((game.seats, 1), (1,)))
    movers, over = place(dice.integers(game.seats, size=size, dtype=np.int8)), place(dice.random(size) < 0.1)
    for found in advantages.estimate(rewards, values, movers, over, config.gamma, config.gae_lambda):
        yield "the advantages", found
