# @package _global_
# The difference of the scores, once, at the end.
reward: end_diff
reward_options:
  function: cardlab.games.rewards.end_diff
  scale: 30  # the reward is divided by this
