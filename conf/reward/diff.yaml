# @package _global_
# Each change in your score minus the opponent's.
reward: diff
reward_options:
  function: cardlab.games.rewards.diff  # called with each batch of turns, and the options other than scale
  scale: 30  # the reward is divided by this
