agents: [champion, champion-0.1]
seed: 201
games: 10_000  # of each agent against itself, with five colours and again with six
test_games: 400
steps: 12_000
width: 64
learning_rate: 0.005
