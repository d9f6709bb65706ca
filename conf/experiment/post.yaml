# @package _global_
# The 901-input baseline: a plain MLP with a masked head of 720 actions, paid the score difference at the end.
defaults:
  - override /game: lostcities
  - override /agent: ppo
  - override /tuning: null
  - override /reward: end_diff

game:
  observation: flat901
agent:
  steps: 10_000_000
  width: 256
  layers: 2
  epochs: 1
  rollout: 64
  learning_rate: 0.001
  entropy: 0.05
