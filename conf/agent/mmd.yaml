name: mmd  # self-play by magnetic mirror descent, with an average policy; see docs/reference/poker.md
steps: 20_000_000  # the budget, in turns; the last iteration's games are played to their end

network: null  # mlp; shared; a name that a module of yours registers; null: as suits the observation
width: 64  # units in a hidden layer
layers: 3  # hidden layers

envs: 4096  # whole games played in each iteration
exploration: 0.2  # the share of moves that are drawn at random in training; importance weights correct for them
gae_lambda: 1.0  # how far advantages look past the critic's next value; 1 looks to the end of the game
stall_penalty: 1.0  # to both seats when a round reaches the turn limit, in scaled reward

step_size: 0.5  # how far an advantage of the usual size moves an action's log-probability
magnet: 0.9  # the strength of the pull toward the magnet, a slow copy of the policy
magnet_rate: 0.07  # the share of the way to the policy that the magnet goes in each iteration
entropy: 0.01  # the strength of a pull toward uniform play; it falls linearly to 0
memory_size: 16_384  # distinct decisions that are remembered; 0: no magnet and no average, and the last policy is the agent

optimizer: adam  # adam or muon
learning_rate: 0.01  # falls linearly to 0
minibatch: 1024  # distinct decisions in a gradient step
epochs: 2  # passes over each iteration's distinct decisions
