# @package _global_
defaults:
  - override /agent: ppo
  - override /reward: end_diff

game:
  name: lostcities
  suits: 5  # 5 or 6
  rounds: 1  # 3 is the full match
  turn_limit: 200  # A round that reaches this many turns is a stall, in which neither side scores.
  observation: symmetric  # symmetric; ranked, which adds what each move costs; flat901, which marks where each card lies; flat_top (that with only the piles' top cards)
