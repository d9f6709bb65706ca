# @package _global_
# These go together: the referee's quiet advantages allow Muon, a high rate and a lower lambda. See docs/reference/ppo.md.
game:
  observation: ranked
agent:
  steps: 3_200_000
  referee: 32
  optimizer: muon
  fused: true
  minibatch: 1024
  learning_rate: 0.01
  gae_lambda: 0.75
  entropy: 0.15
  entropy_end: 0.03
