"""PPO's clipped objective (Schulman et al., 2017) over lists of legal actions."""

from typing import NamedTuple

import torch
from torch import Tensor

from cardlab.games.base import NO_ACTION

LOSS_METRICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


class Batch(NamedTuple):
    """Turns to learn from. Every field's first axis is the turn."""

    observations: Tensor
    actions: Tensor  # [turns, stages, max_actions]
    slots: Tensor  # [turns, stages], where in `actions` the choice is
    log_probs: Tensor  # of the whole move, when it was made
    advantages: Tensor
    targets: Tensor  # [turns, heads], for the critic


class LossWeights(NamedTuple):
    clip: float
    entropy: float | Tensor  # A CUDA graph needs a tensor, since the weight changes.
    values: Tensor  # [heads]


def log_policy(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """Log-probabilities and probabilities over the last axis. Both are exactly 0 at the padding."""
    padding = actions == NO_ACTION
    log_probs = logits.masked_fill(padding, -torch.inf).log_softmax(-1).masked_fill(padding, 0.0)
    return log_probs, log_probs.exp() * ~padding


def ppo_loss(logits: Tensor, values: Tensor, batch: Batch, weights: LossWeights) -> tuple[Tensor, Tensor]:
    """The loss, and its `LOSS_METRICS`. `logits` is shaped like `batch.actions`, and `values` like `batch.targets`.

        L = mean[ −min(r A, clamp(r, 1 − clip, 1 + clip) A) + Σ weights.values (V − target)² − weights.entropy H ]

    A is the advantage, and r = π(move) / π_old(move), where a move's probability is the product over
    its stages. H is the sum of the stages' entropies. The minimum gives no credit for moving r past the clip.
    """
    log_probs, probs = log_policy(logits, batch.actions)
    log_ratio = log_probs.gather(2, batch.slots[..., None]).sum((1, 2)) - batch.log_probs
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - weights.clip, 1 + weights.clip)
    policy_loss = -torch.minimum(ratio * batch.advantages, clipped * batch.advantages).mean()
    value_errors = (values - batch.targets).square().mean(0)
    entropy = -(probs * log_probs).sum() / len(logits)
    loss = policy_loss + value_errors @ weights.values - weights.entropy * entropy
    with torch.no_grad():
        kl = (ratio - 1 - log_ratio).mean()
        return loss, torch.stack([policy_loss, value_errors[0], entropy, kl, (ratio != clipped).float().mean()])
