# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: lostcities diff deals=500 steps=16000000 width=96 layers=3 referee=64 learning_rate=0.006
  gae_lambda=0.8 entropy=0.15 entropy_end=0.6 value_weight=0.25 forecast_weight=0.125
  shards=4 envs=1024 minibatch=2048 mix=[{suits:5},{suits:6}] seed=101
seed: 101
threads: null
device: auto
out: null
checkpoint_seconds: 20
resume: same_code
snapshots: 2
modules: {}
evaluation:
  deals: 500
  seed: 0
tracking:
  enabled: true
  experiment: null
agent:
  name: ppo
  steps: 16000000
  width: 96
  layers: 3
  envs: 1024
  rollout: 32
  minibatch: 2048
  epochs: 1
  shards: 4
  cuda_scale: 4
  optimizer: muon
  precision: float32
  learning_rate: 0.006
  gamma: 1.0
  gae_lambda: 0.8
  clip: 0.2
  entropy: 0.15
  entropy_end: 0.6
  value_weight: 0.25
  forecast_weight: 0.125
  max_grad_norm: 1.0
  stall_penalty: 1.0
  max_stalls: 0.5
  mix:
  - suits: 5
  - suits: 6
  init: null
  opponent: null
  referee: 64
  fused: true
reward: diff
reward_options:
  function: cardlab.games.rewards.diff
  scale: 30
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: ranked
inputs: {}
