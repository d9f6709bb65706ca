# @package _global_
# Each change in your own score, and a bonus for the result.
reward: score_bonus
reward_options:
  function: cardlab.games.rewards.score  # called with each batch of turns, and the options other than scale
  scale: 45  # the reward is divided by this
  bonus: 30  # points for a win, and against a loss
