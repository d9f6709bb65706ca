# The champion's recipe: overrides on top of conf/, one section for each phase.
experiment: null

margin:
  game: {name: lostcities}
  reward: diff
  seed: 101
  snapshots: 2  # the pool that the champion is selected against
  evaluation: {deals: 500}
  agent:
    steps: 16_000_000
    width: 96
    layers: 3
    referee: 64
    learning_rate: 0.006
    gae_lambda: 0.8
    entropy: 0.15
    entropy_end: 0.6
    value_weight: 0.25
    forecast_weight: 0.125
    shards: 4
    envs: 1024
    minibatch: 2048
    mix: [{suits: 5}, {suits: 6}]

match:
  game: {name: lostcities}
  reward: diff_bonus
  seed: 102
  snapshots: 2  # the candidates
  evaluation: {deals: 500}
  agent:
    init: outputs/margin
    steps: 190_000_000
    width: 96
    layers: 3
    referee: 64
    learning_rate: 0.0028
    gae_lambda: 0.8
    entropy: 0.09
    entropy_end: 0.05
    value_weight: 0.25
    forecast_weight: 0.125
    shards: 8
    envs: 2048
    rollout: 64
    minibatch: 4096
    mix:
      - {suits: 5}
      - {suits: 5}
      - {suits: 5}
      - {suits: 5}
      - {suits: 6}
      - {suits: 6}
      - {suits: 5, rounds: 3}
      - {suits: 6, rounds: 3}
