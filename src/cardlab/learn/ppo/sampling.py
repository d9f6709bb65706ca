"""Drawing one legal action from each row of logits, with each game's own random stream."""

import numpy as np

from cardlab.core.errors import TrainingError
from cardlab.core.jit import kernel
from cardlab.games.base import NO_ACTION
from cardlab.games.streams import uniform

_OK, _NO_LEGAL_ACTION, _NOT_FINITE = 0, 1, 2


@kernel
def _sample(
    logits: np.ndarray, actions: np.ndarray, streams: np.ndarray, slots: np.ndarray, log_probs: np.ndarray
) -> int:
    for i in range(len(logits)):
        count, top = 0, np.float32(-np.inf)
        while count < actions.shape[1] and actions[i, count] != NO_ACTION:
            top = max(top, logits[i, count])
            count += 1
        if count == 0:
            return _NO_LEGAL_ACTION
        total = np.float32(0)
        for slot in range(count):
            logits[i, slot] = np.exp(logits[i, slot] - top)
            total += logits[i, slot]
        if not np.isfinite(total):
            return _NOT_FINITE
        streams[i], random = uniform(streams[i])
        threshold, passed, pick = random * total, np.float32(0), 0
        for slot in range(count - 1):
            passed += logits[i, slot]
            pick += passed <= threshold
        slots[i] = pick
        log_probs[i] += np.log(logits[i, pick] / total)
    return _OK


def sample(
    logits: np.ndarray, actions: np.ndarray, streams: np.ndarray, slots: np.ndarray, log_probs: np.ndarray
) -> None:
    """Draw one action a row into `slots`, and add its log-probability to `log_probs`. Overwrites `logits`."""
    status = _sample(logits, actions, streams, slots, log_probs)
    if status == _NO_LEGAL_ACTION:
        raise TrainingError("the game offered no legal move: its mask is empty")
    if status == _NOT_FINITE:
        raise TrainingError("the policy gave a NaN or infinite logit; try a lower agent.learning_rate")
