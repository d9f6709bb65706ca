# @package _global_
# Each change in your own score.
reward: score
reward_options:
  function: cardlab.games.rewards.score  # called with each batch of turns, and the options other than scale
  scale: 30  # the reward is divided by this
