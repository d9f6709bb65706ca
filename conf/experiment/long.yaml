# @package _global_
# Lost Cities for about ten minutes on two cores: a larger network, and more turns. See docs/reference/ppo.md.
defaults:
  - override /game: lostcities
  - override /agent: ppo

agent:
  steps: 20_000_000
  width: 80
  layers: 3
  referee: 48
  envs: 1024
  minibatch: 2048
  learning_rate: 0.007
  gae_lambda: 0.8
  entropy: 0.17
