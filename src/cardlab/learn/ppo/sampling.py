"""Drawing one legal action from each row of logits, with each game's own random stream."""

import math

import numpy as np

from cardlab.core.errors import TrainingError
from cardlab.core.jit import each, portable
from cardlab.games.base import NO_ACTION
from cardlab.games.streams import uniform


@portable
def draw(
    logits: np.ndarray,
    actions: np.ndarray,
    streams: np.ndarray,
    slots: np.ndarray,
    log_probs: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """`sample` without its check: where there is no legal action, or a logit is not finite, `log_probs` turns NaN."""
    for i in each(len(logits)):
        count, top = 0, np.float32(-math.inf)
        while count < actions.shape[1] and actions[i, count] != NO_ACTION:
            top = max(top, logits[i, count])
            count += 1
        total = np.float32(0)
        for slot in range(count):
            logits[i, slot] = math.exp(logits[i, slot] - top)
            total += logits[i, slot]
        streams[i], random = uniform(streams[i])
        threshold, passed, pick = random * total, np.float32(0), 0
        for slot in range(count - 1):
            passed += logits[i, slot]
            pick += passed <= threshold
        slots[i], chosen[i] = pick, actions[i, pick]
        log_probs[i] += math.log(logits[i, pick] / total) if count else np.float32(math.nan)


def sample(
    logits: np.ndarray, actions: np.ndarray, streams: np.ndarray, slots: np.ndarray, log_probs: np.ndarray
) -> np.ndarray:
    """Draw one action a row. Its place goes into `slots`, and its log-probability is added to `log_probs`.

    It overwrites `logits`.
    """
    draw(logits, actions, streams, slots, log_probs, chosen := np.empty(len(actions), actions.dtype))
    if math.isnan(log_probs.sum()):
        if (actions[:, 0] == NO_ACTION).any():
            raise TrainingError("the game offered no legal move: its mask is empty")
        raise TrainingError("the policy gave a NaN or infinite logit; try a lower agent.learning_rate")
    return chosen
