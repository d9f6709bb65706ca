format: cardlab run
version: 1
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: ranked
agent:
  name: ppo
  steps: 4096
  width: 8
  layers: 2
  envs: 16
  rollout: 64
  minibatch: 256
  epochs: 1
  shards: 2
  cuda_scale: 4
  optimizer: muon
  precision: float32
  learning_rate: 0.01
  gamma: 1.0
  gae_lambda: 0.75
  clip: 0.2
  entropy: 0.15
  entropy_end: 0.03
  value_weight: 0.5
  forecast_weight: 0.0
  max_grad_norm: 1.0
  stall_penalty: 1.0
  max_stalls: 0.5
  mix: []
  init: null
  opponent: champion-0.1
  referee: 32
  fused: true
reward: diff
reward_options:
  function: keyed.pay
  scale: 30
seed: 0
device: auto
evaluation:
  deals: 4
  seed: 0
