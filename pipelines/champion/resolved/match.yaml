# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: lostcities diff_bonus deals=500 init="outputs/margin" steps=190000000 width=96
  layers=3 referee=64 learning_rate=0.0028 gae_lambda=0.8 entropy=0.09 entropy_end=0.05
  value_weight=0.25 forecast_weight=0.125 shards=8 envs=2048 rollout=64 minibatch=4096
  mix=[{suits:5},{suits:5},{suits:5},{suits:5},{suits:6},{suits:6},{suits:5,rounds:3},{suits:6,rounds:3}]
  seed=102
seed: 102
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
  steps: 190000000
  width: 96
  layers: 3
  envs: 2048
  rollout: 64
  minibatch: 4096
  epochs: 1
  shards: 8
  cuda_scale: 4
  optimizer: muon
  precision: float32
  learning_rate: 0.0028
  gamma: 1.0
  gae_lambda: 0.8
  clip: 0.2
  entropy: 0.09
  entropy_end: 0.05
  value_weight: 0.25
  forecast_weight: 0.125
  max_grad_norm: 1.0
  stall_penalty: 1.0
  max_stalls: 0.5
  mix:
  - suits: 5
  - suits: 5
  - suits: 5
  - suits: 5
  - suits: 6
  - suits: 6
  - suits: 5
    rounds: 3
  - suits: 6
    rounds: 3
  init: outputs/margin
  opponent: null
  referee: 64
  fused: true
reward: diff_bonus
reward_options:
  function: cardlab.games.rewards.diff
  scale: 45
  bonus: 30
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: ranked
inputs: {}
