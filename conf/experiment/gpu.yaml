# @package _global_
# Lost Cities in batches large enough to keep a GPU busy. It runs on a CPU too, and has never been tuned on a GPU.
defaults:
  - override /game: lostcities
  - override /agent: ppo

agent:
  steps: 40_000_000
  width: 96
  layers: 3
  referee: 64
  envs: 4096
  minibatch: 8192
  gae_lambda: 0.8
  entropy: 0.17
