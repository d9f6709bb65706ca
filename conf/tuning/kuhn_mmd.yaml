# @package _global_
# Kuhn poker has twelve information states, so few hands in an iteration are enough.
agent:
  steps: 5_000_000
  envs: 2048
