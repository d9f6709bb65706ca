# @package _global_
# The difference of the scores, once, at the end.
reward: end_diff
reward_options:
  function: cardlab.games.rewards.end_diff  # called with each batch of turns, and the options other than scale
  scale: 30  # the reward is divided by this
