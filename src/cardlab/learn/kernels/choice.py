"""Which passes suit a network."""

from cardlab.learn.kernels.fused import FusedPasses
from cardlab.learn.kernels.mlp import MLPPasses
from cardlab.learn.kernels.optimizer import FusedOptimizer
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.networks import FlatNetwork, Network, SymmetricNetwork
from cardlab.learn.ppo.optimizer import Optimizer
from cardlab.learn.ppo.passes import Passes


def fastest_passes(network: Network, config: PPOConfig) -> Passes:
    """The kernels are for float32 on the CPU. `agent.fused` decides for the shared network and for the optimizer."""
    if config.precision == "bfloat16":
        return Passes(network, config)
    optimizer = FusedOptimizer if config.fused else Optimizer
    if isinstance(network, FlatNetwork):
        return MLPPasses(network, config, optimizer)
    if isinstance(network, SymmetricNetwork) and config.fused:
        return FusedPasses(network, config, optimizer)
    return Passes(network, config, optimizer)
