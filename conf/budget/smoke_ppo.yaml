# @package _global_
agent:
  steps: 16_384
  envs: 64
  rollout: 64
  minibatch: 512
