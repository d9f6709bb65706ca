format: cardlab run
version: 1
game:
  name: blackjack
  decks: 1
  dealer_stands: 17
  hits_soft_17: false
  natural: plain
  state: total
agent:
  name: qlearning
  games: 200000
  alpha: null
  alpha_decay: 0.5
  beta: null
  epsilon_end: 0.1
  gamma: 1.0
reward: win
reward_options:
  function: cardlab.games.rewards.win
  scale: 1
seed: 0
device: auto
evaluation:
  deals: 100
  seed: 0
