# @package _global_
defaults:
  - override /agent: ppo
  - override /reward: win

game:
  name: nim
  module: nim  # imported, so that it registers the game
  sticks: 20
agent:
  steps: 300_000
  envs: 256
  rollout: 16
  minibatch: 512
