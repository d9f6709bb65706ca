# @package _global_
# Each change in your own score.
reward: score
reward_options:
  function: cardlab.games.rewards.score
  scale: 30  # the reward is divided by this
