"""One gradient step from the shards' gradients: sum, clip, then Adam or Muon.

The network's parameters become views of one flat vector, so a step is a handful of operations
however many layers there are, and a checkpoint is three vectors.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from cardlab.learn.ppo.config import PPOConfig

_HEADS = ("policy", "value")  # Muon is for hidden layers only.
MOMENTUM, SQUARES_DECAY, EPSILON = 0.9, 0.999, 1e-8
NEWTON_SCHULZ = 5, 3.4445, -4.775, 2.0315  # this many times, X becomes X (a + b XᵀX + c (XᵀX)²)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each matrix towards 1 by Newton-Schulz iteration (Jordan et al., 2024)."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    iterations, a, b, c = NEWTON_SCHULZ
    for _ in range(iterations):
        gram = x.mT @ x
        x = torch.baddbmm(x, x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), beta=a)
    return x


def muon_step(
    weights: Tensor, momentum: Tensor, gradient: Tensor, size: float | Tensor, precision: torch.dtype
) -> None:
    """Step along the orthogonalised Nesterov momentum. The tensors are [matrices, inputs, outputs]."""
    nesterov = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
    weights -= size * orthogonalise(nesterov.to(precision))


def muon_scale(shape: Sequence[int]) -> float:
    """It gives a matrix's step the size of one of Adam's (Liu et al., 2025)."""
    return 0.2 * max(shape) ** 0.5


class Optimizer:
    def __init__(self, network: nn.Module, config: PPOConfig) -> None:
        def is_hidden_matrix(name: str, parameter: Tensor) -> bool:
            return config.optimizer == "muon" and parameter.ndim == 2 and not name.startswith(_HEADS)

        named = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
        matrices = sorted((p for name, p in named if is_hidden_matrix(name, p)), key=lambda p: p.shape)
        self.parameters = matrices + [p for name, p in named if not is_hidden_matrix(name, p)]
        self.weights = nn.utils.parameters_to_vector(self.parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self.parameters)
        self.mean, self.square = torch.zeros_like(self.weights), torch.zeros_like(self.weights)
        self.steps = torch.zeros((), device=self.weights.device)
        self._max_norm = config.max_grad_norm
        self._precision = torch.bfloat16 if config.precision == "bfloat16" else torch.float32

        # Muon takes matrices of one shape together. Adam takes the rest of the vector.
        self._muon: list[tuple[slice, torch.Size]] = []
        start = 0
        for shape in dict.fromkeys(p.shape for p in matrices):
            stop = start + sum(p.numel() for p in matrices if p.shape == shape)
            self._muon.append((slice(start, stop), shape))
            start = stop
        self._adam = slice(start, None)

    def gradient(self, loss: Tensor) -> Sequence[Tensor]:
        return torch.autograd.grad(loss, self.parameters, materialize_grads=True)

    def step(self, gradients: Sequence[Sequence[Tensor]], learning_rate: float | Tensor) -> None:
        """`gradients` has, for each shard, the gradients of `parameters` in their order."""
        gradient, *others = (torch.cat([part.reshape(-1) for part in shard]) for shard in gradients)
        for other in others:
            gradient += other
        gradient *= (self._max_norm / (gradient.dot(gradient).sqrt() + 1e-6)).clamp(max=1.0)

        for part, shape in self._muon:
            weight, momentum, own = (vector[part].view(-1, *shape) for vector in (self.weights, self.mean, gradient))
            muon_step(weight, momentum, own, learning_rate * muon_scale(shape), self._precision)

        weights, rest, mean, square = ([v[self._adam]] for v in (self.weights, gradient, self.mean, self.square))
        adam(
            weights, rest, mean, square, [], [self.steps], fused=True, amsgrad=False,
            beta1=MOMENTUM, beta2=SQUARES_DECAY, lr=learning_rate, weight_decay=0.0, eps=EPSILON, maximize=False,
        )  # fmt: skip

    def is_finite(self) -> bool:
        return bool(self.weights.isfinite().all())

    def state_dict(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name).cpu().numpy().copy() for name in ("weights", "mean", "square", "steps")}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        for name in ("weights", "mean", "square", "steps"):
            getattr(self, name).copy_(torch.from_numpy(state[name]))
