# @package _global_
# The coursework preset, which is textbook Q-learning: the agent sees only its total, and the step size is constant.
defaults:
  - override /game: blackjack
  - override /agent: qlearning

game:
  state: total
agent:
  games: 100_000
  alpha: 0.01
  epsilon_start: 1.0
  beta: 0.99995
  gamma: 0.99
