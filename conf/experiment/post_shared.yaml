# @package _global_
# The inputs, moves and reward of the 901-input baseline, with weights that are shared across the colours.
defaults:
  - override /game: lostcities
  - override /agent: ppo
  - override /reward: end_diff

game:
  observation: flat901
agent:
  network: shared
  steps: 8_000_000
  width: 64
  layers: 3
  envs: 1024
  minibatch: 2048
  gae_lambda: 0.8
  value_weight: 0.25
