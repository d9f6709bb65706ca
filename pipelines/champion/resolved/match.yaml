# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: lostcities diff_bonus bonus=120 scale=110 deals=500 init="outputs/margin" steps=52000000
  width=128 layers=3 referee=64 optimizer=muon learning_rate=0.003 gae_lambda=0.93
  entropy=0.07 entropy_end=0.1 forecast_weight=0.25 shards=8 envs=2048 rollout=64
  minibatch=4096 mix=[{suits:5},{suits:5},{suits:5},{suits:6},{suits:6},{suits:5,rounds:3},{suits:5,rounds:3},{suits:6,rounds:3}]
  seed=102
seed: 102
threads: null
device: auto
out: null
checkpoint_seconds: 20
snapshots: 4
evaluation:
  deals: 500
  seed: 0
tracking:
  enabled: true
  experiment: null
agent:
  name: ppo
  steps: 52000000
  width: 128
  layers: 3
  envs: 2048
  rollout: 64
  minibatch: 4096
  epochs: 1
  shards: 8
  cuda_scale: 4
  optimizer: muon
  precision: float32
  learning_rate: 0.003
  gamma: 1.0
  gae_lambda: 0.93
  clip: 0.2
  entropy: 0.07
  entropy_end: 0.1
  value_weight: 0.5
  forecast_weight: 0.25
  max_grad_norm: 1.0
  stall_penalty: 1.0
  max_stalls: 0.5
  mix:
  - suits: 5
  - suits: 5
  - suits: 5
  - suits: 6
  - suits: 6
  - suits: 5
    rounds: 3
  - suits: 5
    rounds: 3
  - suits: 6
    rounds: 3
  init: outputs/margin
  opponent: null
  referee: 64
reward: diff_bonus
reward_options:
  function: cardlab.games.rewards.diff
  scale: 110
  bonus: 120
game:
  name: lostcities
  suits: 5
  rounds: 1
  turn_limit: 200
  observation: symmetric
