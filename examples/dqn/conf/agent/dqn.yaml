name: dqn
module: dqn  # imported, so that it registers the learner
steps: 2_000_000  # the budget, in turns
width: 64  # units in each of the two hidden layers
envs: 512  # games played at once; each turn of them all is followed by one gradient step
buffer: 200_000  # turns in the replay buffer
minibatch: 512  # turns in a gradient step
learning_rate: 0.002  # falls linearly to 0
epsilon_end: 0.1  # the chance of a random move falls from 1 to this
target_rate: 0.02  # how far the target network moves toward the online one after each step
gamma: 1.0  # the discount on later rewards
