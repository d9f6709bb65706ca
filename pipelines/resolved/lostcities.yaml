# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: lostcities end_diff seed=0
seed: 0
threads: null
device: auto
out: null
checkpoint_seconds: 20
snapshots: 0
evaluation:
  deals: 4000
  seed: 0
tracking:
  enabled: true
  experiment: null
agent:
  name: ppo
  steps: 30000000
  width: 48
  layers: 2
  envs: 512
  rollout: 32
  minibatch: 2048
  epochs: 1
  shards: 2
  cuda_scale: 4
  optimizer: adam
  precision: float32
  learning_rate: 0.005
  gamma: 1.0
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.1
  entropy_end: 0.2
  value_weight: 0.5
  forecast_weight: 0.0
  max_grad_norm: 1.0
  stall_penalty: 1.0
  max_stalls: 0.5
  mix: []
  init: null
  opponent: null
  referee: 0
reward: end_diff
reward_options:
  function: cardlab.games.rewards.end_diff
  scale: 30
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: symmetric
