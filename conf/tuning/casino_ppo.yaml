# @package _global_
# Hands are short and their payoffs noisy, so the casino wants less entropy than Lost Cities.
agent:
  steps: 10_000_000
  envs: 2048
  rollout: 16
  minibatch: 4096
  learning_rate: 0.003
  entropy: 0.02
  entropy_end: 0.0
