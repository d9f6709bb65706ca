# @package _global_
modules:
  observation: own_side  # imported, so that it registers the observation
game:
  observation: own_side
