"""The losses of ppo/loss.py and ppo/referee.py, with their derivatives by the network's outputs."""

import numpy as np

from cardlab.agents.trained.network import HEADS
from cardlab.core.jit import kernel
from cardlab.games.base import NO_ACTION


@kernel
def clipped_objective(
    logits: np.ndarray,
    turns: tuple[np.ndarray, ...],
    rows: np.ndarray,
    clip: float,
    entropy_weight: float,
    scale: float,
    scratch: np.ndarray,
    d_logits: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Adds up the policy's `LOSS_METRICS` over these rows, and finds d(`scale` × its loss) / dz for each logit z.

    d log π(a) / dz[j] = [j = a] − p[j]        dH / dz[j] = −p[j] (log p[j] + H)
    """
    actions, slots, old_log_probs, advantages = turns
    probs, log_probs = scratch[0], scratch[1]
    for i, turn in enumerate(rows):
        for output in range(logits.shape[1]):
            d_logits[i, output] = 0
        log_ratio = -old_log_probs[turn]
        for stage in range(actions.shape[1]):
            legal, count, top, total = actions[turn, stage], 0, np.float32(-np.inf), np.float32(0)
            while count < len(legal) and legal[count] != NO_ACTION:
                top = max(top, logits[i, legal[count]])
                count += 1
            for slot in range(count):
                probs[stage, slot] = np.exp(logits[i, legal[slot]] - top)
                total += probs[stage, slot]
            entropy, log_total = np.float32(0), np.log(total)
            for slot in range(count):
                probs[stage, slot] /= total
                log_probs[stage, slot] = logits[i, legal[slot]] - top - log_total
                entropy -= probs[stage, slot] * log_probs[stage, slot]
            for slot in range(count):
                d_entropy = -probs[stage, slot] * (log_probs[stage, slot] + entropy)
                d_logits[i, legal[slot]] -= scale * entropy_weight * d_entropy
            log_ratio += log_probs[stage, slots[turn, stage]]
            sums[2] += entropy

        ratio, advantage = np.float64(np.exp(log_ratio)), advantages[turn]
        clipped = min(max(ratio, 1 - clip), 1 + clip)
        sums[0] -= min(ratio * advantage, clipped * advantage)
        sums[3] += ratio - 1 - log_ratio
        sums[4] += ratio != clipped
        pull = scale * ratio * advantage if ratio * advantage <= clipped * advantage else 0.0
        for stage in range(actions.shape[1]):
            for slot, action in enumerate(actions[turn, stage]):
                if action == NO_ACTION:
                    break
                d_logits[i, action] -= pull * ((slot == slots[turn, stage]) - probs[stage, slot])


@kernel
def add_control_variates(residuals: np.ndarray, prices: np.ndarray, out: np.ndarray) -> None:
    """Adds Σ residual × price over the cards to `out`, [games, HEADS]."""
    for game in range(len(out)):
        for head in range(HEADS):
            total = np.float32(0)
            for card in range(residuals.shape[1]):
                total += residuals[game, card] * prices[game, card * HEADS + head]
            out[game, head] += total


@kernel
def control_variates_backward(residuals: np.ndarray, d_controls: np.ndarray, d_prices: np.ndarray) -> None:
    for game in range(len(d_controls)):
        for card in range(residuals.shape[1]):
            for head in range(HEADS):
                d_prices[game, card * HEADS + head] = residuals[game, card] * d_controls[game, head]


@kernel
def squared_error(
    values: np.ndarray, targets: np.ndarray, rows: np.ndarray, weights: np.ndarray, scale: float, sums: np.ndarray
) -> None:
    """Adds up each head's squared errors, and replaces `values` with the derivative of `scale` × their weighted sum."""
    for i, turn in enumerate(rows):
        for head in range(HEADS):
            error = values[i, head] - targets[turn, head]
            sums[head] += error * error
            values[i, head] = 2 * scale * weights[head] * error
