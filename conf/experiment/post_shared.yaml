# @package _global_
# The post's 901 inputs, its 720 moves and its reward, with weights that are shared across the colours.
defaults:
  - override /game: lostcities
  - override /agent: ppo
  - override /reward: end_diff

game:
  observation: flat901
agent:
  network: shared
  steps: 10_000_000
