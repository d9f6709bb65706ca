# Written by the configure stage. Edit conf/ or params.yaml, not this file.
label: blackjack qlearning seed=0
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
  name: qlearning
  games: 400000000
  alpha: null
  alpha_decay: 0.5
  beta: null
  epsilon_end: 0.1
  gamma: 1.0
reward: win
reward_options:
  function: cardlab.games.rewards.win
  scale: 1
game:
  name: blackjack
  decks: 1
  dealer_stands: 17
  hits_soft_17: false
  natural: plain
  state: cards
config_dir: null
code: b74f9257
inputs: {}
