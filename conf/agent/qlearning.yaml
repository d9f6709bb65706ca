name: qlearning
games: 400_000_000  # the budget, in hands
alpha: null  # a constant step size; null: one that falls with the cell's visits
alpha_decay: 0.5  # the falling step is 1 / (1 + decay × visits) for hit and split, and the plain mean for other moves
beta: null  # epsilon is multiplied by beta after each game; null: so that it ends at epsilon_end
epsilon_end: 0.1  # the chance of a random move in the last game, unless beta is set
gamma: 1.0  # the discount on later rewards
epsilon_start: 1.0  # the chance of a random move in the first game
