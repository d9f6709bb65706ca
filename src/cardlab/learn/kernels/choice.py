"""Which passes suit a network."""

from cardlab.learn.kernels import muon
from cardlab.learn.kernels.fused import FusedPasses
from cardlab.learn.kernels.mlp import MLPPasses
from cardlab.learn.ppo.config import PPOConfig
from cardlab.learn.ppo.networks import FlatNetwork, Network, SymmetricNetwork
from cardlab.learn.ppo.optimizer import muon_step
from cardlab.learn.ppo.passes import Passes


def fastest_passes(network: Network, config: PPOConfig) -> Passes:
    """The kernels are for float32 on the CPU. `agent.fused` decides for the shared network and for Muon."""
    if config.precision == "bfloat16":
        return Passes(network, config)
    step = muon.step if config.fused else muon_step
    if isinstance(network, FlatNetwork):
        return MLPPasses(network, config, step)
    if isinstance(network, SymmetricNetwork) and config.fused:
        return FusedPasses(network, config, step)
    return Passes(network, config, step)
