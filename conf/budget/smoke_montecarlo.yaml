# @package _global_
agent:
  games: 200_000
