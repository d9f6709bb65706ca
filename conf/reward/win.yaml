# @package _global_
# +1 for a win and -1 for a loss, at the end.
reward: win
reward_options:
  function: cardlab.games.rewards.win  # called with each batch of turns, and the options other than scale
  scale: 1  # the reward is divided by this
