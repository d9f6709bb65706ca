# What `dvc repro` runs. Any game will do, built in or your own: dvc exp run -S 'games=[blackjack,casino]'
games: [blackjack, lostcities]
experiment: null  # a file of conf/experiment. smoke applies to every game; one that names a game applies to that game
config_dir: null  # a folder of your own configuration files, such as examples/nim/conf

# A game's overrides, on top of the defaults in conf/. null overrides nothing.
# Any game and any key of `cardlab train` can be added: dvc exp run -S +lostcities.agent.clip=0.1
blackjack:
  experiment: null
  seed: null
  threads: null
  device: null
  reward: null
  game:
    state: null
    decks: null
    dealer_stands: null
    hits_soft_17: null
    natural: null
  agent:
    name: null  # qlearning, or ppo, whose budget is steps
    games: null
    alpha: null
    beta: null
    gamma: null
    steps: null
  evaluation:
    deals: null
    seed: null

lostcities:
  experiment: null
  seed: null
  threads: null
  device: null
  reward: null
  reward_options:
    bonus: null
    scale: null
  game:
    suits: null
    rounds: null
    turn_limit: null
    observation: null
  agent:
    steps: null
    width: null
    layers: null
    optimizer: null
    learning_rate: null
    gae_lambda: null
    entropy: null
  evaluation:
    deals: null
    seed: null
