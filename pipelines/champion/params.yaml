# The champion's recipe: overrides on top of conf/, one section for each phase.
experiment: null

margin:
  game: {name: lostcities}
  reward: end_diff
  seed: 101
  snapshots: 3  # the pool that the champion is selected against
  evaluation: {deals: 500}
  agent:
    steps: 24_000_000
    width: 128
    layers: 3
    referee: 64
    optimizer: muon
    fused: false
    learning_rate: 0.006
    gae_lambda: 0.92
    entropy: 0.17
    entropy_end: 0.4
    forecast_weight: 0.25
    shards: 4
    envs: 1024
    rollout: 64
    minibatch: 2048
    mix: [{suits: 5}, {suits: 6}]

match:
  game: {name: lostcities}
  reward: diff_bonus
  reward_options: {bonus: 120, scale: 110}  # The result comes first; the margin breaks ties.
  seed: 102
  snapshots: 4  # the candidates
  evaluation: {deals: 500}
  agent:
    init: outputs/margin
    steps: 52_000_000
    width: 128
    layers: 3
    referee: 64
    optimizer: muon
    fused: false
    learning_rate: 0.003
    gae_lambda: 0.93
    entropy: 0.07
    entropy_end: 0.1
    forecast_weight: 0.25
    shards: 8
    envs: 2048
    rollout: 64
    minibatch: 4096
    mix:
      - {suits: 5}
      - {suits: 5}
      - {suits: 5}
      - {suits: 6}
      - {suits: 6}
      - {suits: 5, rounds: 3}
      - {suits: 5, rounds: 3}
      - {suits: 6, rounds: 3}
