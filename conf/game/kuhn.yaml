# @package _global_
defaults:
  - override /agent: mmd
  - override /reward: win  # the chips won

game:
  name: kuhn
