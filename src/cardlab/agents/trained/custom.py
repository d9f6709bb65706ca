"""A network of the user's own, made to look like the built-in ones. It needs torch to play as well as to train."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cardlab.agents.trained.design import HEADS, Design
from cardlab.core import user_code
from cardlab.core.errors import CardlabError
from cardlab.games.base import Encoding


class CustomNetwork(nn.Module):
    def __init__(self, design: Design, encoding: Encoding, seed: int = 0) -> None:
        super().__init__()
        outputs = int(np.prod(encoding.shape[:-1])) * encoding.outputs
        prior = np.zeros(outputs) if encoding.prior is None else np.resize(encoding.prior, outputs)
        self.prior: Tensor
        self.register_buffer("prior", torch.tensor(prior, dtype=torch.float32), persistent=False)
        try:
            with torch.random.fork_rng([]), torch.no_grad():
                torch.manual_seed(seed)
                # PPO needs the same logits when it plays and when it learns, so dropout and batch statistics are off.
                self.own = user_code.NETWORKS[design.name](encoding, design.width, design.layers).eval()
                logits, value = self.own(torch.zeros(2, *encoding.shape))
                fits = logits.numel() == 2 * outputs and value.numel() == 2
        except Exception as error:  # The user's module may raise anything.
            raise CardlabError(f"agent.network={design.name} fails on this observation: {error}") from None
        if not fits:
            raise CardlabError(f"agent.network={design.name} must return logits [games, {outputs}] and values [games]")

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, value = self.own(observations)
        return logits.flatten(1) + self.prior, nn.functional.pad(value.reshape(-1, 1).float(), (0, HEADS - 1))

    def logits(self, table: Tensor, actions: Tensor) -> Tensor:
        return table.gather(1, actions.clamp(min=0).long()).float()

    @torch.no_grad()
    def run(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits, values = self(torch.from_numpy(observations))
        return logits.numpy(), values.numpy()


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: v.cpu().numpy().copy() for name, v in network.state_dict().items() if v.is_floating_point()}


def as_mlp(network: nn.Module, encoding: Encoding) -> dict[str, np.ndarray]:
    """A `Sequential`'s weights in the layout of the built-in MLP, whose critic is then one unit wide and all zeros."""
    layers: list[Any] = list(network) if isinstance(network, nn.Sequential) else []
    if list(map(type, layers)) != [nn.Linear, nn.ReLU] * (len(layers) // 2) + [nn.Linear]:
        raise CardlabError(
            "from_torch takes a Sequential of Linear layers with a ReLU between each two; "
            "for any other module, use register_network and give design=(name, width, layers)"
        )
    *hidden, head = layers[::2]
    inputs = encoding.shape[0]
    if (layers[0].in_features, head.out_features) != (inputs, encoding.outputs):
        raise CardlabError(f"a network for this game needs {inputs} inputs and {encoding.outputs} outputs")
    weights: dict[str, np.ndarray] = {}
    named = [(f"actor.{i}", layer, f"critic.{i}", 1) for i, layer in enumerate(hidden)]
    for actor, layer, critic, units in [*named, ("policy", head, "value", HEADS)]:
        own = weights_of(layer)
        weights |= {f"{actor}.weight": own["weight"].T, f"{actor}.bias": own.get("bias", np.zeros(layer.out_features))}
        weights |= {f"{critic}.weight": np.zeros((inputs, units)), f"{critic}.bias": np.zeros(units)}
        inputs = units
    return {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}


def load_if_fits(network: nn.Module, weights: Mapping[str, np.ndarray]) -> bool:
    """Load the weights if their names and shapes are the network's. Returns whether they were."""
    fits = {name: v.shape for name, v in weights_of(network).items()} == {name: v.shape for name, v in weights.items()}
    if fits:
        network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()}, strict=False)
    return fits
