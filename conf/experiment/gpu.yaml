# @package _global_
# Lost Cities for a large GPU: the champion's network, in batches that keep the device busy. See docs/guides/gpu.md.
# It runs on a CPU too, and has never been tuned on a GPU.
defaults:
  - override /game: lostcities
  - override /agent: ppo

agent:
  steps: 400_000_000
  width: 96
  layers: 3
  referee: 64
  envs: 16384
  minibatch: 32768
  shards: 16
  precision: tfloat32
  learning_rate: 0.007
  gae_lambda: 0.8
  entropy: 0.15
