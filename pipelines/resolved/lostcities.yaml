# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: lostcities end_diff seed=0
seed: 0
threads: null
device: auto
out: null
checkpoint_seconds: 20
resume: same_code
snapshots: 0
modules: {}
evaluation:
  deals: 4000
  seed: 0
tracking:
  enabled: true
  experiment: null
  diff: false
agent:
  name: ppo
  steps: 3200000
  width: 48
  layers: 2
  envs: 512
  rollout: 32
  minibatch: 1024
  epochs: 1
  shards: 2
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
  opponent: null
  referee: 32
  fused: true
reward: end_diff
reward_options:
  function: cardlab.games.rewards.end_diff
  scale: 30
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: ranked
config_dir: null
code: 08a475a7
inputs: {}
