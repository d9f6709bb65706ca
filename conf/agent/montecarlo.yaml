name: montecarlo
games: 400_000_000  # the budget, in hands
alpha: null  # a constant step size; null: one that falls with the cell's visits
alpha_decay: 0.1  # the falling step is 1 / (1 + decay × visits) for hit and split; a low decay forgets early exploring
beta: null  # epsilon starts at 1 and is multiplied by beta after each game; null: so that it ends at epsilon_end
epsilon_end: 0.003  # low, because this learner values its own random moves too
gamma: 1.0  # the discount
